"""Compare `locute parse` with gold readings and with ACE.

matrix    the Grammar Matrix suites: each item's bag of readings against gold
readings  ERG profiles: all readings against those of ACE
accuracy  ERG profiles: coverage, exact match and CPU time, beside `ace -1` if given
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from delphin import mrs, tsdb
from delphin.codecs import simplemrs

Answer = dict[str, Any]
STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
NODE = re.compile(r"\(\d+ (\S+) \S+ \d+ \d+|\)")


def run(command: Sequence[object], lines: list[str]) -> tuple[str, float]:
    """Return a command's output and the CPU time that it took."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    output = subprocess.run(
        [str(part) for part in command],
        input="".join(f"{line}\n" for line in lines),
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        check=False,
    )
    if not output.stdout:
        print(output.stderr[-500:], file=sys.stderr)
    return output.stdout, used() - before


def parse(
    args: argparse.Namespace, grammar: Path, options: list[str], lines: list[str]
) -> tuple[list[Answer], float]:
    command = [args.locute, "parse", "-g", grammar, "-j1", "--format=json", *options]
    output, seconds = run(command, lines)
    return [json.loads(line) for line in output.split("\n")[:-1]], seconds


def reached_limit(answer: Answer) -> bool:
    return any("limit" in message for message in answer["messages"])


def parse_with_ace(
    args: argparse.Namespace, options: list[str], lines: list[str]
) -> tuple[list[list[str]], float]:
    """Return each input's readings, as lines of the form `MRS ; derivation`."""
    output, seconds = run([args.ace, "-g", args.ace_image, *options], lines)
    blocks = re.split(r"(?m)^(?:SENT|SKIP): .*$", output)[1:]
    if len(blocks) != len(lines):
        sys.exit(f"ACE answered {len(blocks)} of {len(lines)} inputs")
    return [[r for r in block.split("\n") if " ;  (" in r] for block in blocks], seconds


def skeleton(derivation: str) -> str:
    """Return a derivation's rules and entries, without root, tokens and numbers."""
    nodes = NODE.finditer(STRING.sub("", derivation))
    return " ".join(node[1] or ")" for node in nodes).rstrip(" )")


def rows(profile: Path, table: str) -> Iterator[dict[str, str]]:
    names = [field.name for field in tsdb.read_schema(profile)[table]]
    with tsdb.open(profile, table) as lines:
        for line in lines:
            yield dict(zip(names, (value or "" for value in tsdb.split(line))))


def same_meanings(ours: list[str], theirs: list[str]) -> bool:
    """Say whether two bags of MRSs are equal, up to the names of variables."""
    left = [simplemrs.decode(text) for text in theirs]
    for own in map(simplemrs.decode, ours):
        twins = (at for at, m in enumerate(left) if mrs.is_isomorphic(own, m))
        if (twin := next(twins, None)) is None:
            return False
        del left[twin]
    return not left


def report(what: str, good: int, total: int) -> float:
    share = 100 * good / max(total, 1)
    print(f"{what}: {good} of {total} ({share:.2f}%)")
    return share


def matrix(args: argparse.Namespace) -> float:
    good = total = 0
    suites = sorted(args.folder.glob("*/expected.jsonl"))[:: args.step]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["LOCUTE_CACHE"] = cache
        for suite in suites:
            items = list(map(json.loads, suite.read_text("utf-8").split("\n")[:-1]))
            config = suite.parent / "ace" / "config.tdl"
            answers, _ = parse(args, config, ["--all"], [i["input"] for i in items])
            total += len(items)
            for item, answer in zip(items, answers):
                ours = [result["mrs"] for result in answer["results"]]
                if same_meanings(ours, item["mrs"]):
                    good += 1
                else:
                    counts = f"{len(ours)} readings for {len(item['mrs'])}"
                    print(f"{suite.parent.name} {item['input']!r}: {counts}")
    return report(f"items of {len(suites)} suites with the gold readings", good, total)


