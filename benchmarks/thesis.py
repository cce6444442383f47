"""Reruns the realization ranking experiments of Velldal (2007) and de Kok on the tourist profiles.

Prints each table with the published figures beside it; WORK gets the treebanks and full reports.
A second run goes on where the first stopped. LOCUTE names the program and LOCUTE_DATA the data.
"""

import argparse
import json
import lzma
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LOCUTE = os.environ.get("LOCUTE", str(ROOT / "target/release/locute"))
DATA = Path(os.environ.get("LOCUTE_DATA", ROOT.parent / "shared/data"))
SHIPPED = ROOT / "crates/locute/models/erg-2025.model"
TOURIST = [f"{DATA}/redwoods/{name}#train" for name in ("tg", "ps", "hike")]
RONDANE = [f"{DATA}/redwoods/rondane"]

# A limit on memory, unlike one on time, cuts the same searches short on every machine.
EXACT = "--model none --exact --strict --roots root_gen -n 200 --max-memory 12"
PRUNED = ["--model", str(SHIPPED), "--effort", "250"]
FEATURES = "default thesis skew=0 weight=0 rule tags"

TREES = ["1 (0)", "1 (1)", "1 (2)", "1 (3)"]
STRUCTURE = [*TREES, "10"]
COMBINED = [*STRUCTURE, "42"]
NGRAM = ["42", "tags"]
PARSE = ["fronted", "distance", "middle", "rule", "2 (0)"]
VELLDAL = [*TREES, "1 (0:skew)", "1 (0:weight)"]
DEPS = ["link"]

Ranker = dict[str, object]


def ranker(name: str, published: float | None = None, **options: object) -> Ranker:
    """One table of an experiment file."""
    note = {} if published is None else {"note": f"{published:.2f}"}
    return {"name": name, **note, **options}


def main_table(published: Sequence[float]) -> list[Ranker]:
    """Table 7.18, and the default features beside it."""
    random, ngram, maxent, combined, svm = published
    return [
        ranker("random", random, learner="none"),
        ranker("4-gram", ngram, learner="none", base="42"),
        ranker("MaxEnt", maxent, only=STRUCTURE),
        ranker("MaxEnt + 4-gram", combined, only=COMBINED),
        ranker("SVM + 4-gram", svm, only=COMBINED, learner="svm"),
        ranker(
            "default features + 4-gram",
            without=["1 (3)", *VELLDAL[4:], "10", "rule", "tags"],
        ),
    ]


def side_tables() -> list[Ranker]:
    """Table 7.6 and figure 7.7."""
    cutoffs = {1: 71.85, 2: 71.15, 3: 70.45, 5: 69.77, 10: 67.20, 25: 63.41, 100: 54.16}
    fixed: dict[str, object] = {"variance": 1.0, "only": STRUCTURE}
    return [
        *(
            ranker(f"cut-off {least}", figure) | fixed | {"min-relevance": least}
            for least, figure in cutoffs.items()
        ),
        ranker("curve", curve=[0.1, 0.25, 0.5, 1.0]) | fixed,
        ranker(
            "curve, basic", curve=[0.1, 0.25, 0.5, 1.0], variance=1.0, only=TREES[:1]
        ),
    ]


def de_kok() -> list[Ranker]:
    """His feature sets, and his ways of selecting among them."""
    sets = [
        ("ngram", 29.01, NGRAM),
        ("ngram + parse", 36.55, NGRAM + PARSE),
        ("ngram + parse + deps", 36.19, NGRAM + PARSE + DEPS),
        ("ngram + velldal", 40.64, NGRAM + VELLDAL),
        ("ngram + velldal + deps", 40.51, NGRAM + VELLDAL + DEPS),
        ("ngram + velldal + parse", 40.94, NGRAM + VELLDAL + PARSE),
        ("all", 40.51, NGRAM + VELLDAL + PARSE + DEPS),
    ]
    grid = {
        "grid.selection": ["relevance", "gain"],
        "grid.max-features": [10, 30, 100, 300],
    }
    return [
        ranker("random", 6.32, learner="none"),
        *(ranker(name, figure, only=only, variance=1.0) for name, figure, only in sets),
        ranker("selected", only=sets[-1][2], variance=1.0) | grid,
    ]


def locute(*arguments: object, text: bytes | None = None) -> str:
    """Runs the program, and gives its standard output."""
    command = [LOCUTE, *map(str, arguments)]
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, check=True)
    return done.stdout.decode()


