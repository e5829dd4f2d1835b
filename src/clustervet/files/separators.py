"""What parts the cells of a line, judged from the first lines of a file."""

import csv
import re
from collections import Counter
from itertools import chain

import numpy as np

from clustervet.display import quoted, spelled
from clustervet.errors import InputError
from clustervet.files.numbers import is_number, is_word
from clustervet.files.table import Dialect

SAMPLE_LINES, SAMPLE_WIDTH = 200, 50
SPACE, GAP = " ", "  "  # any run of spaces; a run of two or more, so that a cell may hold one
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    SPACE: "spaces",
    GAP: "aligned spaces",
}
NO_SEPARATOR = "\x1f"
_QUOTED = re.compile(r'(?<![^\n,;\t| ])"(?:[^"]++|"")*+"?')
_DECIMAL_COMMA = re.compile(r"[-+]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+)(?:[eE][-+]?\d+)?)?")


def without_long_cells(block: str) -> str:
    """With a word in place of each quoted cell that spans lines, whose lines are no rows."""
    return _QUOTED.sub(
        lambda cell: '"text"' if "\n" in cell[0] else cell[0], block, SAMPLE_LINES * SAMPLE_WIDTH
    )


def evened(line: str, separator: str) -> str:
    """Runs of spaces as one delimiter each."""
    line = line.strip()
    line = "#" + line[1:].lstrip() if line.startswith("#") else line  # NumPy's header: "# x y"
    return " ".join(line.split()) if separator == SPACE else re.sub(r"\s{2,}", "\t", line)


def likeliest_separator(block: list[str], dialect: Dialect) -> str:
    """Of the separators that give most lines one width, the one that leaves most cells numbers."""
    lines = [line for line in block[:SAMPLE_LINES] if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    # In a file of labels, "group 1" is one label; a line that also names its row never comes again.
    spaced = dialect.rows is None or len(set(lines)) == len(lines)
    candidates = [s for s in SEPARATORS if spaced or s not in (SPACE, GAP)]
    fits = {s: fit for s in candidates if (fit := _fit(lines, s))}
    if not fits or ("," in fits and _is_lone_column(lines, dialect)):
        return NO_SEPARATOR
    most = max(regular for _, regular in fits.values())
    # Commas and spaces turn up inside cells; the other separators hardly do so on every line.
    sure = [s for s in fits if s in "\t;|" and fits[s][1] == most]
    return max(sure or [s for s in fits if fits[s][1] >= 0.7 * most], key=lambda s: fits[s])


def _fit(lines: list[str], separator: str) -> tuple[float, int] | None:
    """The share of numbers in the lines of the usual width, and how many such lines there are."""
    if not any(separator in line.strip().replace(",\t", ",") for line in lines):
        return None
    spaced = separator in (SPACE, GAP)
    texts = [evened(line, separator) for line in lines] if spaced else lines
    try:
        rows = list(
            csv.reader(texts, delimiter="\t" if separator == GAP else separator, skipinitialspace=True)
        )
    except csv.Error:  # a huge cell: this separator does not split the lines
        return None
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda w: (w * widths[w], w))
    if width < 2 or (spaced and 2 * widths[width] <= len(rows)):
        return None
    cells = [row[:SAMPLE_WIDTH] for row in rows if len(row) == width][-20:]
    return float(np.mean([is_number(cell) for cell in chain(*cells) if cell.strip()] or [False])), widths[
        width
    ]


def _is_lone_column(lines: list[str], dialect: Dialect) -> bool:
    """Whether commas are decimal marks. Lines such as 1,5 may as well be two columns of whole numbers."""
    named = "," not in lines[0] and is_word(lines[0])
    numbers = [line.strip() for line in lines[named:] if is_word(line) or is_number(line)]
    if dialect.rows is not None or not all(matches := [_DECIMAL_COMMA.fullmatch(line) for line in numbers]):
        return False
    decimals = [match[1] for match in matches if match and match[1]]
    if dialect.decimal or not decimals:
        return dialect.decimal == ","
    if any(len(digits) > 1 and digits[0] == "0" for digits in decimals):  # no whole number is written 05
        return True
    # Programs write decimals to one length, or else without zeros at the end.
    whole = len(set(map(len, decimals))) > 1 and any(len(d) > 1 and d[-1] == "0" for d in decimals)
    if whole or len(lines) < 4:  # so few lines are nothing to cluster
        return False
    raise InputError(
        f"from line 1 on, lines such as {quoted(next(line for line in numbers if ',' in line))} may be one number "
        f"or two; pass {spelled('decimal', 'comma')} for one, or {spelled('separator', 'comma')} for two"
    )


def may_name_rows(lines: list[str], separator: str) -> bool:
    """Whether a cell more than the header has may be a row's name, and not half of a number like 1,5."""
    rows = lines[1:SAMPLE_LINES]
    numbered = len(rows) > 3 and all(line.startswith(f"{i},") for i, line in enumerate(rows, 1))
    return separator != "," or numbered or any(re.search(r'^"|\d\.\d', line) for line in rows)
