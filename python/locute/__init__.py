"""Locute finds the sentences that express a meaning, and picks the one a person would write.

>>> import locute
>>> english = locute.Locute()
>>> meaning = english.parse("The dog barks.").best.mrs
>>> english.generate(meaning).best.surface
'The dog barks.'
"""

from locute._answers import Answer, Result
from locute._commands import train
from locute._engine import Locute, Meaning, score
from locute._native import VERSION as __version__
from locute.errors import (
    GrammarError,
    InvalidInputError,
    LocuteError,
    ModelError,
    NoResultError,
    TrainingError,
    UsageError,
)

__all__ = [
    "Answer",
    "GrammarError",
    "InvalidInputError",
    "Locute",
    "LocuteError",
    "Meaning",
    "ModelError",
    "NoResultError",
    "Result",
    "TrainingError",
    "UsageError",
    "__version__",
    "score",
    "train",
]
