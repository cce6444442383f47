"""Coverage and BLEU of the default search on gold profiles, and what its pruning costs."""

import argparse
import json
import re
import statistics
from collections.abc import Sequence

import sacrebleu

from generation_data import DATA, ERG, Json, generate, locute, scrambled

MARKUP = re.compile("⌊.⌋|⌊.|(¦[^⌊⌋]*)?.⌋")


def gold(profile: str, every: int) -> tuple[list[str], list[str]]:
    """A profile's MRSs, and its sentences without markup."""
    from delphin import tsdb

    path = DATA / "redwoods" / profile
    texts = {
        int(row[0]): str(row[1])
        for row in tsdb.Database(path).select_from("item", ("i-id", "i-input"))
    }
    replayed = locute(["replay", "-g", ERG, "--format", "json", path]).split("\n")[:-1]
    meanings = locute(["convert", path]).split("\n")[:-1]
    references = [
        " ".join(MARKUP.sub("", texts[json.loads(line)["id"]]).split())
        for line in replayed
    ]
    return scrambled(meanings[::every]), references[::every]


def best(answer: Json) -> str:
    return str(answer["results"][0]["surface"]) if answer["results"] else ""


def bleu(answers: Sequence[Json], references: Sequence[str]) -> float:
    return float(
        sacrebleu.corpus_bleu([best(answer) for answer in answers], [references]).score
    )


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def report(name: str, answers: Sequence[Json], references: Sequence[str]) -> None:
    def share(count: int) -> str:
        return f"{100 * count / len(answers):.1f}%"

    pairs = list(zip(map(best, answers), references, strict=True))
    times = sorted(1000 * answer["statistics"]["seconds"] for answer in answers)
    print(
        f"{name}: {len(answers)} items, a sentence for {share(sum(bool(best(a)) for a in answers))}, "
        f"ok {share(sum(a['status'] == 'ok' for a in answers))}, BLEU {bleu(answers, references):.2f}, "
        f"exact {share(sum(ours == text for ours, text in pairs))}, "
        f"the same words {share(sum(letters(ours) == letters(text) for ours, text in pairs))}; "
        f"median {statistics.median(times):.1f} ms, 99th percentile {times[len(times) * 99 // 100]:.0f} ms, worst {times[-1]:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", nargs="+", help="names of Redwoods profiles")
    parser.add_argument("--every", type=int, default=1, help="take every Nth item")
    parser.add_argument(
        "--exact", metavar="SECONDS", help="also run --exact with this time limit"
    )
    parser.add_argument(
        "--least-ok", type=float, default=0, help="fail below this percentage"
    )
    parser.add_argument("--model", help="a ranker in place of the shipped one")
    arguments = parser.parse_args()
    model = ["--model", arguments.model] if arguments.model else []
    meanings, references, answers = [], [], []
    for profile in arguments.profiles:
        inputs, texts = gold(profile, arguments.every)
        found = generate(ERG, inputs, *model)
        report(profile, found, texts)
        meanings += inputs
        references += texts
        answers += found
    report("all", answers, references)
    if arguments.exact:
        exact = generate(ERG, meanings, *model, "--exact", "--timeout", arguments.exact)
        both = [
            at
            for at, pair in enumerate(zip(answers, exact, strict=True))
            if all(a["status"] == "ok" for a in pair)
        ]
        scores = [
            bleu([run[at] for at in both], [references[at] for at in both])
            for run in (answers, exact)
        ]
        print(
            f"both finish {len(both)}: BLEU {scores[0]:.2f}; with --exact {scores[1]:.2f}"
        )
    if 100 * sum(
        answer["status"] == "ok" for answer in answers
    ) < arguments.least_ok * len(answers):
        raise SystemExit(f"fewer than {arguments.least_ok}% are ok")


if __name__ == "__main__":
    main()
