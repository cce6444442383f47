"""The commands, and training."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from locute import _native
from locute.errors import TrainingError

StrPath = str | os.PathLike[str]


def _run(name: str) -> NoReturn:
    # Python's own handler would wait until the command returns.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run_command([name, *sys.argv[1:]]))


def locute() -> NoReturn:
    """The `locute` command."""
    _run("locute")


def locute_ace() -> NoReturn:
    """The `locute-ace` command."""
    _run("locute-ace")


def train(
    data: StrPath | Iterable[StrPath], output: StrPath, **options: object
) -> Path:
    """Trains a ranker from treebanks or candidate lists, or a tree realizer from CoNLL-U.

    The options are those of `locute train`, as in `learner="svm"` or `no_names=True`; a list
    repeats its option. Training has a process of its own, so that Ctrl-C ends it at once.
    """
    paths = [data] if isinstance(data, str | os.PathLike) else data
    command = [sys.executable, "-m", "locute", "train", f"--output={os.fspath(output)}"]
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not False and value is not None:
                command.append(flag if value is True else f"{flag}={value}")
    command += ["--", *(os.fspath(path) for path in paths)]
    finished = subprocess.run(
        command, capture_output=True, encoding="utf-8", check=False
    )
    if finished.returncode != 0:
        raise TrainingError(finished.stderr.strip())
    return Path(output)
