"""Times Locute's n-gram models beside KenLM's, and checks that their scores agree.

Trains on nine tenths of the text in $LOCUTE_DATA/text, and queries the rest.
"""

import argparse
import lzma
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

TOKEN = re.compile(r"\w+|[^\w\s]")
STEPS = ["prepare", "train", "store", "query", "agree"]
Command = list[str | Path]


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:7.3f} s {self.cpu_seconds:7.3f} s CPU {self.megabytes:6.0f} MB"


def run(command: Command, source: Path = Path(os.devnull), threads: int = 0) -> Run:
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    started = time.perf_counter()
    with source.open("rb") as stdin:
        child = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        )
    assert child.stdout
    output = child.stdout.read().decode()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    seconds = time.perf_counter() - started
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


@dataclass
class Benchmark:
    kenlm: Path
    release: Path
    work: Path
    order: str

    def lm(self, *arguments: str | Path) -> Command:
        return [self.release / "locute", "lm", *arguments, "--pretokenized"]

    def prepare(self) -> None:
        self.work.mkdir(parents=True, exist_ok=True)
        with (
            (self.work / "train").open("w") as train,
            (self.work / "test").open("w") as test,
        ):
            for path in sorted(Path(os.environ["LOCUTE_DATA"], "text").glob("*.xz")):
                with lzma.open(path, "rt", encoding="utf-8") as lines:
                    for number, line in enumerate(lines):
                        if tokens := TOKEN.findall(line.lower()):
                            print(*tokens, file=train if number % 10 else test)

    def train(self) -> None:
        text, arpa = self.work / "train", self.work / "kenlm.arpa"
        lmplz: Command = [
            self.kenlm / "lmplz",
            "-o",
            self.order,
            "-S",
            "2G",
            "-T",
            self.work,
        ]
        print("text to ARPA    KenLM        ", run([*lmplz, "--arpa", arpa], text))
        for form, name in [("ARPA  ", "locute.arpa"), ("mapped", "locute.lm")]:
            command = self.lm(
                "train", text, "--order", self.order, "-o", self.work / name
            )
            print(f"text to {form}  Locute       ", run(command))

    def store(self) -> None:
        arpa = self.work / "kenlm.arpa"
        for form in ["probing", "trie"]:
            result = run([self.kenlm / "build_binary", form, arpa, self.work / form])
            print(f"ARPA to mapped  KenLM {form:7}", result)
        result = run(self.lm("convert", arpa, "-o", self.work / "converted.lm"))
        print("ARPA to mapped  Locute       ", result)

    def query(self) -> None:
        """The best of five runs on one thread."""
        test, ids = self.work / "test", self.work / "ids"
        with test.open() as lines:
            queries = sum(len(line.split()) + 1 for line in lines)

        def report(
            name: str, model: Path, runs: list[Run], seconds: list[float]
        ) -> None:
            fastest = min(runs, key=lambda result: result.seconds)
            each, size = 1e9 * min(seconds) / queries, model.stat().st_size / 2**20
            print(
                f"{name:13} text {fastest}; {each:4.0f} ns a query by id; file {size:.0f} MB"
            )

        for form in ["probing", "trie"]:
            model = self.work / form
            by_id: Command = [self.kenlm / "kenlm_benchmark", "-m", model, "-t", "1"]
            with test.open() as text, ids.open("wb") as numbers:
                subprocess.run([*by_id, "-v"], stdin=text, stdout=numbers, check=True)
            outputs = [run([*by_id, "-q"], ids).output for _ in range(5)]
            times = [
                re.findall(r"Excluding load.* Wall: (\S+)", out)[0] for out in outputs
            ]
            runs = [
                run([self.kenlm / "query", "-v", "sentence", model], test)
                for _ in range(5)
            ]
            report(f"KenLM {form}", model, runs, [float(seconds) for seconds in times])
        model = self.work / "converted.lm"
        outputs = [
            run([self.release / "examples/query_speed", model, test]).output
            for _ in range(5)
        ]
        runs = [run(self.lm("score", model, test), threads=1) for _ in range(5)]
        report("Locute", model, runs, [float(out.split()[2]) for out in outputs])
        each = 1e9 * min(float(out.split()[0]) for out in outputs) / queries
        print(f"Locute, word by word: {each:.0f} ns a query by id")

    def agree(self) -> None:
        test = self.work / "test"

        def kenlm_scores(model: str) -> list[float]:
            query: Command = [self.kenlm / "query", "-v", "sentence", self.work / model]
            return [
                float(total)
                for total in re.findall(r"Total: (\S+)", run(query, test).output)
            ]

        def own_scores(model: str) -> list[float]:
            return [
                float(x)
                for x in run(self.lm("score", self.work / model, test)).output.split()
            ]

        theirs, ours = kenlm_scores("probing"), own_scores("locute.lm")
        for name, a, b in [
            ("KenLM's ARPA in both", theirs, own_scores("converted.lm")),
            ("Locute's ARPA in both", kenlm_scores("locute.arpa"), ours),
            ("each trains its own", theirs, ours),
        ]:
            worst = max(abs(x / y - 1) for x, y in zip(a, b, strict=True))
            print(
                f"{name}: {len(a)} sentences, relative difference at most {worst:.1e}"
            )
            if worst > 1e-4:
                sys.exit("the scores differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kenlm", type=Path, help="the folder of KenLM's programs")
    parser.add_argument("--release", type=Path, default=Path("target/release"))
    parser.add_argument(
        "--work", type=Path, default=Path("target/lm"), help="needs 4 GB"
    )
    parser.add_argument("--order", default="4")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    options = parser.parse_args()
    benchmark = Benchmark(options.kenlm, options.release, options.work, options.order)
    for step in options.steps:
        getattr(benchmark, step)()


if __name__ == "__main__":
    main()
