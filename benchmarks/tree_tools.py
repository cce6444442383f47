"""What the benchmarks of the tree realizer share: the data, the command and the official scorer."""

import argparse
import gzip
import lzma
import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from nltk.translate.bleu_score import SmoothingFunction, corpus_bleu

DATA = Path(os.environ["LOCUTE_DATA"])
UD = DATA / "ud"
SR19 = DATA / "sr" / "sr19"
GERMAN_TRAIN = [
    *(UD / "de_pcc" / f"{split}.conllu.gz" for split in ("train", "dev", "test")),
    UD / "de_gsd" / "dev.conllu.gz",
    UD / "de_pud" / "test.conllu.gz",
    UD / "de_lit" / "test.conllu.gz",
]
Argument = str | Path


@dataclass
class Bench:
    """Runs Locute, and keeps each result in a folder so that a run can be resumed."""

    locute: Path
    work: Path

    def run(self, *arguments: Argument, source: str = "") -> str:
        command = [self.locute, *arguments]
        done = subprocess.run(
            command, check=False, input=source, capture_output=True, encoding="utf-8"
        )
        if done.returncode > 1:
            raise SystemExit(done.stderr)
        return done.stdout

    def model(self, name: str, *arguments: Argument) -> Path:
        path = self.work / f"{name}.model"
        if not path.exists():
            self.run("train", *arguments, "-o", path)
        return path

    def english_text(self) -> Path:
        path = self.work / "english.txt"
        if not path.exists():
            texts = sorted((DATA / "text").glob("*.txt.xz"))
            path.write_bytes(
                b"".join(lzma.decompress(text.read_bytes()) for text in texts)
            )
        return path

    def realize(self, model: Path | None, trees: str, *options: str) -> list[str]:
        chosen: list[Argument] = ["--model", model] if model else []
        output = self.run("realize", "--tokens", *chosen, *options, source=trees)
        return output.removesuffix("\n").split("\n")

    def scramble(self, treebank: Path, *options: str) -> tuple[str, list[str]]:
        """The trees of a treebank, and their references."""
        references = self.work / "references.txt"
        trees = self.run("scramble", treebank, "--references", references, *options)
        return trees, references.read_text("utf-8").removesuffix("\n").split("\n")


def parser(description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument("--locute", type=Path, default=Path("target/release/locute"))
    result.add_argument(
        "--work", type=Path, required=True, help="where models are kept"
    )
    return result


def bench(arguments: argparse.Namespace) -> Bench:
    arguments.work.mkdir(parents=True, exist_ok=True)
    return Bench(arguments.locute, arguments.work)


def unzip(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode()


def official(folder: Path, track: str = "T1") -> tuple[str, list[str]]:
    """The shared task's test trees, and their references."""
    references = re.findall(
        r"(?m)^# ?text = (.*)$", unzip(folder / "test.ref.tok.txt.gz")
    )
    return unzip(folder / f"test.{track}.conllu.gz"), references


def bleu(sentences: Iterable[str], references: Iterable[str]) -> float:
    """As the shared task scores: NLTK's corpus BLEU over tokens in lower case."""
    pairs = list(zip(sentences, references, strict=True))
    score: float = corpus_bleu(
        [[reference.lower().split()] for _, reference in pairs],
        [sentence.lower().split() for sentence, _ in pairs],
        smoothing_function=SmoothingFunction().method2,
    )
    return 100 * score
