"""Compares `locute generate --all` with the strings that ACE is recorded to give.

Fails unless none is lost on 99% of the items, and the two are equal on 95%.
"""

import argparse
import json
import sys
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from generation_data import DATA, ERG, Json, generate, recorded, scrambled

SUITES = ["matrix", "mrs", "csli", "hike", "hike-2007"]


def key(sentence: str) -> str:
    """Case and spacing aside. ACE prints a backslash twice."""
    return sentence.casefold().replace(" ", "").replace("\\\\", "\\")


def groups(suite: str, every: int) -> Iterator[tuple[Path, list[Json], list[str]]]:
    """Each grammar of a suite, with its items and the options for it."""
    if suite != "matrix":
        items = [item for item in recorded(suite) if item["complete"]][::every]
        if suite.endswith("2007"):
            yield DATA / "erg-2007/ace/config.tdl", items, []
        else:
            yield ERG, items, ["--roots", "root_gen"]
        return
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(DATA / "matrix.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        for expected in sorted(Path(folder).glob("**/expected.jsonl"))[::every]:
            items = [
                json.loads(line) for line in expected.read_text().split("\n") if line
            ]
            items = [
                {**i, "mrs": i["mrs"][0]}
                for i in items
                if i["mrs"] and i.get("realizations") is not None
            ]
            yield expected.with_name("ace") / "config.tdl", items, []


def compare(suite: str, every: int, verbose: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for grammar, items, options in groups(suite, every):
        meanings = scrambled([item["mrs"] for item in items])
        answers = generate(grammar, meanings, "--all", "--model", "none", *options)
        for item, answer in zip(items, answers, strict=True):
            theirs = {key(text): text for text in item["realizations"]}
            ours = {
                key(result["surface"]): result["surface"]
                for result in answer["results"]
            }
            lost = [text for known, text in theirs.items() if known not in ours]
            extra = [text for known, text in ours.items() if known not in theirs]
            counts.update(items=1, none_lost=not lost, equal=not lost and not extra)
            if verbose and (lost or extra):
                print(grammar.parents[1].name, item["id"], answer["messages"][:2])
                print(
                    f"  lost {len(lost)}: {lost[:1]}\n  extra {len(extra)}: {extra[:1]}"
                )
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=SUITES, help=", ".join(SUITES))
    parser.add_argument(
        "--every", type=int, default=1, help="take every Nth item or grammar"
    )
    parser.add_argument("--verbose", action="store_true", help="show each difference")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    for suite in arguments.suites:
        counts = compare(suite, arguments.every, arguments.verbose)
        total += counts
        print(
            f"{suite}: {counts['items']} items, none lost on {counts['none_lost']}, equal on {counts['equal']}"
        )
    is_met = (
        total["none_lost"] >= 0.99 * total["items"]
        and total["equal"] >= 0.95 * total["items"]
    )
    sys.exit(0 if total["items"] and is_met else 1)


if __name__ == "__main__":
    main()
