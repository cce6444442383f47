"""Runs each command on an input and on ten times as much, and prints CPU time and peak memory.

Usage: scaling.py LOCUTE. It needs GNU time, since a child of Python would count Python's memory.
"""

import gzip
import lzma
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

DATA = Path(os.environ["LOCUTE_DATA"])
CORPUS = Path(__file__).resolve().parent.parent / "crates/locute/english/corpus"

# The command, in which `in` is the input; the kind of input; and how many of them are usual.
COMMANDS = [
    ("convert --to simpledmrs in", "meanings", 2000),
    ("generate -j 1 in", "meanings", 200),
    ("parse -j 1 in", "sentences", 200),
    ("paraphrase -j 1 in", "sentences", 30),
    ("realize -j 1 in", "trees", 200),
    ("scramble in", "trees", 1000),
    ("train in -o out", "trees", 30),
    ("train in -o out", "items", 200),
    ("lm train in -o out", "lines", 10000),
    ("lm score out in", "lines", 10000),
    ("score --metric bleu --reference in in", "lines", 3000),
]


def output(*command: str | Path) -> list[str]:
    return subprocess.check_output(command, encoding="utf-8").splitlines(keepends=True)


def measure(command: list[str], units: Sequence[str], count: int, folder: Path) -> str:
    (folder / "in").write_text("".join(islice(cycle(units), count)), "utf-8")
    timed = ["time", "--quiet", "--format=%U %S %M", "--output=usage", *command]
    run = subprocess.run(timed, cwd=folder, capture_output=True, check=False)
    if run.returncode > 1:
        sys.exit(run.stderr.decode())
    user, system, kilobytes = map(float, (folder / "usage").read_text().split())
    return f"{user + system:.2f} s, {kilobytes / 1024:.0f} MB"


def main() -> None:
    locute = str(Path(sys.argv[1]).resolve())
    treebank = gzip.decompress(
        (DATA / "ud/en_ewt/train.conllu.gz").read_bytes()
    ).decode()
    trees = treebank.strip().split("\n\n")
    lines = lzma.decompress((DATA / "text/oanc_general.txt.xz").read_bytes()).decode()
    events = DATA / "events/train.events.gz"
    inputs = {
        "meanings": output(locute, "convert", CORPUS / "profile"),
        "sentences": [
            f"{line}\n"
            for line in (CORPUS / "sentences.txt").read_text("utf-8").splitlines()
            if line[:1].isalpha()
        ],
        # Trees differ in length by genre, so each sample is spread over the treebank.
        "trees": [f"{tree}\n\n" for at in range(400) for tree in trees[at::400]],
        "items": output(
            locute, "export", events, "--format", "jsonl", "-o", "/dev/stdout"
        ),
        "lines": lines.splitlines(keepends=True),
    }
    print("| Command | Input | Usual | Ten times |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for command, kind, count in COMMANDS:
            costs = [
                measure([locute, *command.split()], inputs[kind], size, Path(folder))
                for size in (count, 10 * count)
            ]
            name = " ".join(command.split()[: 1 + command.startswith("lm")])
            print(f"| `{name}` | {count:,} {kind} | {' | '.join(costs)} |", flush=True)


if __name__ == "__main__":
    main()
