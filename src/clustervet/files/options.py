"""The user's options, checked before any file is opened."""

import re
from collections.abc import Collection, Sequence

from clustervet.display import quoted, quoted_list, spelled
from clustervet.errors import InputError
from clustervet.files.table import Dialect
from clustervet.inputs.preparation import MISSING_CHOICES, SCALES

SEPARATOR_NAMES = {"tab": "\t", r"\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
DECIMAL_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}


def check_options(metric: str, scale: str | None, missing: str | None) -> None:
    _check_among(scale, SCALES, "scale")
    _check_among(missing, MISSING_CHOICES, "missing")
    if scale and metric in ("precomputed", "graph", "haversine", "dtw"):
        raise InputError(
            f"{spelled('scale')} applies to features, not to {spelled('metric', metric)}; leave it out"
        )
    if metric in ("haversine", "dtw") and missing not in (None, "drop-rows"):
        raise InputError(
            f"{spelled('missing', missing)} has no meaning under {spelled('metric', metric)}; use drop-rows"
        )


def as_dialect(
    sheet: str | int | None,
    separator: str | None,
    decimal: str | None,
    encoding: str | None,
    header: int | None,
    skip_lines: str | Sequence[int] | None,
) -> Dialect:
    _check_among(decimal, DECIMAL_MARKS, "decimal")
    if separator is not None:
        separator = SEPARATOR_NAMES.get(separator, separator)
        if len(separator) != 1 or separator in '"\r\n':
            raise InputError(
                f"{spelled('separator')} takes one character, 'tab' or 'space', not {quoted(separator)}"
            )
    parts = skip_lines.split(",") if isinstance(skip_lines, str) else map(str, skip_lines or ())
    spans = [_span(part) for part in parts if part.strip()]
    return Dialect(sheet, separator, decimal and DECIMAL_MARKS[decimal], encoding, header, spans)


def _span(text: str) -> range:
    ends = re.fullmatch(r"\s*(\d+)(?:-(\d+))?\s*", text)
    if not ends:
        raise InputError(f"{spelled('skip_lines')} takes line numbers such as 2,10-12, not {quoted(text)}")
    return range(int(ends[1]), int(ends[2] or ends[1]) + 1)


def _check_among(value: str | None, choices: Collection[str], argument: str) -> None:
    if value is not None and value not in choices:
        raise InputError(f"{spelled(argument)} takes one of {quoted_list(choices)}, not {quoted(value)}")
