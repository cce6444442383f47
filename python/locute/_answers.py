"""What comes back for one input."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from locute import _native
from locute.errors import InvalidInputError, NoResultError


@dataclass(frozen=True, slots=True)
class Result:
    """A sentence, a reading or an output of transfer. A text that it lacks is empty."""

    score: float = 0.0
    surface: str = ""
    mrs: str = field(default="", repr=False)
    derivation: str = field(default="", repr=False)
    extras: dict[str, Any] = field(default_factory=dict, repr=False, hash=False)
    """The result's other JSON fields, such as `rules`, or those that `details=True` adds."""

    def __str__(self) -> str:
        return self.surface or self.mrs

    def _repr_svg_(self) -> str | None:
        drawing: str | None = self.extras.get("drawing")
        return (
            drawing
            or _native.draw_derivation(self.derivation)
            or _native.draw_meaning(self.mrs)
        )


@dataclass(frozen=True, slots=True)
class Answer:
    """The results for one input, best first. It is true if it has any."""

    status: Literal["ok", "partial", "failed", "invalid"]
    results: tuple[Result, ...]
    messages: tuple[str, ...]
    extras: dict[str, Any] = field(default_factory=dict, repr=False, hash=False)

    @property
    def best(self) -> Result:
        """The first result. If there is none, a `NoResultError` says why."""
        if self.results:
            return self.results[0]
        error = InvalidInputError if self.status == "invalid" else NoResultError
        raise error("; ".join(self.messages))

    def __bool__(self) -> bool:
        return bool(self.results)

    def _repr_svg_(self) -> str | None:
        return self.results[0]._repr_svg_() if self.results else None


def read_answer(line: str) -> Answer:
    """Builds an answer from the service's JSON."""
    fields = json.loads(line)
    del fields["id"]
    results = tuple(
        Result(
            own.pop("score", 0.0),
            own.pop("surface", ""),
            own.pop("mrs", ""),
            own.pop("derivation", ""),
            own,
        )
        for own in fields.pop("results")
    )
    return Answer(fields.pop("status"), results, tuple(fields.pop("messages")), fields)
