"""Checks `locute convert` against PyDelphin's codecs on gold MRSs, in both directions."""

import argparse
import logging
import subprocess
import sys
import warnings
from collections.abc import Callable
from typing import Any

from delphin import dmrs, eds, mrs, tsql
from delphin.codecs import (
    dmrsjson,
    dmrspenman,
    edsjson,
    mrsjson,
    mrx,
    simpledmrs,
    simplemrs,
)
from delphin.codecs import eds as edsnative
from delphin.itsdb import TestSuite

# Each format's codec, and how PyDelphin gets from an MRS to what the codec holds.
FORMATS: dict[str, tuple[Any, Callable[[Any], Any]]] = {
    "simplemrs": (simplemrs, lambda meaning: meaning),
    "mrs-json": (mrsjson, lambda meaning: meaning),
    "mrx": (mrx, lambda meaning: meaning),
    "simpledmrs": (simpledmrs, dmrs.from_mrs),
    "dmrs-json": (dmrsjson, dmrs.from_mrs),
    "dmrs-penman": (dmrspenman, dmrs.from_mrs),
    "eds": (edsnative, eds.from_mrs),
    "eds-json": (edsjson, eds.from_mrs),
}
REQUIRED_AGREEMENT = 0.99
REQUIRED_EDS_SCOPE = 0.85


def convert(locute: str, to: str, texts: list[str]) -> list[str]:
    command = [locute, "convert", "--to", to]
    run = subprocess.run(
        command,
        check=False,
        input="\n".join(texts),
        capture_output=True,
        encoding="utf-8",
    )
    return [line for line in run.stdout.splitlines() if "mrs-list>" not in line]


def content(graph: Any) -> object:
    """What a structure says, whatever its order and its names for nodes."""
    if isinstance(graph, mrs.MRS):
        relations = [
            (r.predicate, r.cfrom, r.label, sorted(r.args.items())) for r in graph.rels
        ]
        return (
            graph.top,
            graph.index,
            relations,
            graph.hcons,
            graph.icons,
            graph.variables,
        )
    nodes = {
        node.id: (
            (node.predicate.strip('"'), node.cfrom, node.cto, node.carg or ""),
            node.type or "u",
            sorted((name.upper(), value) for name, value in node.properties.items()),
        )
        for node in graph.nodes
    }
    if isinstance(graph, dmrs.DMRS):
        links = [(k.start, f"{k.role}/{k.post}", k.end) for k in graph.links]
    else:
        links = graph.edges
    named = sorted((nodes[start], role, nodes[end]) for start, role, end in links)
    return nodes.get(graph.top), sorted(nodes.values()), named


def scope(meaning: Any) -> object:
    return content(dmrs.from_mrs(meaning))


def in_order_of(gold: Any, text: str) -> Any:
    """Decodes an MRS and orders it as `gold`, since PyDelphin breaks ties for heads by order."""
    order = [(r.predicate, r.cfrom, r.cto) for r in gold.rels]
    meaning = simplemrs.decode(text)
    relations = sorted(
        meaning.rels, key=lambda r: order.index((r.predicate, r.cfrom, r.cto))
    )
    return mrs.MRS(
        meaning.top,
        meaning.index,
        relations,
        meaning.hcons,
        meaning.icons,
        meaning.variables,
    )


def report(what: str, agreements: list[bool], required: float) -> bool:
    print(f"{what}: {sum(agreements)} of {len(agreements)}")
    return sum(agreements) >= required * len(agreements) > 0


def check(locute: str, name: str, texts: list[str]) -> bool:
    codec, from_mrs = FORMATS[name]
    golds = [simplemrs.decode(text) for text in texts]
    theirs = [
        codec.encode(from_mrs(gold), indent=n % 2 == 0) for n, gold in enumerate(golds)
    ]
    written = convert(locute, name, texts)
    read = convert(locute, "simplemrs", theirs)
    writes, reads, scopes = [], [], []
    for gold, ours, back in zip(golds, written, read, strict=True):
        expected = content(from_mrs(gold))
        writes.append(bool(ours) and content(codec.decode(ours)) == expected)
        reads.append(
            bool(back) and content(from_mrs(in_order_of(gold, back))) == expected
        )
        scopes.append(bool(back) and scope(in_order_of(gold, back)) == scope(gold))
    passed = report(
        f"{name}, written as PyDelphin writes it", writes, REQUIRED_AGREEMENT
    )
    passed &= report(f"{name}, read from PyDelphin's text", reads, REQUIRED_AGREEMENT)
    if name.startswith("eds"):
        passed &= report(
            f"{name}, with the gold scope restored", scopes, REQUIRED_EDS_SCOPE
        )
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locute")
    parser.add_argument("profiles", nargs="+")
    parser.add_argument("--every", type=int, default=1, help="take only each Nth item")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable()
    texts = [
        row[0]
        for path in arguments.profiles
        for row in tsql.select("mrs", TestSuite(path))
    ]
    results = [
        check(arguments.locute, name, texts[:: arguments.every]) for name in FORMATS
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
