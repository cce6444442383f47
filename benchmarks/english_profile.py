"""Rebuild the built-in grammar's gold profile: parse with ACE, keep one reading."""

import argparse
import gzip
import re
import sys
import tempfile
from pathlib import Path

from english_grammar import CORPUS, compile_grammar, parse

# The reading whose rules and entries cost least is kept.
COSTS = {
    "root_noun_phrase": 9.0,
    "noun_noun": 3.0,
    "unmarked_relative": 2.0,
    "active_participial": 2.0,
    "passive_participial": 2.0,
    "noun_preposition": 1.5,
    "verb_adjunct": 1.0,
    "verb_not": 1.0,
    "verb_nt": 1.0,
    "tensed_not": 1.0,
    "that_pron": 1.0,
    "if_sub": 1.0,
    "could_past_modal": 0.5,
    "there_adv": 0.5,
    "bare_mass": 0.3,
    "head_nominal_gap": 0.2,
    "scopal_adverb_predicate": 0.1,
    "person_n": 0.1,
    "present_verb": 0.05,
    "plural_noun": 0.02,
    "head_agent": -1.0,
    "like_vg": -1.0,
    "love_vg": -1.0,
}
ATTACHMENTS = {"verb_adjunct", "noun_preposition", "clause_subordinate"}

# A prepositional phrase goes with the verb, except in these.
NOUN_ATTACHMENTS = (
    "doctor from Boston",
    "engineer from Japan",
    "letter from his lawyer",
    "school in their village",
    "story about a fox",
)

RELATIONS = """\
item:
  i-id :integer :key
  i-wf :integer
  i-input :string

parse:
  parse-id :integer :key
  i-id :integer :key
  readings :integer

result:
  parse-id :integer :key
  result-id :integer
  derivation :string
  mrs :string

preference:
  parse-id :integer :key
  t-version :integer
  result-id :integer
"""


def cost(sentence: str, reading: str) -> float:
    costs = COSTS.copy()
    if any(words in sentence for words in NOUN_ATTACHMENTS):
        costs["noun_preposition"] = 0.5
    total = 0.0
    for name, start, end in re.findall(
        r"\((?:\d+ )?(\w+) (?:\S+ (\d+) (\d+))?", reading
    ):
        total += costs.get(name, 0.0)
        if name in ATTACHMENTS:
            total += 0.01 * (int(end) - int(start))  # prefers the lower attachment
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ace", type=Path, help="the ACE executable")
    ace = parser.parse_args().ace

    sentences = (CORPUS / "sentences.txt").read_text().splitlines()
    with tempfile.TemporaryDirectory() as folder:
        parses = parse(ace, compile_grammar(ace, Path(folder)), sentences)

    tables = {"item": "", "parse": "", "result": "", "preference": ""}
    for number, (sentence, readings) in enumerate(zip(sentences, parses), start=1):
        if not readings:
            sys.exit(f"sentences.txt:{number}: no parse for {sentence}")
        _, best = min((cost(sentence, reading), reading) for reading in readings)
        mrs, derivation = " ".join(best.replace("<-1:-1>", "").split()).split(" ; ")
        tables["item"] += f"{number}@1@{sentence}\n"
        tables["parse"] += f"{number}@{number}@{len(readings)}\n"
        tables["result"] += f"{number}@0@{derivation}@{mrs}\n"
        tables["preference"] += f"{number}@1@0\n"

    profile = CORPUS / "profile"
    profile.mkdir(exist_ok=True)
    (profile / "relations").write_text(RELATIONS)
    for name, rows in tables.items():
        (profile / f"{name}.gz").write_bytes(gzip.compress(rows.encode(), mtime=0))


if __name__ == "__main__":
    main()
