"""What the generation benchmarks share: inputs, and running Locute and ACE."""

import gzip
import json
import os
import subprocess
import time
from collections import ChainMap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]

DATA = Path(os.environ.get("LOCUTE_DATA", "../shared/data"))
LOCUTE = os.environ.get("LOCUTE", "target/release/locute")
ERG = DATA / "erg-2025/ace/config.tdl"
ACE_ENVIRONMENT = ChainMap({"LC_ALL": "C.UTF-8"}, os.environ)


def recorded(name: str, every: int = 1) -> list[Json]:
    """ACE's recorded results for a test suite."""
    with gzip.open(DATA / f"ace-results/{name}.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines][::every]


def locute(arguments: Sequence[str | Path], text: str = "") -> str:
    """The output of a command that may fail on some inputs, but must run."""
    run = subprocess.run(
        [LOCUTE, *arguments], input=text, capture_output=True, text=True, check=False
    )
    if run.returncode > 1:
        raise RuntimeError(run.stderr)
    return run.stdout


def scrambled(meanings: Sequence[str]) -> list[str]:
    """The same MRSs with no trace of the original word order."""
    return locute(["convert", "--scramble", "1"], "\n".join(meanings)).split("\n")[:-1]


def generate(grammar: Path, meanings: Sequence[str], *options: str) -> list[Json]:
    """Locute's answers, each with its statistics."""
    arguments = [
        "generate",
        "-g",
        str(grammar),
        "--format",
        "json",
        "--statistics",
        *options,
    ]
    lines = locute(arguments, "\n".join(meanings)).split("\n")[:-1]
    return [json.loads(line) for line in lines]


def seconds(command: Sequence[str | Path], text: str = "") -> float:
    """The wall-clock time of a whole process, whose output is thrown away."""
    start = time.perf_counter()
    sink = subprocess.DEVNULL
    subprocess.run(
        command,
        input=text,
        text=True,
        stdout=sink,
        stderr=sink,
        env=ACE_ENVIRONMENT,
        check=False,
    )
    return time.perf_counter() - start