def readings(args: argparse.Namespace) -> float:
    """Both parsers get the profile's own tokens and tags, so neither needs a tagger."""
    shares = []
    for profile in args.profiles:
        inputs = [row["p-input"] for row in rows(profile, "parse") if row["p-input"]]
        inputs = [line for line in inputs if line.count("<") <= args.max_tokens]
        inputs = inputs[:: args.step]
        limit = ["-y", "-n", str(args.most + 1)]
        answers, _ = parse(args, args.grammar, [*limit, "--exact", "-mnone"], inputs)
        finished = [
            (line, answer["results"])
            for line, answer in zip(inputs, answers, strict=True)
            if len(answer["results"]) <= args.most and not reached_limit(answer)
        ]
        by_ace, _ = parse_with_ace(args, limit, [line for line, _ in finished])
        good = 0
        for (line, results), lines in zip(finished, by_ace):
            ours = sorted((skeleton(r["derivation"]), r["mrs"]) for r in results)
            halves = (reading.rsplit(" ;  (", 1) for reading in lines)
            theirs = sorted((skeleton(f"({tree}"), text) for text, tree in halves)
            own, other = (Counter(tree for tree, _ in side) for side in (ours, theirs))
            # Meanings follow from derivations, so comparing one tree's is enough.
            first = (
                [text for tree, text in side if tree == side[0][0]]
                for side in (ours, theirs)
            )
            if own == other and same_meanings(*first):
                good += 1
            else:
                print(" ".join(STRING.findall(line)[::3]), len(ours), len(theirs))
                print("  only ours:", *list(own - other)[:1])
                print("  only ACE's:", *list(other - own)[:1])
        print(
            f"{profile.name}: {len(inputs) - len(finished)} items are beyond the limits"
        )
        shares.append(report("  with the same readings as ACE", good, len(finished)))
    return min(shares)


def accuracy(args: argparse.Namespace) -> float:
    items = []
    for profile in args.profiles:
        trees = {r["parse-id"]: r["derivation"] for r in rows(profile, "result")}
        gold = {r["i-id"]: trees.get(r["parse-id"]) for r in rows(profile, "parse")}
        own = [(r["i-input"], gold.get(r["i-id"])) for r in rows(profile, "item")]
        items += [item for item in own if item[1]][9::10] if args.dev else own
    items = items[:: args.step]
    inputs = [text for text, _ in items]
    if args.ace:
        by_ace, seconds = parse_with_ace(args, ["-1", "--timeout=60"], inputs)
        print(f"ace -1: {seconds:.2f} s")
        report("  parsed", sum(map(bool, by_ace)), len(items))
    share = 0.0
    for mode in args.modes:
        options = ["--statistics", *args.options.split()]
        options += ["--exact"] if mode == "exact" else []
        answers, seconds = parse(args, args.grammar, options, inputs)
        best = [
            skeleton("".join(r["derivation"] for r in a["results"][:1]))
            for a in answers
        ]
        matches = [own == skeleton(t) for own, (_, t) in zip(best, items) if t]
        copies = sum(answer["statistics"]["counts"]["copies"] for answer in answers)
        print(f"locute, {mode}: {seconds:.2f} s, {copies} signs built")
        report("  parsed", sum(map(bool, best)), len(items))
        report("  reached a limit", sum(map(reached_limit, answers)), len(items))
        share = report("  exact match", sum(matches), len(matches))
    return share


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--locute", default="target/release/locute")
    parser.add_argument("--step", type=int, default=1, help="take each n-th")
    parser.add_argument("--at-least", type=float, default=0, help="fail below this %%")
    commands = parser.add_subparsers(required=True)
    for action in (matrix, readings, accuracy):
        command = commands.add_parser(action.__name__)
        command.set_defaults(action=action)
        if action is matrix:
            command.add_argument("folder", type=Path)
            continue
        command.add_argument("grammar", type=Path)
        command.add_argument("profiles", type=Path, nargs="+")
        command.add_argument("--ace", required=action is readings)
        command.add_argument("--ace-image", required=action is readings)
        if action is readings:
            command.add_argument("--most", type=int, default=500, help="readings")
            command.add_argument("--max-tokens", type=int, default=256)
        else:
            command.add_argument("--dev", action="store_true", help="each 10th gold")
            command.add_argument("--modes", nargs="*", default=["exact", "default"])
            command.add_argument("--options", default="", help="for `locute parse`")
    args = parser.parse_args()
    sys.exit(args.action(args) < args.at_least)


if __name__ == "__main__":
    main()
