"""Compares transfer with ACE's, output by output, and times both.

    python benchmarks/transfer.py ACE CONFIG MRS_FILE

CONFIG is a transfer grammar, such as jaen/ace/config-core.tdl of delph-in/JaEn. MRS_FILE has an
MRS on each line.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from delphin.codecs import simplemrs

ROOT = Path(__file__).parent.parent
LOCUTE_ACE = Path(os.environ.get("LOCUTE", ROOT / "target/release/locute")).with_name(
    "locute-ace"
)
ENVIRONMENT = {**os.environ, "LC_ALL": "C.UTF-8", "LOCUTE_THREADS": "1"}


def transfer(
    program: Path, config: Path, inputs: Path
) -> tuple[list[list[str]], float]:
    """Each input's outputs, and the CPU seconds that all took."""
    with tempfile.TemporaryDirectory() as folder:
        image = Path(folder, "image")
        compile_: list[str | Path] = [program, "-g", config, "-G", image]
        subprocess.run(compile_, env=ENVIRONMENT, check=True, capture_output=True)
        start = sum(os.times()[2:4])
        run: list[str | Path] = [program, "-g", image, inputs]
        text = subprocess.run(
            run, env=ENVIRONMENT, check=True, capture_output=True
        ).stdout
        seconds = sum(os.times()[2:4]) - start
    outputs: list[list[str]] = [[]]
    for line in text.decode().splitlines():
        if line:
            outputs[-1].append(line)
        else:
            outputs.append([])
    return outputs[:-1], seconds


def fingerprint(line: str) -> object:
    """What isomorphic MRSs share: each relation, with its variables coloured by their uses."""
    mrs = simplemrs.decode(line)
    parts = [
        (f"{ep.predicate} {ep.carg}", {**ep.args, "LBL": ep.label}) for ep in mrs.rels
    ]
    parts += [(hcons.relation, {"HI": hcons.hi, "LO": hcons.lo}) for hcons in mrs.hcons]
    parts.append(("hook", {"TOP": mrs.top, "INDEX": mrs.index}))
    colours = {
        name: hash((name.rstrip("0123456789"), frozenset(properties.items())))
        for name, properties in mrs.variables.items()
    }
    for _ in range(3):
        uses: dict[str, list[int]] = {name: [] for name in colours}
        marks = []
        for label, roles in parts:
            mark = hash(
                (label, frozenset((r, colours.get(v)) for r, v in roles.items()))
            )
            marks.append(mark)
            for role, name in roles.items():
                uses.get(name, []).append(hash((mark, role)))
        colours = {name: hash((colours[name], *sorted(uses[name]))) for name in colours}
    return tuple(sorted(marks))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("ace", "config", "inputs"):
        parser.add_argument(name, type=Path)
    parser.add_argument(
        "--show", type=int, default=0, help="print this many differences"
    )
    arguments = parser.parse_args()
    theirs, their_time = transfer(arguments.ace, arguments.config, arguments.inputs)
    ours, our_time = transfer(LOCUTE_ACE, arguments.config, arguments.inputs)
    different = 0
    for number, outputs in enumerate(zip(theirs, ours, strict=True), 1):
        ace, locute = ({fingerprint(line): line for line in lines} for lines in outputs)
        if ace.keys() != locute.keys():
            different += 1
            if different <= arguments.show:
                print(f"input {number}: ACE has {len(ace)}, Locute {len(locute)}")
                for name, own, other in (("ACE", ace, locute), ("Locute", locute, ace)):
                    print(
                        f"  {name}:", next((own[k] for k in own if k not in other), "")
                    )
    print(f"the same outputs for {len(ours) - different} of {len(ours)} inputs")
    print(f"ACE: {sum(map(len, theirs))} outputs in {their_time:.2f} s")
    print(f"Locute: {sum(map(len, ours))} outputs in {our_time:.2f} s")


if __name__ == "__main__":
    main()
