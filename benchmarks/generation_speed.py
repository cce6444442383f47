"""Times generation with ERG 2025 beside ACE, one process after the other."""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from generation_data import (
    ACE_ENVIRONMENT,
    ERG,
    LOCUTE,
    generate,
    recorded,
    scrambled,
    seconds,
)

ROOT = "root_gen"
PARTS = ["start", "all", "best", "threads", "memory"]


class Bench:
    def __init__(self, ace: Path, folder: Path, every: int) -> None:
        self.ace, self.every = ace, every
        self.image, self.ace_image = folder / "erg.image", folder / "erg.dat"
        self.compiling = seconds([LOCUTE, "compile", ERG, "-o", self.image])
        self.ace_compiling = seconds([ace, "-g", ERG, "-G", self.ace_image])

    def forget(self) -> None:
        """Keeps the next run from gaining by what earlier ones left in the cache."""
        os.environ["LOCUTE_CACHE"] = tempfile.mkdtemp(dir=self.image.parent)

    def ours(self, meanings: Sequence[str], *options: str) -> float:
        self.forget()
        command: list[str | Path] = [LOCUTE, "generate", "-g", self.image, *options]
        return seconds(command, "\n".join(meanings))

    def start(self) -> None:
        print(f"compile: {self.compiling:.2f} s; ACE {self.ace_compiling:.2f} s")
        one = scrambled([recorded("mrs")[1]["mrs"]])
        empty, first = (
            statistics.median(self.ours(inputs, "-j", "1") for _ in range(21))
            for inputs in ([], one)
        )
        print(
            f"start from the image: {1000 * empty:.0f} ms; with one short input {1000 * first:.0f} ms"
        )

    def all(self) -> None:
        for suite in ["csli", "hike"]:
            items = [item for item in recorded(suite) if item["complete"]]
            meanings = scrambled([item["mrs"] for item in items[:: self.every]])
            ours = self.ours(meanings, "--all", "-j", "1", "--roots", ROOT)
            theirs = seconds(
                [self.ace, "-g", self.ace_image, "-e", "-r", ROOT],
                "\n".join(meanings) + "\n",
            )
            print(
                f"{suite} --all, {len(meanings)} items: {ours:.1f} s; ACE {theirs:.1f} s; {theirs / ours:.1f}x"
            )

    def best(self, plot: Path | None) -> None:
        meanings = scrambled([item["mrs"] for item in recorded("rondane-top1")])
        options = ["-j", "1", "--strict", "--roots", ROOT]
        total = self.ours(meanings, *options)
        self.forget()
        answers = generate(self.image, meanings, *options)
        ours = [
            (1000 * answer["statistics"]["seconds"], bool(answer["results"]))
            for answer in answers
        ]
        theirs = self.ace_best(meanings)
        for name, runs in [("Locute", ours), ("ACE", theirs)]:
            times = sorted(time for time, _ in runs)
            print(
                f"{name}: {sum(found for _, found in runs)} of {len(runs)} realized; median "
                f"{statistics.median(times):.1f} ms, 99th percentile {times[len(times) * 99 // 100 - 1]:.0f} ms, worst {times[-1]:.0f} ms"
            )
        ace_total = sum(time for time, _ in theirs) / 1000
        both = sum(our[1] and their[1] for our, their in zip(ours, theirs, strict=True))
        print(
            f"rondane: {total:.2f} s; ACE {ace_total:.1f} s; {ace_total / total:.1f}x; {both} realized by both"
        )
        if plot:
            draw(
                plot,
                [meaning.count(" LBL: ") for meaning in meanings],
                {"ACE": theirs, "Locute": ours},
            )

    def ace_best(self, meanings: Sequence[str]) -> list[tuple[float, bool]]:
        """ACE's own time for each input, and whether it found a sentence."""
        command: list[str | Path] = [
            self.ace,
            "-g",
            self.ace_image,
            "-1e",
            "-r",
            ROOT,
            "--timeout",
            "30",
            "--tsdb-notes",
        ]
        text = "\n".join(meanings) + "\n"
        output = subprocess.run(
            command,
            input=text,
            capture_output=True,
            text=True,
            env=ACE_ENVIRONMENT,
            check=False,
        ).stdout
        runs, found = [], False
        for line in output.split("\n"):
            if time := re.search(r"^NOTE: tsdb parse:.*\(:treal \. (\d+)\)", line):
                runs.append((float(time[1]), found))
                found = False
            elif line and not line.startswith("NOTE:"):
                found = True
        return runs

    def threads(self) -> None:
        meanings = scrambled([item["mrs"] for item in recorded("rondane-top1")]) * 4
        one, two = (self.ours(meanings, "-j", threads) for threads in "12")
        print(f"one thread {one:.1f} s; two {two:.1f} s; {one / two:.2f}x")

    def memory(self) -> None:
        long = scrambled([item["mrs"] for item in recorded("rondane-top1")])
        print(f"rondane, one thread: {self.peak(long, 1)} MB")
        short = scrambled([item["mrs"] for item in recorded("mrs")])
        for count in [10_000, 100_000]:
            # Each round has a name that no earlier one had.
            meanings = (
                short[at % len(short)].replace("Abrams", f"Abrams{at // len(short)}")
                for at in range(count)
            )
            print(f"{count} short inputs, two threads: {self.peak(meanings, 2)} MB")

    def peak(self, meanings: Iterable[str], threads: int) -> int:
        """The most memory that a run held, mapped files included."""
        with tempfile.TemporaryFile("w+") as inputs:
            inputs.writelines(f"{meaning}\n" for meaning in meanings)
            inputs.seek(0)
            command = [LOCUTE, "generate", "-g", str(self.image), "-j", str(threads)]
            sink = subprocess.DEVNULL
            run = subprocess.Popen(command, stdin=inputs, stdout=sink, stderr=sink)
            return os.wait4(run.pid, 0)[2].ru_maxrss // 1024


def draw(
    path: Path, sizes: list[int], systems: dict[str, list[tuple[float, bool]]]
) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(7, 4), layout="constrained")
    for (name, runs), colour in zip(
        systems.items(), ["#d55e00", "#0072b2"], strict=True
    ):
        for found, marker, label in [(True, ".", "a sentence"), (False, "x", "none")]:
            points = [
                (size, max(time, 1))
                for size, (time, own) in zip(sizes, runs, strict=True)
                if own == found
            ]
            xs, ys = [x for x, _ in points], [y for _, y in points]
            axes.scatter(
                xs,
                ys,
                s=16,
                linewidths=0.8,
                marker=marker,
                color=colour,
                label=f"{name}: {label}",
            )
    axes.set(xlabel="predications", ylabel="milliseconds", yscale="log")
    axes.legend(frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ace", type=Path, help="ACE's executable")
    parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
    parser.add_argument(
        "--every", type=int, default=1, help="for `all`, take every Nth item"
    )
    parser.add_argument(
        "--plot", type=Path, help="draw time against size here; needs Matplotlib"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.ace, Path(folder), arguments.every)
        for part in arguments.parts:
            if part == "best":
                bench.best(arguments.plot)
            else:
                getattr(bench, part)()


if __name__ == "__main__":
    main()
