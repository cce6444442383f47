"""Generates from a file with an MRS on each line, on a Dask cluster.

    python examples/dask_generate.py meanings.mrs [SCHEDULER_ADDRESS] > sentences.txt

Each worker needs the package, and the grammar and model at the same paths.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from distributed import Client

import locute

CHUNK = 50


def generate(
    client: Client, engine: locute.Locute, meanings: list[str]
) -> Iterator[locute.Answer]:
    """The answers, in order. Dask runs a chunk again if its worker dies."""
    chunks = [
        meanings[start : start + CHUNK] for start in range(0, len(meanings), CHUNK)
    ]
    for future in [client.submit(engine.generate_many, chunk) for chunk in chunks]:
        yield from future.result()


if __name__ == "__main__":
    lines = Path(sys.argv[1]).read_text("utf-8").splitlines()
    with Client(*sys.argv[2:]) as cluster:  # type: ignore[no-untyped-call]
        for answer in generate(cluster, locute.Locute(), lines):
            print(answer.best.surface if answer else "")
