"""What a gallery answers. The attributes are named as the keys of the command's JSON."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple


class Candidate(NamedTuple):
    """An enrolled speaker's score: a natural-log likelihood ratio, unless it is closed-set."""

    speaker: str
    score: float


@dataclass(frozen=True)
class Identification:
    """Who is speaking. `speaker` is None for a stranger, and if there is no speech."""

    decision: Literal["known", "unknown", "no-speech", "closed-set"]
    speaker: str | None
    threshold: float | None
    speech_seconds: float
    warnings: tuple[str, ...]
    _names: tuple[str, ...] = field(repr=False)
    _scores: tuple[float, ...] = field(repr=False)

    @cached_property
    def ranking(self) -> tuple[Candidate, ...]:
        """Every enrolled speaker, best first; nobody if there is no speech."""
        return tuple(map(Candidate, self._names, self._scores))


@dataclass(frozen=True)
class Verification:
    """The answer to a claim. It is true if it is `accepted`, which it never is without speech."""

    accepted: bool
    score: float | None
    threshold: float
    speech_seconds: float
    warnings: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.accepted


@dataclass(frozen=True)
class Speaker:
    """Somebody who is enrolled. If they have not `enough` speech, enrol more."""

    speaker: str
    speech_seconds: float
    enough: bool
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Turn:
    """Seconds in which one voice speaks. Voices count from 1; `speaker` is None for a stranger."""

    start: float
    end: float
    speaker: str | None
    voice: int
    score: float | None


@dataclass(frozen=True)
class Timeline:
    """Who speaks when: the turns in order of time, and how many voices and seconds there are."""

    turns: tuple[Turn, ...]
    voices: int
    seconds: float
    warnings: tuple[str, ...]
