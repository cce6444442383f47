"""Times `locute realize` beside IMSurReal, on one thread each, on the 2019 EWT test set.

IMSurReal orders with its fastest decoder and inflects. Its models are barely trained, here, on the
first run: its speed depends on their size and not on their quality.
"""

import os
import subprocess
import time
from pathlib import Path

from tree_tools import SR19, Argument, bench, parser, unzip

ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
TASKS = ("tsp", "inf")


def seconds(*commands: list[Argument]) -> tuple[float, float]:
    """The time on the clock, and on the CPU."""
    started, before = time.perf_counter(), os.times()
    for command in commands:
        subprocess.run(command, env=ONE_THREAD, capture_output=True, check=True)
    after = os.times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    return time.perf_counter() - started, cpu


def write_trees(path: Path, trees: list[str]) -> Path:
    path.write_text("".join(f"{tree}\n\n" for tree in trees), "utf-8")
    return path


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--imsurreal", type=Path, required=True, help="its repository")
    options.add_argument(
        "--python", type=Path, required=True, help="a Python that can run it"
    )
    options.add_argument("--model", type=Path, help="ours; by default the built-in one")
    arguments = options.parse_args()
    work = bench(arguments).work
    peer: list[Argument] = [
        arguments.python,
        arguments.imsurreal / "IMSurReal" / "main.py",
    ]

    for task in TASKS:
        if not (work / f"{task}.mdl").exists():
            trees = unzip(SR19 / "en_partut/train.T1.conllu.gz").strip().split("\n\n")
            train = write_trees(work / "train.conllu", trees)
            dev = write_trees(work / "dev.conllu", trees[:20])
            steps = ["--task", task, "--max_step", "300", "--eval_every", "300"]
            seconds(
                [
                    *peer,
                    "train",
                    "-m",
                    work / f"{task}.mdl",
                    "-t",
                    train,
                    "-d",
                    dev,
                    *steps,
                ]
            )

    trees = unzip(SR19 / "en_ewt/test.T1.conllu.gz").strip().split("\n\n")
    files = [
        write_trees(work / "test.conllu", trees),
        work / "ordered",
        work / "inflected",
    ]
    model = ["--model", arguments.model] if arguments.model else []
    ours = sorted(
        seconds([arguments.locute, "realize", "-j", "1", *model, files[0]])
        for _ in range(5)
    )[2]
    theirs = seconds(
        *(
            [
                *peer,
                "pred",
                "-m",
                work / f"{task}.mdl",
                "-i",
                files[step],
                "-p",
                files[step + 1],
            ]
            for step, task in enumerate(TASKS)
        )
    )
    for name, (clock, cpu) in (("Locute", ours), ("IMSurReal", theirs)):
        rate = len(trees) / clock
        print(f"{name:10}{clock:8.3f} s{cpu:8.2f} s CPU{rate:8.0f} sentences a second")
    print(f"{'ratio':10}{theirs[0] / ours[0]:8.0f}  {theirs[1] / ours[1]:8.0f}")


if __name__ == "__main__":
    main()