@dataclass
class Lab:
    """A working folder."""

    work: Path
    max_words: int

    def language_model(self) -> Path:
        """A 4-gram model with the thesis's smoothing."""
        path = self.work / "4-gram.lm"
        if not path.exists():
            files = sorted((DATA / "text").glob("*.xz"))
            text = b"".join(lzma.decompress(file.read_bytes()) for file in files)
            options = "--smoothing witten-bell --max-words 65000 --cutoffs 0,0,1,1 --quantize 8"
            locute("lm", "train", "-", "-o", path, *options.split(), text=text)
        return path

    def treebank(self, name: str, sources: Sequence[object], *options: object) -> Path:
        """Builds or redraws a treebank, labelled by words as in the thesis."""
        grammar, folder = DATA / "erg-2025/ace/config.tdl", self.work / name
        locute(
            "treebank",
            "-g",
            grammar,
            *sources,
            "-o",
            folder,
            "--label",
            "words",
            *options,
        )
        return folder

    def searched(self, name: str, profiles: Sequence[str], *options: object) -> Path:
        """A treebank of profiles, unless an earlier run has finished it."""
        done = self.work / f"{name}.searched"
        if not done.exists():
            self.treebank(name, profiles, *options)
            done.touch()
        return self.work / name

    def exact(self, name: str, profiles: Sequence[str], structure: str) -> Path:
        """All realizations of the short items, with every feature that the tables need."""
        search = (
            f"{EXACT} --max-words {self.max_words} --information-structure {structure}"
        )
        features = ["--features", FEATURES, "--lm", self.language_model()]
        return self.searched(
            f"{name}-{self.max_words}", profiles, *search.split(), *features
        )

    def experiment(
        self, name: str, head: Mapping[str, object], rankers: list[Ranker]
    ) -> None:
        """Runs an experiment, and prints its table."""
        tables = (
            "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
            for table in [head, *rankers]
        )
        plan = self.work / f"{name}.toml"
        plan.write_text("\n[[ranker]]\n".join(tables), encoding="utf-8")
        locute("experiment", plan)
        report = json.loads((self.work / f"{name}.results/report.json").read_bytes())
        print(f"\n{name}: {report['design']}\n   ours  published  features")
        for row in report["rankers"]:
            print(
                f"{row['exact_match']:7.2f}{row['note']:>11}{row['features']:10.0f}  {row['name']}"
            )

    def tables(self) -> None:
        """The experiments in ten folds."""
        kept, left_open = (self.exact(it, TOURIST, it).name for it in ("kept", "open"))
        published = [28.05, 53.75, 72.11, 74.25, 73.84]
        self.experiment("structure-kept", {"data": [kept]}, main_table(published))
        published = [16.62, 50.04, 68.05, 70.47, 68.99]
        self.experiment("structure-open", {"data": [left_open]}, main_table(published))
        self.experiment("cut-offs-and-curves", {"data": [kept]}, side_tables())
        best_match = {"data": [left_open], "grade": "gtm", "min-candidates": 5}
        self.experiment("de-kok", best_match, de_kok())

    def recipe(self, name: str, treebanks: Sequence[Path]) -> Path:
        """The thesis's best ranker, with its variance tuned."""
        model = self.work / f"{name}.model"
        if not model.exists():
            features = ["--features", "thesis", "--lm", self.language_model()]
            locute("train", self.treebank(name, treebanks, *features), "-o", model)
        return model

    def exact_match(self, treebank: Path, model: Path, *options: str) -> float:
        """Prints and gives a ranker's figure on a treebank's candidates."""
        lists = self.treebank(
            f"{treebank.name}-{model.stem}", [treebank], "--like", model
        )
        report = json.loads(
            locute("evaluate", "-m", model, lists, "--format", "json", *options)
        )
        line = "{exact_match:6.2f}% of {items} items, random {random:.2f}%:".format(
            **report
        )
        print(line, model.stem, *options, flush=True)
        return float(report["exact_match"])

    def held_out(self, more: Sequence[Path], neural: str | None) -> bool:
        """Whether the shipped ranker beats the thesis's recipe on rondane by as much as it should."""
        short = self.exact("kept", TOURIST, "kept")
        tourist = self.searched("tourist", TOURIST, *PRUNED)
        recipe = self.recipe("thesis", [short, tourist])
        wider = self.recipe("thesis-more-data", [short, *more]) if more else None
        shipped: list[tuple[list[str], float]] = [([], 1 / 4)]
        shipped += [(["--neural-lm", neural], 1 / 3)] if neural else []
        exhaustive, is_met = self.exact("rondane", RONDANE, "kept"), True
        for lists in (exhaustive, self.searched("rondane-pruned", RONDANE, *PRUNED)):
            print(f"\n{lists.name}")
            baseline = self.exact_match(lists, recipe)
            if wider:
                self.exact_match(lists, wider)
            for options, target in shipped:
                figure = self.exact_match(lists, SHIPPED, *options)
                fewer = (figure - baseline) / (100 - baseline)
                print(f"        {fewer:.1%} fewer errors than the thesis's recipe")
                # The shipped ranker picks the rivals of a pruned list, so that is no fair test.
                is_met &= lists != exhaustive or (fewer >= target and figure >= 80)
        return is_met


def main() -> int:
    """Runs what the arguments ask for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument(
        "--max-words", type=int, default=15, help="leave out longer items"
    )
    parser.add_argument(
        "--held-out",
        type=Path,
        nargs="*",
        metavar="TREEBANK",
        help="instead test the shipped ranker on rondane; a second baseline trains on these",
    )
    parser.add_argument(
        "--neural-lm", metavar="NAME", help="with --held-out, also test with this"
    )
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    lab = Lab(arguments.work, arguments.max_words)
    if arguments.held_out is not None:
        return 0 if lab.held_out(arguments.held_out, arguments.neural_lm) else 1
    lab.tables()
    return 0


if __name__ == "__main__":
    sys.exit(main())
