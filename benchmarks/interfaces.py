"""Measures the Python package and the server, on the gold meanings of a profile.

overhead  a batch through the command line, Python and HTTP, on one thread; and one small call
load      64 clients at once, some of which are slow or send broken or costly inputs

It needs the package, and psutil.
"""

import argparse
import json
import os
import socket
import statistics
import subprocess
import time
import timeit
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from typing import Any

import psutil

import locute

ROOT = Path(__file__).parents[1]
LOCUTE = os.environ.get("LOCUTE", str(ROOT / "target/release/locute"))
RAIN = "[ TOP: h0 INDEX: e2 RELS: < [ _rain_v_1 LBL: h1 ARG0: e2 ] > HCONS: < h0 qeq h1 > ]"
# Twelve adjectives have more orders than any time limit allows.
COSTLY = f"""[ TOP: h0 INDEX: e2 RELS: < [ _the_q LBL: h4 ARG0: x3 RSTR: h5 BODY: h6 ]
  {" ".join(f"[ _big{'g' * n}_a_1 LBL: h7 ARG0: e{n + 10} ARG1: x3 ]" for n in range(12))}
  [ _dog_n_1 LBL: h7 ARG0: x3 ] [ _bark_v_1 LBL: h1 ARG0: e2 ARG1: x3 ] >
  HCONS: < h0 qeq h1 h5 qeq h7 > ]"""
PAUSE = 0.2
WINDOW = 10


def grammar_options(args: argparse.Namespace) -> list[str]:
    return ["-g", args.grammar] if args.grammar else []


@contextmanager
def server(*options: str) -> Iterator[tuple[int, psutil.Process]]:
    """The port and the process of a `locute serve` on loopback."""
    command = [LOCUTE, "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        address = next(line for line in process.stderr if line.startswith("serving"))
        try:
            yield int(address.rsplit(":")[-1].strip("/\n")), psutil.Process(process.pid)
        finally:
            process.terminate()


def connect(port: int) -> closing[HTTPConnection]:
    return closing(HTTPConnection("127.0.0.1", port))


def post(connection: HTTPConnection, inputs: list[str], **options: object) -> Any:
    body = json.dumps({"inputs": inputs, "options": options}).encode()
    headers = {"Content-Type": "application/json"}
    connection.request("POST", "/api/generate", body, headers)
    return json.load(connection.getresponse())["answers"]


def overhead(args: argparse.Namespace, meanings: list[str]) -> None:
    batch, options = meanings * args.copies, [*grammar_options(args), "-j1"]

    def command(inputs: list[str]) -> object:
        words = [LOCUTE, "generate", "--format=json", *options]
        text = "\n".join(inputs).encode()
        return subprocess.run(words, input=text, capture_output=True, check=False)

    def python(inputs: list[str]) -> object:
        return locute.Locute(args.grammar, threads=1).generate_many(inputs)

    def http(inputs: list[str]) -> object:
        with server(*options) as (port, _), connect(port) as connection:
            return post(connection, inputs)

    def seconds(call: Callable[[list[str]], object], inputs: list[str]) -> float:
        return timeit.timeit(lambda: call(inputs), number=1)

    ways = (command, python, http)
    rounds = [[seconds(way, batch) for way in ways] for _ in range(args.rounds)]
    best = list(map(min, zip(*rounds)))
    print(f"{len(batch)} meanings, start-up included")
    for way, own in zip(ways, best):
        print(f"  {way.__name__}: {own:.3f} s ({own / best[0] - 1:+.1%})")

    print("one small call")
    with server(*options) as (port, _), connect(port) as connection:
        calls = {
            "a new process": command,
            "python": locute.Locute(args.grammar, threads=1).generate_many,
            "http": lambda inputs: post(connection, inputs),
        }
        for name, call in calls.items():
            median = statistics.median(seconds(call, [RAIN]) for _ in range(50))
            print(f"  {name}: {1000 * median:.2f} ms")


class Crowd:
    """Clients that each repeat one kind of request until the time is up."""

    def __init__(self, port: int, meanings: list[str], seconds: int) -> None:
        self.port, self.meanings = port, cycle(meanings)
        self.end = time.monotonic() + seconds
        self.waits: list[float] = []
        self.outcomes: Counter[str] = Counter()

    def repeat(self, kind: Callable[[HTTPConnection], str]) -> None:
        with connect(self.port) as connection:
            while time.monotonic() < self.end:
                self.outcomes[f"{kind.__name__}: {kind(connection)}"] += 1
                time.sleep(PAUSE)

    def ordinary(self, connection: HTTPConnection) -> str:
        start = time.monotonic()
        [answer] = post(connection, [next(self.meanings)])
        self.waits.append(time.monotonic() - start)
        return str(answer["status"])

    def costly(self, connection: HTTPConnection) -> str:
        return str(post(connection, [COSTLY], all=True, n=20_000)[0]["status"])

    def broken(self, connection: HTTPConnection) -> str:
        return str(post(connection, [RAIN[:40]])[0]["status"])

    def garbled(self, _: HTTPConnection) -> str:
        with socket.create_connection(("127.0.0.1", self.port)) as stream:
            stream.sendall(b"\0 no request\r\n\r\n")
            return stream.recv(12).decode()

    def trickling(self, _: HTTPConnection) -> str:
        with socket.create_connection(("127.0.0.1", self.port)) as stream:
            stream.sendall(b"GET /")
            with suppress(ConnectionError):
                while time.monotonic() < self.end:
                    stream.sendall(b"a")
                    time.sleep(PAUSE)
                return "still waiting"
        return "cut off"


def load(args: argparse.Namespace, meanings: list[str]) -> None:
    with server(*grammar_options(args)) as (port, process):
        crowd = Crowd(port, meanings, args.seconds)
        awkward = [crowd.costly, crowd.broken, crowd.garbled, crowd.trickling]
        kinds = 48 * [crowd.ordinary] + 4 * awkward
        with ThreadPoolExecutor(len(kinds)) as pool:
            clients = pool.map(crowd.repeat, kinds)
            print("second  answers  median ms  99% ms  peak MB")
            for second in range(WINDOW, args.seconds + 1, WINDOW):
                peak = 0
                for _ in range(4 * WINDOW):
                    time.sleep(0.25)
                    peak = max(peak, process.memory_info().rss >> 20)
                waits, crowd.waits = crowd.waits, []
                cuts = [1000 * cut for cut in statistics.quantiles(waits, n=100)]
                print(f"{second:6} {len(waits):8} {cuts[49]:10.1f}", end="")
                print(f" {cuts[98]:7.1f} {peak:8}")
            list(clients)
    for outcome, count in sorted(crowd.outcomes.items()):
        print(f"{count:6} {outcome}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=["overhead", "load"])
    parser.add_argument("--grammar", help="an image [default: the built-in grammar]")
    parser.add_argument(
        "--profile", default=ROOT / "crates/locute/english/corpus/profile"
    )
    parser.add_argument(
        "--copies", type=int, default=1, help="of the profile in a batch"
    )
    parser.add_argument("--rounds", type=int, default=3, help="the best one counts")
    parser.add_argument("--seconds", type=int, default=60, help="of load")
    args = parser.parse_args()
    convert = [LOCUTE, "convert", "--to", "simplemrs", args.profile]
    meanings = subprocess.check_output(convert, encoding="utf-8").splitlines()
    {"overhead": overhead, "load": load}[args.action](args, meanings)


if __name__ == "__main__":
    main()
