"""Kinds of table that a report shows in its own way."""

import math

from clustervet.display import Table, percent

_SHARES = ("share", "reproducibility", "near a border")


class Prose(Table):
    """A table whose last column holds sentences, which wrap."""


class Lines(Prose):
    """One whose last column holds lists, which a terminal cuts to one line."""


class Rounded(Table):
    """A table whose floats all show two decimals, and whose shares show as percentages."""

    def cells(self, limit: int | None = None) -> list[list[str]]:
        rows = super().cells(limit)
        for j, name in enumerate(self.columns):
            if self.is_numeric(name) and self[name].dtype.kind == "f":
                for row, value in zip(rows, self[name].tolist(), strict=False):
                    row[j] = (
                        "" if math.isnan(value) else percent(value) if name in _SHARES else f"{value:z.2f}"
                    )
        return rows
