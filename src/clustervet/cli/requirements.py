"""Thresholds for a pipeline's checks: `--require "silhouette>=0.5"`."""

import difflib
import math
import operator
import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from clustervet.errors import InputError

_COMPARISONS = {">=": operator.ge, "<=": operator.le, "==": operator.eq, ">": operator.gt, "<": operator.lt}
_FORM = re.compile(r"\s*(\w+)\s*(>=|<=|==|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*")


class Requirement(NamedTuple):
    name: str
    comparison: str
    threshold: float

    @classmethod
    def parse(cls, text: str, names: Collection[str]) -> "Requirement":
        """From text that bounds one of `names`."""
        parts = _FORM.fullmatch(text)
        if not parts:
            raise InputError(
                f'--require takes a name, a comparison and a number, in quotes: "silhouette>=0.5"; got {text!r}'
            )
        if parts[1] not in names:
            close = difflib.get_close_matches(parts[1], names, 1)
            hint = f"did you mean {close[0]}?" if close else f"it knows {', '.join(names)}"
            raise InputError(f"--require: this command has no figure named {parts[1]}; {hint}")
        return cls(parts[1], parts[2], float(parts[3]))

    def check(
        self, values: Mapping[str, float], intervals: Mapping[str, tuple[float, float]]
    ) -> dict[str, Any]:
        """An undefined value fails, and an estimate passes only if its whole interval does."""
        value = values.get(self.name, math.nan)
        interval = intervals.get(self.name)
        met = all(_COMPARISONS[self.comparison](end, self.threshold) for end in interval or [value])
        text = f"{self.name}{self.comparison}{self.threshold:g}"
        return {"requirement": text, "value": value, "interval": interval, "met": met}
