"""Seeded candidate lists of the size and shape of Velldal's (2007) tourist treebank.

As in a packed forest, an item's candidates share some features and differ at a few choice
points. Each alternative brings features, and so does each pair of neighbouring alternatives.
Feature 0 is real-valued, like a language model's score. Hidden weights and noise decide the grades.
"""

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# The items of each degree of ambiguity (the thesis's table 7.14): count, least and mean size.
AMBIGUITY = [
    (369, 100, 400.0),
    (230, 50, 73.5),
    (1144, 10, 22.5),
    (868, 5, 6.9),
    (1310, 2, 3.2),
]
SHARED, PER_ALTERNATIVE, PER_NEIGHBOURS = 100, 15, 13


@dataclass
class Candidate:
    """Its real-valued feature, the others in groups, and how good it is."""

    dense: float
    groups: list[list[int]]
    quality: float
    preferred: bool = False


class Synthesizer:
    """Makes the same items for the same seed."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.numbers: dict[int, int] = {}
        self.weights = [0.0]

    def group(self, size: int, used: set[int]) -> list[int]:
        """Features that the item does not have yet, drawn by Zipf's law."""
        features: list[int] = []
        while len(features) < size:
            rank = int(1e13 ** self.random.random())
            feature = self.numbers.setdefault(rank, len(self.weights))
            if feature == len(self.weights):
                self.weights.append(self.random.gauss(0, 1 if rank < 10_000 else 0.2))
            if feature not in used:
                used.add(feature)
                features.append(feature)
        return features

    def item(self, size: int) -> list[Candidate]:
        """An item with `size` candidates."""
        widths = [2]
        while math.prod(widths) < size * 1.5:
            widths.append(self.random.choice([2, 2, 3, 4]))
        used: set[int] = set()
        shared = self.group(SHARED, used)
        parts: dict[tuple[int, ...], tuple[list[int], float]] = {}
        candidates = []
        for choices in self.random.sample(
            list(itertools.product(*map(range, widths))), size
        ):
            keys: list[tuple[int, ...]] = list(enumerate(choices))
            keys += [
                (point, *pair) for point, pair in enumerate(itertools.pairwise(choices))
            ]
            for key in keys:
                if key not in parts:
                    group = self.group(
                        PER_ALTERNATIVE if len(key) == 2 else PER_NEIGHBOURS, used
                    )
                    parts[key] = group, sum(self.weights[feature] for feature in group)
            dense = round(self.random.gauss(-20, 2), 2)
            quality = (
                sum(parts[key][1] for key in keys) + dense / 2 + self.random.gauss(0, 1)
            )
            candidates.append(
                Candidate(dense, [shared, *(parts[key][0] for key in keys)], quality)
            )
        best = sorted(candidates, key=lambda candidate: -candidate.quality)
        for candidate in best[: self.random.randint(1, max(1, min(size // 2, 6)))]:
            candidate.preferred = True
        return candidates


def synthesize(seed: int, scale: float) -> list[list[Candidate]]:
    """`scale` times the thesis's 3,921 items."""
    maker = Synthesizer(seed)
    sizes = [
        least + round(maker.random.expovariate(1 / (mean - least)))
        for count, least, mean in AMBIGUITY
        for _ in range(round(count * scale))
    ]
    maker.random.shuffle(sizes)
    return [maker.item(size) for size in sizes]


def write_events(items: list[list[Candidate]], path: Path, *, graded: bool) -> None:
    """Writes TADM events, with each candidate's quality or else 1 and 0 as its grade."""
    with path.open("w") as file:
        for item in items:
            groups = {
                id(group): group for candidate in item for group in candidate.groups
            }
            texts = {
                key: "".join(f" {f} 1" for f in group) for key, group in groups.items()
            }
            file.write(f"{len(item)}\n")
            for candidate in item:
                grade = (
                    f"{candidate.quality:.3f}" if graded else int(candidate.preferred)
                )
                count = 1 + sum(map(len, candidate.groups))
                sparse = "".join(texts[id(group)] for group in candidate.groups)
                file.write(f"{grade} {count} 0 {candidate.dense}{sparse}\n")


def pairs(item: list[Candidate]) -> Iterator[tuple[int, int]]:
    """Each preferred candidate with each other one."""
    better = [place for place, candidate in enumerate(item) if candidate.preferred]
    worse = [place for place, candidate in enumerate(item) if not candidate.preferred]
    return itertools.product(better, worse)


def write_pairs(items: list[list[Candidate]], path: Path) -> None:
    """Writes the pairs' differences for a classifier; every other one is turned round."""
    signs = itertools.cycle([1, -1])
    with path.open("w") as file:
        for item in items:
            features = [
                set(itertools.chain(*candidate.groups[1:])) for candidate in item
            ]
            texts = {f: (f" {f + 1}:-1", f" {f + 1}:1") for f in set().union(*features)}
            for pair, sign in zip(pairs(item), signs, strict=False):
                first, second = pair[::sign]
                has = features[first]
                sparse = "".join(
                    [texts[f][f in has] for f in sorted(has ^ features[second])]
                )
                file.write(
                    f"{sign} 1:{item[first].dense - item[second].dense:.2f}{sparse}\n"
                )
