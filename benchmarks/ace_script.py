"""Runs one PyDelphin script with each of some executables, and changes nothing else.

    python benchmarks/ace_script.py CONFIG PROFILE ace locute-ace

The script compiles the grammar, parses each gold item's sentence, and generates from its MRS. It asks
for the best result, one input at a time. Times are CPU seconds, PyDelphin's own included.
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from delphin import ace, itsdb, tsql


@contextmanager
def stage(name: str) -> Iterator[None]:
    before = sum(os.times()[:4])
    yield
    print(f"  {name}: {sum(os.times()[:4]) - before:.2f} s", flush=True)


def script(
    executable: str, config: Path, items: list[tuple[str, str]], options: list[str]
) -> None:
    quiet = subprocess.DEVNULL
    # With -1, ACE 0.9.30 lists a realization only for its first input in the other protocol.
    settings = {"tsdbinfo": False, "stderr": quiet}
    with tempfile.TemporaryDirectory() as folder:
        image = Path(folder, "grammar.dat")
        with stage("compiling"):
            ace.compile(config, image, executable, stdout=quiet, stderr=quiet)
        for kind, inputs in zip((ace.ACEParser, ace.ACEGenerator), zip(*items)):
            with (
                stage(kind.__name__),
                kind(image, list(options), executable, **settings) as process,
            ):
                served = sum(bool(process.interact(text).results()) for text in inputs)
            print(f"    {served} of {len(inputs)} with a result")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("config", type=Path)
    parser.add_argument("profile", type=Path)
    parser.add_argument("executables", nargs="+")
    parser.add_argument("--step", type=int, default=1, help="take each n-th item")
    parser.add_argument("--timeout", default="10", help="seconds for one input")
    args = parser.parse_args()
    os.environ["LC_ALL"] = "C.UTF-8"
    items = list(tsql.select("i-input mrs", itsdb.TestSuite(args.profile)))
    options = ["-1", "--timeout", args.timeout]
    for executable in args.executables:
        print(executable)
        with stage("all"):
            script(executable, args.config, items[:: args.step], options)


if __name__ == "__main__":
    main()
