"""Paraphrases sentences back to themselves, with and without the end-to-end reranker.

    python benchmarks/paraphrase.py FOLDER [OPTIONS OF locute paraphrase]

The reranker learns from the dev items of the tourist profiles, and is tested on the short items of
rondane, without and with the features that look at the input's words or their order. A second run
with the same FOLDER keeps the candidates of the first.
"""

import argparse
import json
import lzma
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LOCUTE = os.environ.get("LOCUTE", ROOT / "target/release/locute")
DATA = Path(os.environ["LOCUTE_DATA"])
ERG = DATA / "erg-2025/ace/config.tdl"
TRAININGS = [
    "--without input",
    "--without input --without consensus",
    "--without input --learner mert",
    "--learner maxent",
]
TOURIST = [DATA / "redwoods" / name for name in ("tg", "ps", "hike")]


def locute(*arguments: str | Path, stdin: bytes = b"") -> bytes:
    """A command's output. Status 1 only means that some input had no result."""
    run = subprocess.run(
        [LOCUTE, *arguments], input=stdin, capture_output=True, check=False
    )
    if run.returncode not in (0, 1):
        raise SystemExit(run.stderr.decode())
    return run.stdout


def gold(profile: Path) -> list[tuple[str, str]]:
    """Each gold item's sentence and MRS."""
    lines = locute("replay", "-g", ERG, "--format", "json", profile).splitlines()
    results = [
        json.loads(line)["results"] or [{"surface": "", "mrs": ""}] for line in lines
    ]
    return [(result["surface"], result["mrs"]) for result, *_ in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--max-words", type=int, default=15)
    parser.add_argument("--step", type=int, default=1, help="test on every STEPth item")
    arguments, options = parser.parse_known_args()
    folder = arguments.folder
    folder.mkdir(parents=True, exist_ok=True)

    tourist = [item for profile in TOURIST for item in enumerate(gold(profile), 1)]
    meanings = "\n".join(mrs for number, (_, mrs) in tourist if number % 10)
    triples = locute("triples", stdin=meanings.encode())
    train = ("lm", "train", "-", "--order", "3", "--pretokenized")
    locute(*train, "-o", folder / "triples.lm", stdin=triples)
    text = "".join(f"{line}\n" for number, (line, _) in tourist if number % 10).encode()
    text += lzma.decompress((DATA / "text/oanc_general.txt.xz").read_bytes())
    locute("lm", "train", "-", "--order", "3", "-o", folder / "words.lm", stdin=text)
    parts = {
        "dev": [sentence for number, (sentence, _) in tourist if number % 10 == 0],
        "test": [
            sentence
            for sentence, _ in gold(DATA / "redwoods/rondane")[:: arguments.step]
        ],
    }
    for name, sentences in parts.items():
        short = [
            line for line in sentences if 0 < len(line.split()) <= arguments.max_words
        ]
        (folder / name).write_text("".join(f"{line}\n" for line in short), "utf-8")
        lists = folder / f"{name}.lists"
        if not lists.exists():
            models = ("--triples", folder / "triples.lm", "--lm", folder / "words.lm")
            wishes = ("--allow-same", "--lists", lists, *options)
            chosen = locute("paraphrase", "-g", ERG, *models, *wishes, folder / name)
            print(
                f"{name}: {sum(map(bool, chosen.splitlines()))} of {len(short)} give a sentence"
            )

    model, report = folder / "reranker", folder / "report.json"
    dev, test = ((folder / f"{name}.lists", "-r", folder / name) for name in parts)
    for training in TRAININGS:
        locute("rerank", *dev, "--grade", "neva", *training.split(), "-o", model)
        locute("rerank", *test, "-m", model, "--report", report)
        print(training, report.read_text("utf-8"), end="")


if __name__ == "__main__":
    main()
