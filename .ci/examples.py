"""Runs the `console` blocks of Markdown pages, and fails if a command prints something else.

A line that starts with `$ ` is a command, and the lines after it are its standard output.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def examples(page: str) -> Iterator[tuple[str, str]]:
    for block in re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, _, output = example.partition("\n")
            yield command, output


def main() -> None:
    for path in sys.argv[1:]:
        found = list(examples(Path(path).read_text(encoding="utf-8")))
        if not found:
            sys.exit(f"{path} has no examples")
        for command, expected in found:
            shell = ["bash", "-o", "pipefail", "-c", command]
            run = subprocess.run(shell, capture_output=True, text=True, check=False)
            if run.returncode != 0 or run.stdout.strip() != expected.strip():
                sys.exit(f"{path}: $ {command}\n{run.stdout}{run.stderr}")
        print(f"{path}: {len(found)} commands")


if __name__ == "__main__":
    main()
