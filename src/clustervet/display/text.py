"""Values as people read them."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

# Control characters and direction overrides: in a label, they would drive the reader's terminal.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_LONGEST_NAME, _LONGEST_QUOTE, _LONGEST_ERROR = 80, 60, 200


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


def rounded(value: float, spread: float) -> str:
    """A value to the digits that matter in a column with this standard deviation."""
    places = 1 - int(f"{spread:e}".partition("e")[2] or 0)
    return f"{round(value, places) + 0.0:,.{max(places, 0)}f}" if -12 < places < 6 else show(value)


def chance(pvalue: float) -> str:
    """Such as "p = 0.03", or "p < 0.001"."""
    return "p < 0.001" if pvalue < 0.001 else f"p = {pvalue:.2g}"


def shortened(text: str, most: int, tail: int = 0) -> str:
    """At most `most` characters, with an ellipsis before the last `tail` of them if any were cut."""
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[len(text) - tail :]}"


def name_of(label: Any) -> str:
    """With its middle cut if it is long: labels tend to differ at their ends."""
    return shortened(str(label), _LONGEST_NAME, tail=20)


def quoted(text: Any) -> str:
    """Text from a file, short and with its control characters escaped, for a message."""
    return repr(shortened(str(text), _LONGEST_QUOTE))


def brief(error: Any) -> str:
    """Another library's message, short and on one line."""
    return as_text(shortened(" ".join(str(error).split()), _LONGEST_ERROR))


def listed(labels: Iterable[Any], most: int = 6) -> str:
    """Such as "a, b and c", or "a, b and 7 more"."""
    names = [name_of(label) for label in labels]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def quoted_list(texts: Iterable[Any], most: int = 6) -> str:
    """Such as "'a', 'b' and 'c'"."""
    return listed(map(quoted, texts), most)


def clauses(texts: Sequence[str], most: int) -> str:
    """Such as "a and b; c and d; and 7 more"."""
    return "; ".join(texts[:most]) + f"; and {len(texts) - most:,} more" * (len(texts) > most)


def percent(share: float, decimals: int = 0) -> str:
    """Never 0% for some, nor 100% for nearly all."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.{1 if 0 < share < 0.01 or 0.99 < share < 1 else decimals}%}"


def counted(count: int, noun: str) -> str:
    """Such as "1 row", or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
