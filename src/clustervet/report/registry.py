"""One declaration for each finding: when it applies, at which level, and in what words."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

Level = Literal["warning", "note"]


class Wording(NamedTuple):
    title: str
    evidence: str
    advice: str
    clusters: tuple[Any, ...] = ()


type Wordings = Iterator[Wording]
type Condition[E] = Callable[[E, bool | None], object]
"""Of the evidence, and of whether the data hold groups, which is None where that is not known."""
type Worder[E] = Callable[[E], Wordings]


class Registry[E]:
    """The findings of one kind of report, by code. Within a level, they show in the order of their declarations."""

    def __init__(self) -> None:
        self.conditions: dict[Level, dict[str, Condition[E]]] = {"warning": {}, "note": {}}
        self.worders: dict[str, Worder[E]] = {}

    def add(
        self, *, warning: Condition[E] | None = None, note: Condition[E] | None = None
    ) -> Callable[[Worder[E]], Worder[E]]:
        """Declare the finding whose code is the function's name. Where both conditions hold, it is a warning."""

        def register(worder: Worder[E]) -> Worder[E]:
            self.worders[worder.__name__] = worder
            if warning:
                self.conditions["warning"][worder.__name__] = warning
            if note:
                self.conditions["note"][worder.__name__] = note
            return worder

        return register

    def levels(self, e: E, has_groups: bool | None) -> dict[str, Level]:
        """The findings that apply, warnings first. Nothing is worded for this, so no wording decides."""
        found: dict[str, Level] = {}
        for level, conditions in self.conditions.items():
            for code, applies in conditions.items():
                if code not in found and applies(e, has_groups):
                    found[code] = level
        return found
