"""Values as people read them."""

import math
import re
from typing import Any

import numpy as np

# Control characters and direction overrides: in a label, they would drive the reader's terminal.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def as_text(value: Any) -> str:
    """`value` on one line, with control characters spelled out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(value))


def show(value: Any) -> str:
    """A table cell: numbers to four digits, anything else as text."""
    if value is None:
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            return "undefined"
        return f"{value:,.0f}" if 1e3 <= abs(float(value)) < 1e12 else f"{value + 0.0:.4g}"
    return as_text(value)


def counted(count: int, noun: str) -> str:
    """Such as "1 row", or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
