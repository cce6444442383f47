"""Measures each set of information-status features on GUM and on German.

Each is compared with the model that has none, by the paired bootstrap. A second seed of that model
shows how large a difference chance alone makes. The trees have no hints.
"""

import json
from pathlib import Path

from tree_tools import GERMAN_TRAIN, UD, Bench, bench, parser

# Only the Potsdam corpus has German documents and labels, so its test split is kept out here.
POTSDAM_TEST = UD / "de_pcc/test.conllu.gz"
GSD_TEST = UD / "de_gsd/test.conllu.gz"
CORPORA = {
    "gum": ([UD / "en_gum/train.conllu.gz"], [UD / "en_gum/test.conllu.gz"]),
    "german": (
        [path for path in GERMAN_TRAIN if path != POTSDAM_TEST],
        [POTSDAM_TEST, GSD_TEST],
    ),
}
VARIANTS = {
    "none": [],
    "another seed": ["--seed", "2"],
    "labels": ["--information-status", "labels"],
    "syntax": ["--information-status", "syntax"],
    "combined": ["--information-status", "combined"],
    "discourse": ["--discourse"],
}


def write(runner: Bench, name: str, lines: list[str]) -> Path:
    path = runner.work / f"{name}.txt"
    path.write_text("".join(f"{line.lower()}\n" for line in lines), "utf-8")
    return path


def compare(
    runner: Bench, metric: str, references: Path, plain: Path, other: Path
) -> str:
    options = ["--metric", metric, "--pretokenized", "--format", "json"]
    result = json.loads(
        runner.run("score", *options, "--reference", references, plain, other)
    )
    p_value = "" if plain == other else f"{result['bootstrap']['p_value']:.2f}"
    scale = 100 if metric == "exact-match" else 1
    return f"{scale * result['scores'][1]:.2f} | {p_value}"


def main() -> None:
    options = parser(__doc__)
    options.add_argument(
        "--networks", default="0", help="the features go to the linear model"
    )
    arguments = options.parse_args()
    runner = bench(arguments)
    print("| Test set | Features | BLEU | p | Exact match | p |")
    for corpus, (train, tests) in CORPORA.items():
        for test in tests:
            trees, sentences = runner.scramble(test)
            references = write(runner, "gold", sentences)
            for variant, flags in VARIANTS.items():
                name = f"status-{corpus}-{variant}-{arguments.networks}"
                model = runner.model(
                    name, *train, "--networks", arguments.networks, *flags
                )
                found = write(runner, variant, runner.realize(model, trees))
                cells = (
                    compare(runner, metric, references, runner.work / "none.txt", found)
                    for metric in ("bleu-sr", "exact-match")
                )
                print(
                    f"| {test.parent.name} | {variant} | {' | '.join(cells)} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
