"""Grammars and models, ready for use."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypedDict

from locute import _native
from locute._answers import Answer, Result, read_answer
from locute._commands import StrPath

if TYPE_CHECKING:
    from typing_extensions import Unpack

_CODECS = {"MRS": "simplemrs", "DMRS": "simpledmrs", "EDS": "eds"}


class _Structure(Protocol):
    """PyDelphin's MRS, DMRS or EDS."""

    @property
    def predications(self) -> Any: ...


Meaning = str | Result | _Structure
"""A meaning in any notation, a result that has one, or PyDelphin's MRS, DMRS or EDS."""


class Options(TypedDict, total=False):
    """The commands' options; docs/server.md describes each."""

    n: int
    all: bool
    exact: bool
    strict: bool
    roots: Sequence[str]
    timeout: float
    max_memory: int
    keep_icons: bool
    no_guess: bool
    no_defaults: bool
    ban: Sequence[str]
    require: Sequence[str]
    tokens: bool
    varied: bool
    allow_same: bool
    details: bool
    prefer: str


def _text(meaning: Meaning) -> str:
    if isinstance(meaning, str):
        return meaning
    if isinstance(meaning, Result):
        return meaning.mrs
    for kind in type(meaning).__mro__:
        if kind.__module__.startswith("delphin.") and kind.__name__ in _CODECS:
            codec = __import__(
                f"delphin.codecs.{_CODECS[kind.__name__]}", fromlist=["encode"]
            )
            return str(codec.encode(meaning))
    raise TypeError(
        f"expected text, or an MRS, DMRS or EDS; found {type(meaning).__name__}"
    )


def _listed(inputs: Iterable[Any]) -> list[Any]:
    if isinstance(inputs, str):
        raise TypeError("expected several inputs, found one string")
    return list(inputs)


@functools.lru_cache(maxsize=8)
def _shared_service(
    resources: str, threads: int, _key: bytes, _process: int
) -> _native.Service:
    """The one service of all copies of an object in a process, so that they start warm."""
    return _native.Service(resources, threads)


class Locute:
    """Grammars and models, and the threads that use them.

    What is left out is the built-in English one. The arguments are the options of `locute serve`.
    Any thread may call an object. It pickles as its paths, and so suits Dask and multiprocessing.
    """

    def __init__(
        self,
        grammar: StrPath | None = None,
        *,
        model: StrPath | None = None,
        parse_model: StrPath | None = None,
        tree_model: StrPath | None = None,
        transfer: StrPath | None = None,
        triples: StrPath | None = None,
        target: StrPath | None = None,
        reranker: StrPath | None = None,
        threads: int | None = None,
    ) -> None:
        paths = {
            "grammar": grammar,
            "model": model,
            "parse_model": parse_model,
            "tree_model": tree_model,
            "transfer": transfer,
            "triples": triples,
            "target": target,
            "reranker": reranker,
        }
        named = {
            name: path if path in ("none", "english") else os.path.abspath(path)
            for name, path in paths.items()
            if path is not None
        }
        # A new object reads its files afresh, since they may have changed.
        self._settings = (json.dumps(named), threads or 0, os.urandom(8))
        self._process = os.getpid()
        self._service = _native.Service(*self._settings[:2])

    def __getstate__(self) -> tuple[str, int, bytes]:
        return self._settings

    def __setstate__(self, settings: tuple[str, int, bytes]) -> None:
        self._settings, self._process = settings, -1

    def _run(self, task: str, inputs: list[str], options: Options) -> list[Answer]:
        # Threads do not survive a fork.
        if self._process != os.getpid():
            self._service = _shared_service(*self._settings, os.getpid())
            self._process = os.getpid()
        return list(
            map(read_answer, self._service.run(task, json.dumps(options), inputs))
        )

    def generate(self, meaning: Meaning, **options: Unpack[Options]) -> Answer:
        """The best sentences for a meaning."""
        return self.generate_many([meaning], **options)[0]

    def generate_many(
        self, meanings: Iterable[Meaning], **options: Unpack[Options]
    ) -> list[Answer]:
        """As `generate`, on all threads."""
        return self._run("generate", list(map(_text, _listed(meanings))), options)

    def parse(self, sentence: str, **options: Unpack[Options]) -> Answer:
        """The best readings of a sentence."""
        return self.parse_many([sentence], **options)[0]

    def parse_many(
        self, sentences: Iterable[str], **options: Unpack[Options]
    ) -> list[Answer]:
        """As `parse`, on all threads."""
        return self._run("parse", _listed(sentences), options)

    def paraphrase(self, sentence: str, **options: Unpack[Options]) -> Answer:
        """Other ways to say a sentence; with a `transfer` and a `target`, its translations."""
        return self.paraphrase_many([sentence], **options)[0]

    def paraphrase_many(
        self, sentences: Iterable[str], **options: Unpack[Options]
    ) -> list[Answer]:
        """As `paraphrase`, on all threads."""
        return self._run("paraphrase", _listed(sentences), options)

    def realize(self, tree: str, **options: Unpack[Options]) -> Answer:
        """The best sentences for an unordered dependency tree in CoNLL-U."""
        # One tree is likely to be looked at, and only the service can draw it.
        return self.realize_many([tree], **Options(details=True) | options)[0]

    def realize_many(
        self, trees: Iterable[str], **options: Unpack[Options]
    ) -> list[Answer]:
        """As `realize`, on all threads."""
        return self._run("realize", _listed(trees), options)

    def transfer(self, meaning: Meaning, **options: Unpack[Options]) -> Answer:
        """The best outputs of the transfer grammar for a meaning."""
        return self.transfer_many([meaning], **options)[0]

    def transfer_many(
        self, meanings: Iterable[Meaning], **options: Unpack[Options]
    ) -> list[Answer]:
        """As `transfer`, on all threads."""
        return self._run("transfer", list(map(_text, _listed(meanings))), options)


def score(
    hypotheses: Iterable[str],
    references: Iterable[str | Sequence[str]],
    metric: str = "bleu",
) -> float:
    """A corpus figure, as `locute score` gives it. Each hypothesis has a reference, or several."""
    lists = [
        [own] if isinstance(own, str) else list(own) for own in _listed(references)
    ]
    return _native.score(metric, _listed(hypotheses), lists)
