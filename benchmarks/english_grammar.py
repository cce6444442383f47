"""Check the built-in English grammar with ACE, and compare it with the ERG."""

import argparse
import gzip
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GRAMMAR = Path(__file__).resolve().parents[1] / "crates" / "locute" / "english"
CORPUS = GRAMMAR / "corpus"
ERG_SAMPLE_STEP = 5


def run_ace(ace: Path, image: Path, options: list[str], inputs: list[str]) -> str:
    """Return ACE's output. Its status only says whether any input succeeded."""
    return subprocess.run(
        [ace, "-g", image, *options],
        input="".join(f"{line}\n" for line in inputs),
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        check=False,
    ).stdout


def compile_grammar(ace: Path, folder: Path) -> Path:
    """Compile a copy without generic entries, which ACE would try on every token."""
    copy = shutil.copytree(GRAMMAR, folder / "english")
    (copy / "lexicon" / "generic.tdl").write_text("")
    config = copy / "config.tdl"
    config.write_text(re.sub(r"(?m)^generic-les[^.]*\.", "", config.read_text()))
    image = folder / "english.dat"
    subprocess.run([ace, "-g", config, "-G", image], capture_output=True, check=True)
    return image


def parse(ace: Path, image: Path, sentences: list[str]) -> list[list[str]]:
    """Return each sentence's readings, as lines of the form `MRS ; derivation`."""
    output = run_ace(ace, image, ["--rooted-derivations"], sentences)
    blocks = re.split(r"(?m)^(?:SENT|SKIP): .*$", output)[1:]
    if len(blocks) != len(sentences):
        sys.exit(f"ACE answered {len(blocks)} of {len(sentences)} sentences")
    return [[line for line in block.splitlines() if line] for block in blocks]


def generate(
    ace: Path, image: Path, options: list[str], meanings: list[str]
) -> list[set[str]]:
    """Return each meaning's realizations."""
    results: list[set[str]] = [set()]
    for line in run_ace(ace, image, ["-e", *options], meanings).splitlines():
        if line:
            results[-1].add(line)
        else:
            results.append(set())
    if len(results) - 1 != len(meanings):
        sys.exit(f"ACE answered {len(results) - 1} of {len(meanings)} meanings")
    return results[:-1]


def last_column(relation: str) -> list[str]:
    with gzip.open(CORPUS / "profile" / f"{relation}.gz", "rt") as rows:
        return [row.rstrip("\n").rsplit("@", 1)[1] for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ace", type=Path, help="the ACE executable")
    parser.add_argument("--erg", type=Path, help="ACE's image of ERG 2025")
    args = parser.parse_args()

    good = (CORPUS / "sentences.txt").read_text().splitlines()
    bad = (CORPUS / "ungrammatical.txt").read_text().splitlines()
    meanings = last_column("result")
    if last_column("item") != good:
        sys.exit("the profile is out of date: run english_profile.py")

    with tempfile.TemporaryDirectory() as folder:
        image = compile_grammar(args.ace, Path(folder))
        readings = dict(zip(good + bad, parse(args.ace, image, good + bad)))
        roots = ["-r", "root_sentence root_fragment"]
        realizations = generate(args.ace, image, roots, meanings)

    faults = {
        "sentences that do not parse": [s for s in good if not readings[s]],
        "sentences not generated back": [
            s for s, found in zip(good, realizations) if s not in found
        ],
        "ungrammatical strings that parse": [s for s in bad if readings[s]],
    }
    print(f"{len(good)} sentences, {len(bad)} ungrammatical strings")
    for fault, strings in faults.items():
        print(f"{fault}: {len(strings)}", *strings, sep="\n  ")
    print(f"realizations: {sum(map(len, realizations))}")
    print(f"meanings with a choice: {sum(len(found) > 1 for found in realizations)}")

    if args.erg:
        sample = meanings[ERG_SAMPLE_STEP - 1 :: ERG_SAMPLE_STEP]
        options = ["-1", "--timeout", "3", "-r", "root_gen root_frag"]
        realized = sum(map(bool, generate(args.ace, args.erg, options, sample)))
        print(f"meanings that the ERG generates from: {realized} of {len(sample)}")
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main()
