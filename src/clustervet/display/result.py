"""What every result can do: print itself, and turn into plain data."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from clustervet.display.render import Tabular, to_html, to_terminal

HIDDEN = {"hidden": True}
"""Field metadata that keeps a dataclass field out of `to_dict`."""


class Result:
    """The base of results. Subclasses are `@dataclass(frozen=True, repr=False, eq=False)`."""

    def sections(self) -> Sequence[str | Tabular]:
        """The sentences and tables that show this result."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, fit for strict JSON: NaN and infinities become None."""
        return _fields(self)

    def __repr__(self) -> str:
        return to_terminal(self.sections())

    def _repr_html_(self) -> str:
        return to_html(self.sections())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def plain(value: Any) -> Any:
    """`value` in the types that strict JSON has."""
    if isinstance(value, Result):
        return value.to_dict()
    if dataclasses.is_dataclass(value):
        return _fields(value)
    if isinstance(value, np.ndarray | np.generic):
        return plain((value.astype(str) if value.dtype.kind in "mM" else value).tolist())
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def _fields(instance: Any) -> dict[str, Any]:
    shown = (field.name for field in dataclasses.fields(instance) if field.metadata != HIDDEN)
    return {name: plain(getattr(instance, name)) for name in shown}
