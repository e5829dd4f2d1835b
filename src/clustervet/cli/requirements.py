"""Thresholds for a pipeline's checks: `--require "silhouette>=0.5"`, or `"status==supported"`."""

import difflib
import math
import operator
import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, get_args

from clustervet.errors import InputError

_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
    "!=": operator.ne,
}
_FORM = re.compile(r"\s*(\w+)\s*(>=|<=|==|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*")
_YES_OR_NO = ("holds", "significant", "stable")  # figures that may stand alone, for "==1"
_STATUS = re.compile(r"\s*status\b\s*([=!]=)?\s*(.*?)\s*")


class Requirement(NamedTuple):
    name: str
    comparison: str
    threshold: float | str

    @classmethod
    def parse(cls, text: str, names: Collection[str]) -> Requirement:
        """From text that bounds one of `names`."""
        if "status" in names and (status := _STATUS.fullmatch(text)):
            return cls._of_status(*status.groups())
        parts = _FORM.fullmatch(f"{text}==1" if text.strip() in _YES_OR_NO else text)
        if not parts:
            raise InputError(
                f'--require takes a name, a comparison and a number, in quotes: "silhouette>=0.5"; got {text!r}'
            )
        if parts[1] not in names:
            close = difflib.get_close_matches(parts[1], names, 1)
            hint = f"did you mean {close[0]}?" if close else f"it knows {', '.join(names)}"
            raise InputError(f"--require: this command has no figure named {parts[1]}; {hint}")
        return cls(parts[1], parts[2], float(parts[3]))

    @classmethod
    def _of_status(cls, comparison: str | None, status: str) -> Requirement:
        from clustervet.report.decision import Status

        if not comparison or status not in get_args(Status):
            raise InputError(f"--require: status takes == or !=, and one of {', '.join(get_args(Status))}")
        return cls("status", comparison, status)

    def check(
        self, values: Mapping[str, float | str], intervals: Mapping[str, tuple[float, float]]
    ) -> dict[str, Any]:
        """An undefined value fails, and an estimate passes only if its whole interval does."""
        value = values.get(self.name, math.nan)
        value = int(value) if isinstance(value, bool) else value
        interval = intervals.get(self.name)
        met = all(_COMPARISONS[self.comparison](end, self.threshold) for end in interval or [value])
        text = f"{self.name}{self.comparison}{self.threshold:{'' if self.name == 'status' else 'g'}}"
        return {"requirement": text, "value": value, "interval": interval, "met": met}
