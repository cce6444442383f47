"""Times Locute's learners beside TinyEst and LIBLINEAR, at the size of Velldal's thesis.

Each side is one process on one thread that reads a text file and writes a model. Times are CPU
seconds, user and system; the ten folds also get their wall time. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from synthetic_events import Candidate, pairs, synthesize, write_events, write_pairs

# Objectives that differ by less than this share are the same; TinyEst prints five digits.
SAME = 1e-4
VARIANCE = 1.0
# The thesis's best value.
COST = 0.01


@dataclass
class Run:
    """What a process used, and what it wrote to standard error."""

    cpu: float
    wall: float
    megabytes: float
    log: str


def run(
    command: Sequence[object], enough: Callable[[str], bool] = lambda _: False
) -> Run:
    """Runs a command to its end, or to the first line of its log that is `enough`."""
    start, log, stopped = time.perf_counter(), "", False
    words = [str(word) for word in command]
    process = subprocess.Popen(
        words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    assert process.stderr is not None
    for line in process.stderr:
        log += line
        if stopped := enough(line):
            process.kill()
            break
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0 and not stopped:
        sys.exit(f"{' '.join(words)} failed:\n{log}")
    cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - start
    return Run(
        cpu, wall, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), log
    )


class Benchmark:
    """The data, written when first needed, and the comparisons."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder / f"seed-{options.seed}-scale-{options.scale}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.items = synthesize(options.seed, options.scale)
        self.events = self.file(
            "binary.events", lambda to: write_events(self.items, to, graded=False)
        )

    def file(self, name: str, write: Callable[[Path], None]) -> Path:
        """A data file, kept from an earlier run if there is one."""
        path = self.folder / name
        if not path.exists():
            write(self.folder / "draft")
            (self.folder / "draft").rename(path)
        return path

    def train(self, data: Path, *settings: object) -> tuple[Run, float]:
        """Locute's run and its objective."""
        model = self.folder / "model"
        ours = run(
            [self.options.locute, "train", data, "-o", model, "-j", 1, *settings]
        )
        return ours, float(re.findall(r"objective (\S+)", ours.log)[0])

    def maxent(self) -> bool:
        """TinyEst is stopped as soon as it reaches Locute's objective."""
        ours, objective = self.train(
            self.events, "--target", "counts", "--variance", VARIANCE
        )
        # TinyEst divides the likelihood by the number of observations, and not the prior.
        count = sum(candidate.preferred for item in self.items for candidate in item)
        reached: list[float] = []

        def enough(line: str) -> bool:
            reached.extend(
                float(value) * count for value in re.findall(r"^\d+\t(\S+)", line)
            )
            return bool(reached) and reached[-1] <= objective * (1 + SAME)

        peer = run(
            [self.options.tinyest, "--l2", VARIANCE * count, self.events], enough
        )
        print(f"MaxEnt, Locute:  {describe(ours)}, objective {objective:.2f}")
        print(f"MaxEnt, TinyEst: {describe(peer)}, objective {reached[-1]:.2f}")
        print(f"  {peer.cpu / ours.cpu:.1f} times as fast (target 3)")
        return (
            peer.cpu >= 3 * ours.cpu and abs(reached[-1] / objective - 1) <= 10 * SAME
        )

    def svm(self) -> bool:
        """LIBLINEAR gets the pairs ready-made. A run that stops at once shows what reading costs."""
        settings = ["--learner", "svm", "--variance", COST, "--tolerance", 1e-6]
        ours, objective = self.train(self.events, *settings)
        our_reading, _ = self.train(self.events, *settings, "--max-iterations", 1)
        data, model = (
            self.file("pairs", lambda to: write_pairs(self.items, to)),
            self.folder / "w",
        )
        command = [self.options.liblinear, "-q", "-s", 1, "-c", COST]
        peer_reading = run([*command, "-e", 1e9, data, model])
        peer = run([*command, data, model])
        theirs = svm_objective(self.items, model)
        print(f"SVM, Locute:    {describe(ours)}, objective {objective:.2f}")
        print(f"SVM, LIBLINEAR: {describe(peer)}, objective {theirs:.2f}")
        print(f"  {peer.cpu / ours.cpu:.1f} times as fast (target 2)")
        print(
            f"  with one iteration: {our_reading.cpu:.1f} and {peer_reading.cpu:.1f} CPU s"
        )
        return peer.cpu >= 2 * ours.cpu and objective <= theirs * (1 + SAME)

    def ordinal(self) -> bool:
        """It only has to finish."""
        data = self.file(
            "graded.events", lambda to: write_events(self.items, to, graded=True)
        )
        ours, _ = self.train(
            data, "--learner", "svm", "--ranks", "ordinal", "--variance", COST
        )
        count = sum(len(item) * (len(item) - 1) // 2 for item in self.items)
        print(f"Ordinal SVM, {count / 1e6:.0f}M pairs: {describe(ours)}")
        return True

    def folds(self) -> bool:
        """From the text file, on all cores, with the variance tuned in each fold."""
        with tempfile.TemporaryDirectory() as results:
            plan = Path(results, "folds.toml")
            plan.write_text('[[ranker]]\nname = "MaxEnt"\n')
            ours = run(
                [
                    self.options.locute,
                    "experiment",
                    plan,
                    "--data",
                    self.events,
                    "-o",
                    results,
                ]
            )
            row = json.loads(Path(results, "report.json").read_text())["rankers"][0]
        print(
            f"Ten folds: {ours.wall:.1f} s on the clock, {describe(ours)} (targets 60 s, 2048 MB)"
        )
        print(f"  exact match {row['exact_match']:.1f}%, random {row['random']:.1f}%")
        return ours.wall < 60 and ours.megabytes < 2048


def describe(used: Run) -> str:
    """Time and memory."""
    return f"{used.cpu:.1f} CPU s, {used.megabytes:.0f} MB"


def svm_objective(items: list[list[Candidate]], model: Path) -> float:
    """The objective of a LIBLINEAR model, on the scale that Locute reports."""
    weights = [float(word) for word in model.read_text().split("\nw\n")[1].split()]
    objective = sum(weight * weight for weight in weights) / (2 * COST)
    for item in items:
        groups = {
            id(group): group for candidate in item for group in candidate.groups[1:]
        }
        sums = {
            key: sum(weights[f] for f in g if f < len(weights))
            for key, g in groups.items()
        }
        scores = [
            c.dense * weights[0] + sum(sums[id(g)] for g in c.groups[1:]) for c in item
        ]
        objective += sum(max(0, 1 - scores[a] + scores[b]) ** 2 for a, b in pairs(item))
    return objective


def main() -> None:
    """Runs the parts that the options allow."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locute", default="target/release/locute")
    parser.add_argument("--tinyest", help="TinyEst's program")
    parser.add_argument("--liblinear", help="LIBLINEAR's training program")
    parser.add_argument(
        "--only", choices=["maxent", "svm", "ordinal", "folds"], action="append"
    )
    parser.add_argument(
        "--scale", type=float, default=1.0, help="times the thesis's size"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--keep", type=Path, help="a folder to keep the data in between runs"
    )
    options = parser.parse_args()
    peers = {
        "maxent": options.tinyest,
        "svm": options.liblinear,
        "ordinal": True,
        "folds": True,
    }
    parts = options.only or [part for part, peer in peers.items() if peer]
    if not all(peers[part] for part in parts):
        parser.error("maxent needs --tinyest, and svm needs --liblinear")
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(options, options.keep or Path(folder))
        items = benchmark.items
        features = (
            max(max(group) for item in items for c in item for group in c.groups) + 1
        )
        print(
            f"{len(items)} items, {sum(map(len, items))} candidates, {features} features"
        )
        met = [getattr(benchmark, part)() for part in parts]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
