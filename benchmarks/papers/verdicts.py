"""From measurements to verdicts."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from scipy import stats


class Claim(NamedTuple):
    """One line of the page's summary."""

    statement: str
    verdict: str
    evidence: str


class Section(NamedTuple):
    """What an experiment adds to the page: text for the template's fields, and verdicts."""

    fields: dict[str, str]
    claims: list[Claim]


class Lead(NamedTuple):
    """How far one method is ahead of another on the same photographs, with a 95% t interval."""

    mean: float
    margin: float
    wins: int
    losses: int

    @classmethod
    def of(cls, gains: np.ndarray, tie: float = 0) -> "Lead":
        """Each photograph's gain is positive if the method is better. A gain within ±`tie` is a draw."""
        count = len(gains)
        margin = stats.t.ppf(0.975, count - 1) * gains.std(ddof=1) / count**0.5 if count > 1 else np.inf
        return cls(float(gains.mean()), float(margin), int((gains > tie).sum()), int((gains < -tie).sum()))

    @property
    def verdict(self) -> str:
        """The verdict on the claim that the method is better."""
        if abs(self.mean) <= self.margin:
            return "Not shown"
        return "Holds" if self.mean > 0 else "Does not hold"

    def describe(self, digits: int, unit: str = "") -> str:
        interval = f"{self.mean:+.{digits}f} ± {self.margin:.{digits}f}{unit}"
        return f"{interval}; better on {self.wins}, worse on {self.losses}"


def everywhere(cases: Mapping[str, bool]) -> str:
    """The verdict on a claim that something is true in every one of these cases."""
    if all(cases.values()):
        return "Holds"
    return "Holds in part" if 2 * sum(cases.values()) > len(cases) else "Does not hold"


def overall(leads: Iterable[Lead]) -> str:
    """One verdict from several scores. Those that are not "Not shown" decide it, if they all agree."""
    clear = {lead.verdict for lead in leads} - {"Not shown"}
    return clear.pop() if len(clear) == 1 else "Not shown"


def exceptions(cases: Mapping[str, bool]) -> str:
    """How many of the cases are true, naming those that are not when there are few."""
    failed = [name for name, held in cases.items() if not held]
    named = f" (not {', '.join(failed)})" if 0 < len(failed) <= min(5, len(cases) - 1) else ""
    return f"{len(cases) - len(failed)} of {len(cases)}{named}"
