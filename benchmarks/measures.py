"""Checks each measure and test against sacreBLEU, NLTK or SciPy, and times both sides.

The texts are Moses's n-best lists in $LOCUTE_DATA/nbest, and seeded edits of treebank sentences.
"""

import argparse
import gzip
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import sacrebleu
from nltk import edit_distance
from nltk.stem.snowball import EnglishStemmer
from nltk.translate import bleu_score, meteor_score, nist_score
from sacrebleu.significance import PairedTest
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from scipy import stats

Texts = list[str]
Oracle = Callable[[Texts, list[Texts]], float]
tokenize_13a = Tokenizer13a()  # type: ignore[no-untyped-call]


def tokens(text: str) -> Texts:
    return str(tokenize_13a(text)).split()


def folded(text: str) -> Texts:
    return text.lower().split()


def by_corpus(score: Callable[..., float], split: Callable[[str], Texts]) -> Oracle:
    return lambda hypotheses, files: score(
        [[split(text) for text in item] for item in zip(*files, strict=True)],
        [split(text) for text in hypotheses],
    )


def by_sentence(
    score: Callable[..., float], split: Callable[[str], Texts] = tokens
) -> Oracle:
    return by_corpus(
        lambda items, hypotheses: fmean(map(score, items, hypotheses)), split
    )


def word_accuracy(references: list[Texts], words: Texts) -> float:
    return float(
        max(1 - edit_distance(words, other) / len(other) for other in references)
    )


def neva(references: list[Texts], words: Texts) -> float:
    orders = range(1, min(len(words), 4) + 1)
    precisions = [bleu_score.modified_precision(references, words, n) for n in orders]
    length = bleu_score.closest_ref_length(references, len(words))
    penalty = bleu_score.brevity_penalty(length, len(words))
    return float(
        penalty * fmean([p.numerator / p.denominator for p in precisions] or [0])
    )


def meteor(references: list[Texts], words: Texts) -> float:
    no_synonyms = SimpleNamespace(synsets=lambda _: [])
    return float(
        meteor_score.meteor_score(
            references, words, stemmer=EnglishStemmer(), wordnet=no_synonyms
        )
    )


def gtm(references: list[Texts], words: Texts) -> float:
    """No library has GTM, so this is its definition, searched naively."""

    def against(reference: Texts) -> float:
        hits = {
            (i, j)
            for i, a in enumerate(words)
            for j, b in enumerate(reference)
            if a == b
        }
        squares = 0
        while hits:
            length, i, j = min(
                (
                    -next(
                        n for n in range(len(words) + 1) if (i + n, j + n) not in hits
                    ),
                    i,
                    j,
                )
                for i, j in hits
            )
            hits = {
                (a, b)
                for a, b in hits
                if not (i <= a < i - length or j <= b < j - length)
            }
            squares += length**2
        return 2 * math.sqrt(squares) / (len(words) + len(reference))

    return max(map(against, references))


ADD_ONE = bleu_score.SmoothingFunction().method2
ORACLES: dict[str, Oracle] = {
    "bleu": lambda h, r: sacrebleu.corpus_bleu(h, r, force=True).score,
    "chrf": lambda h, r: sacrebleu.corpus_chrf(h, r).score,
    "ter": lambda h, r: sacrebleu.corpus_ter(h, r).score,
    "bleu-sr": by_corpus(
        lambda r, h: 100 * bleu_score.corpus_bleu(r, h, smoothing_function=ADD_ONE),
        folded,
    ),
    "nist": by_corpus(nist_score.corpus_nist, tokens),
    "nist-sr": by_corpus(lambda r, h: nist_score.corpus_nist(r, h, n=4), folded),
    "word-accuracy": by_sentence(word_accuracy),
    "neva": by_sentence(neva),
    "meteor": by_sentence(meteor, lambda text: tokens(text.lower())),
}


def edited(text: str, generator: random.Random) -> str:
    """Moves phrases, and drops, respells and adds words."""
    words = text.split()
    for _ in range(generator.randrange(5)):
        start, place = (generator.randint(0, len(words)) for _ in range(2))
        phrase = words[start : start + generator.randint(1, 4)]
        del words[start : start + len(phrase)]
        odd = generator.choice(
            ["&amp;lt;", "a..5", "3.5,", "1-2", "É’s", "(x)/y", "\u00a0"]
        )
        respelled = [word.title() + "s" for word in phrase]
        words[place:place] = generator.choice(
            [phrase, phrase, phrase, [], respelled, [odd]]
        )
    return " ".join(words).strip()


def test_set(count: int) -> tuple[Texts, Texts, Texts]:
    """References, and two systems."""
    data = Path(os.environ["LOCUTE_DATA"])
    references = (data / "nbest/europarl.ref").read_text().splitlines()
    lists: dict[str, Texts] = {}
    with gzip.open(data / "nbest/europarl.100best.gz", "rt") as lines:
        for line in lines:
            item, text, *_ = line.split("|||")
            lists.setdefault(item, []).append(text.strip())
    first, last = ([texts[rank] for texts in lists.values()] for rank in (0, -1))
    with gzip.open(next((data / "ud/en_ewt").glob("*dev*.gz")), "rt") as lines:
        sentences = [
            line[9:].strip() for line in lines if line.startswith("# text = ")
        ][:count]
    generator = random.Random(1)
    a, b = ([edited(text, generator) for text in sentences] for _ in range(2))
    return references + sentences, first + a, last + b


