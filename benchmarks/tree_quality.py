"""Trains the tree realizer and the 2011 baseline on each treebank, and scores their test sets.

Fails if a row misses its target. Name rows to run only those.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from tree_tools import (
    GERMAN_TRAIN,
    SR19,
    UD,
    Argument,
    Bench,
    bench,
    bleu,
    official,
    parser,
)


@dataclass
class Row:
    train: list[Path]
    # A treebank to scramble, or a folder of the shared task.
    test: Path
    least: float = 0


def own_split(name: str) -> Row:
    return Row([UD / name / "train.conllu.gz"], UD / name / "test.conllu.gz")


def shared_task(name: str, train: Path, least: float = 0) -> Row:
    return Row([train], SR19 / name, least)


ROWS = {
    "sr19-en_ewt": shared_task("en_ewt", UD / "en_ewt_2.3/train.conllu.gz", 84),
    "sr19-en_partut": shared_task(
        "en_partut", SR19 / "en_partut/train.UD.conllu.gz", 85.8
    ),
    "sr19-en_gum": shared_task("en_gum", UD / "en_gum_2.3/train.conllu.gz"),
    "sr19-fr_partut": shared_task("fr_partut", SR19 / "fr_partut/train.UD.conllu.gz"),
    "sr19-fr_sequoia": shared_task("fr_sequoia", UD / "fr_sequoia_2.3/train.conllu.gz"),
    "sr19-ko_gsd": shared_task("ko_gsd", UD / "ko_gsd_2.3/train.conllu.gz"),
    **{
        name: own_split(name)
        for name in (
            "en_ewt",
            "en_gum",
            "ja_gsd",
            "pt_bosque",
            "nl_lassysmall_2.0",
            "de_pcc",
        )
    },
    "de_gsd": Row(GERMAN_TRAIN, UD / "de_gsd/test.conllu.gz"),
}
DEEP = "sr19-en_gum-deep"


def inputs(runner: Bench, test: Path) -> list[tuple[str, list[str]]]:
    """The test set with hints, and without."""
    if test.is_dir():
        trees, references = official(test)
        return [(trees, references), (re.sub(r"lin=[+-]\d+", "_", trees), references)]
    return [runner.scramble(test, "--hints"), runner.scramble(test)]


def report(runner: Bench, name: str, row: Row) -> bool:
    text: list[Argument] = ["--text", runner.english_text()] if "en_" in name else []
    baseline = runner.model(f"{name}-2011", *row.train, "--baseline")
    default = runner.model(name, *row.train, *text)
    scores = [
        [
            bleu(runner.realize(model, trees), references)
            for model in (baseline, default)
        ]
        for trees, references in inputs(runner, row.test)
    ]
    cells = (
        f"{old:.1f} | {new:.1f} | {(new - old) / (100 - old):.0%}"
        for old, new in scores
    )
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return scores[0][1] > row.least and all(
        new - old >= (100 - old) / 3 for old, new in scores
    )


def report_deep(runner: Bench) -> bool:
    train = [SR19 / "en_gum" / f"train.{track}.conllu.gz" for track in ("T1", "T2")]
    model = runner.model(DEEP, *train, "--text", runner.english_text())
    trees, references = official(SR19 / "en_gum", "T2")
    full = bleu(runner.realize(model, trees), references)
    bare = bleu(runner.realize(model, trees, "--no-insertion"), references)
    print(f"{DEEP}: {full:.1f}, and {bare:.1f} with nothing inserted")
    return full > bare


def report_built_in(runner: Bench) -> bool:
    scores = [
        bleu(runner.realize(None, trees), references)
        for trees, references in inputs(runner, SR19 / "en_ewt")
    ]
    print(
        f"built-in on sr19-en_ewt: {scores[0]:.1f}, and {scores[1]:.1f} without hints"
    )
    return scores[0] > ROWS["sr19-en_ewt"].least


def main() -> None:
    others = {DEEP: report_deep, "built-in": report_built_in}
    options = parser(__doc__)
    options.add_argument("rows", nargs="*", help=f"of {', '.join([*ROWS, *others])}")
    arguments = options.parse_args()
    runner = bench(arguments)
    print(
        "| Test set | 2011, hints | default | gap closed | 2011, none | default | gap closed |"
    )
    missed = [
        name
        for name in arguments.rows or [*ROWS, *others]
        if not (
            report(runner, name, ROWS[name]) if name in ROWS else others[name](runner)
        )
    ]
    if missed:
        raise SystemExit(f"short of the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
