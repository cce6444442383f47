"""The tests drive the installed package, and the commands that come with it."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ENGLISH = ROOT / "crates/locute/english"
TRANSLATION = ROOT / "examples/translation"
DOG = """[ TOP: h0 INDEX: e2 [ e SF: prop TENSE: pres PROG: - PERF: - ]
  RELS: < [ _the_q LBL: h4 ARG0: x3 [ x PERS: 3 NUM: sg ] RSTR: h5 BODY: h6 ]
          [ _dog_n_1 LBL: h7 ARG0: x3 ] [ _bark_v_1 LBL: h1 ARG0: e2 ARG1: x3 ] >
  HCONS: < h0 qeq h1 h5 qeq h7 > ]"""
TREE = (
    "1\t_\tbark\tVERB\t_\tTense=Pres\t0\troot\t_\t_\n"
    "2\t_\tdog\tNOUN\t_\tNumber=Plur\t1\tnsubj\t_\t_\n"
)


def named(name: str) -> str:
    """The meaning of "NAME barks."."""
    constant = name.replace("\\", "\\\\").replace('"', '\\"')
    return DOG.replace("_the_q", "proper_q").replace(
        "_dog_n_1 LBL: h7", f'named LBL: h7 CARG: "{constant}"'
    )


def with_adjectives(*words: str) -> str:
    """The meaning of "The WORDS dog barks."."""
    relations = (
        f"[ _{word}_a_1 LBL: h7 ARG0: e{n} ARG1: x3 ]"
        for n, word in enumerate(words, 10)
    )
    return DOG.replace("[ _dog_n_1", " ".join(relations) + " [ _dog_n_1")


def run(*command: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", check=False
    )


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOCUTE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def meanings() -> list[str]:
    """The gold meanings of the built-in grammar's corpus."""
    converted = run(
        "locute", "convert", "--to", "simplemrs", ENGLISH / "corpus/profile"
    )
    return converted.stdout.splitlines()


@pytest.fixture(scope="session")
def server() -> Iterator[str]:
    """The host and port of a `locute serve`."""
    command = ["locute", "serve", "--port", "0", "--timeout", "2", "-j", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        yield process.stderr.readline().split("/")[2]
        process.terminate()