class Checker:
    def __init__(self, locute: Path, folder: Path) -> None:
        self.locute, self.folder, self.failed = locute, folder, False

    def score(
        self, metric: str, files: list[Texts], systems: list[Texts], option: str
    ) -> str:
        command = [str(self.locute), "score", "--metric", metric, option]
        for number, texts in enumerate(files + systems):
            path = self.folder / str(number)
            path.write_text("".join(f"{text}\n" for text in texts))
            command.append(f"--reference={path}" if number < len(files) else str(path))
        return subprocess.check_output(command, text=True)

    def expect(
        self, name: str, ours: float, theirs: float, tolerance: float = 1e-9
    ) -> None:
        agrees = abs(ours - theirs) <= tolerance
        self.failed |= not agrees
        print(
            f"{name:36} {ours:12.8f} {theirs:12.8f} {'ok' if agrees else 'DIFFERENT'}"
        )

    def corpus_scores(self, files: list[Texts], system: Texts) -> None:
        for metric, oracle in ORACLES.items():
            started = time.perf_counter()
            ours = json.loads(self.score(metric, files, [system], "--format=json"))[
                "score"
            ]
            between = time.perf_counter()
            theirs = oracle(system, files)
            ratio = (time.perf_counter() - between) / (between - started)
            self.expect(
                f"{metric}, {len(files)} ref., {ratio:.0f}x as fast", ours, theirs
            )

    def sentence_scores(self, references: Texts, system: Texts) -> None:
        oracles: dict[str, Callable[[str, str], float]] = {
            "bleu": lambda h, r: sacrebleu.sentence_bleu(h, [r]).score,
            "chrf": lambda h, r: sacrebleu.sentence_chrf(h, [r]).score,
            "gtm": lambda h, r: gtm([tokens(r)], tokens(h)),
        }
        for metric, oracle in oracles.items():
            ours = map(
                float, self.score(metric, [references], [system], "--sentences").split()
            )
            pairs = zip(ours, map(oracle, system, references), strict=True)
            worst = max(pairs, key=lambda pair: abs(pair[0] - pair[1]))
            self.expect(f"{metric}, the worst sentence", *worst, tolerance=1e-6)

    def tests(self, references: Texts, a: Texts, b: Texts) -> None:
        ours = json.loads(
            self.score("word-accuracy", [references], [a, b], "--format=json")
        )
        differences = [
            word_accuracy([tokens(r)], tokens(x))
            - word_accuracy([tokens(r)], tokens(y))
            for r, x, y in zip(references, a, b, strict=True)
        ]
        won, lost = sum(d > 0 for d in differences), sum(d < 0 for d in differences)
        self.expect(
            f"sign test of {len(a)}",
            ours["sign_test"],
            stats.binomtest(won, won + lost).pvalue,
        )
        self.expect(
            f"Wilcoxon of {len(a)}",
            ours["wilcoxon"],
            stats.wilcoxon(differences).pvalue,
        )

    def bootstrap(self, references: Texts, a: Texts, b: Texts) -> None:
        """The two draw different samples, so they agree only within the sampling error."""
        ours = json.loads(self.score("bleu", [references], [a, b], "--format=json"))[
            "bootstrap"
        ]
        metrics = {"BLEU": sacrebleu.BLEU(force=True)}
        test = PairedTest(
            [("a", a), ("b", b)], metrics, [references], "bs", n_samples=5000
        )
        theirs = test()[1]["BLEU"][1]
        assert not isinstance(theirs, str) and theirs.p_value and theirs.ci
        self.expect("bootstrap p", ours["p_value"], theirs.p_value, tolerance=0.04)
        low, high = ours["intervals"][1]
        self.expect(
            "bootstrap interval", (high - low) / 2, theirs.ci, tolerance=theirs.ci / 10
        )

    def spearman(self) -> None:
        """Two made-up judges rank six systems on one question."""
        names = list("abcdef")
        for name in names:
            (self.folder / name).write_text(name)
        judge = [str(self.locute.resolve()), "judge"]
        subprocess.run(
            [*judge, "form", *names, "-o", "f.html"], cwd=self.folder, check=True
        )
        study = json.loads((self.folder / "f.key.json").read_text())["id"]
        judges = {"x": [1, 2, 2, 4, 6, 5], "y": [2, 1, 5, 3, 3, 3]}
        for name, ranks in judges.items():
            answers = {"version": 1, "study": study, "judge": name, "ranks": [ranks]}
            (self.folder / name).write_text(json.dumps(answers))
        report = [*judge, "report", "f.key.json", *judges, "--format=json"]
        ours = json.loads(subprocess.check_output(report, cwd=self.folder))["agreement"]
        self.expect("Spearman", ours, stats.spearmanr(*judges.values()).statistic)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locute", type=Path, default=Path("target/release/locute"))
    parser.add_argument("--sentences", type=int, default=2000, help="how many to edit")
    options = parser.parse_args()
    references, a, b = test_set(options.sentences)
    with tempfile.TemporaryDirectory() as folder:
        checker = Checker(options.locute, Path(folder))
        checker.corpus_scores([references], a)
        checker.corpus_scores(
            [references[50:250], [text or "?" for text in b[50:250]]], a[50:250]
        )
        checker.sentence_scores(references, a)
        for count in (10, 40, len(a)):
            checker.tests(references[-count:], a[-count:], b[-count:])
        checker.bootstrap(references, a, b)
        checker.spearman()
    sys.exit(checker.failed)


if __name__ == "__main__":
    main()
