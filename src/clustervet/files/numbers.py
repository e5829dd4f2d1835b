"""Numbers as people write them: decimal commas, grouped thousands, currencies, accountants' negatives."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.arrays import Bools, Floats
from clustervet.display import quoted, spelled
from clustervet.errors import InputError
from clustervet.files.table import Cells, RawTable

MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "null", "none", "?", ".", "-"})
SYMBOLS = "$€£¥₹%"
# Applied in turn, by Python to single cells and by Arrow to columns.
RESPELLINGS = [
    ("[\u2212\u2013]", "-"),
    (f" ?[{SYMBOLS}] ?", ""),
    (r"^\((.+)\)$", r"-\1"),
    (r"^([0-9][0-9., ]*)-$", r"-\1"),
]
SAMPLE_ROWS, SAMPLE_COLUMNS = 1000, 100


def _pattern(decimal: str, group: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:[{group} '\u2019][0-9]{{3}})+"
    grouped += f"|[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}}"  # India's 12,34,567
    digits = f"(?:{grouped}|[0-9]+)(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return f"(?i)^[-+]?(?:(?:{digits})(?:e[-+]?[0-9]+)?|inf|infinity)$"


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_MATCHERS = [re.compile(pattern).match for pattern in PATTERNS.values()]


def is_number(cell: str) -> bool:
    cell = cell.strip()
    if _MATCHERS[0](cell):
        return True
    for old, new in [("[\xa0\u202f]", " "), *RESPELLINGS]:
        cell = re.sub(old, new, cell)
    return not cell.endswith(",") and any(match(cell) for match in _MATCHERS)


def is_word(cell: str) -> bool:
    return cell.strip().lower() not in MISSING and not is_number(cell)


def is_text(cells: Cells) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def flags(cells: Cells) -> Bools:
    return np.asarray(cells.to_numpy(zero_copy_only=False), dtype=bool)


@dataclass(frozen=True)
class Numbers:
    """A column's values, NaN where a cell is missing or a word, and where the words are."""

    values: Floats
    words: Bools | None = None


class NumberReader:
    """Reads the columns of one table, which settle for each other what 1,234 and 1.234 mean."""

    def __init__(self, table: RawTable) -> None:
        self.table = table
        self.missing_words = {""}  # those met in numeric columns
        self.decimal_commas = False

    def read(self, column: int) -> Numbers | None:
        """The column as numbers, or None if it is not mainly numbers."""
        cells = self.table.cells(column)
        if is_text(cells):
            return self._plain(cells) or self._spelled(cells.fill_null(""), column)
        kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_null)
        return _cast(cells) if any(is_kind(cells.type) for is_kind in kinds) else None

    def weights(self, column: int, taker: str) -> Floats:
        """A column with a number of 0 or more in every row, as `taker` needs."""
        numbers, table = self.read(column), self.table
        values = np.full(len(table), np.nan) if numbers is None else numbers.values
        if (bad := np.flatnonzero(~(np.isfinite(values) & (values >= 0)))).size:
            cell = quoted(table.cells(column)[int(bad[0])])
            raise InputError(
                f"{table.place(int(bad[0]), column)} holds {cell}; {taker} takes numbers of 0 or more"
            )
        return values

    @cached_property
    def _marks(self) -> set[str]:
        """The decimal marks that the first rows prove to be in use."""
        columns = [cells[:SAMPLE_ROWS] for cells in self.table.columns[:SAMPLE_COLUMNS] if is_text(cells)]
        sample = pa.array([cell or "" for cells in columns for cell in cells.to_pylist()], pa.string())
        fits = _fits(_respelled(sample))
        return {mark for mark in PATTERNS if _proofs(fits, mark)}

    def _usual_mark(self, written: str) -> str | None:
        """The decimal mark of a column that reads both ways because of the mark `written` in it."""
        table = self.table
        if table.decimal and table.separator:
            return table.decimal
        if written == "." and table.separator in (None, ","):  # None: the file stores numbers as numbers
            return "."
        if table.decimal or len(self._marks) == 1:
            return table.decimal or next(iter(self._marks))
        return "." if written == "." and not self._marks and table.separator != ";" else None

    def _plain(self, cells: Cells) -> Numbers | None:
        """The quick way, for columns with nothing but plain numbers and the usual missing cells."""
        commas = self._usual_mark(".") != "."
        if commas and (self._usual_mark(",") != "," or pc.any(pc.match_substring(cells, ".")).as_py()):
            return None
        try:
            for part in (
                (cells[:SAMPLE_ROWS], cells) if len(cells) > SAMPLE_ROWS else (cells,)
            ):  # text fails early
                text = pc.ascii_trim_whitespace(pc.replace_substring(part, ",", ".") if commas else part)
                missing = pc.or_(pc.equal(text, ""), pc.equal(text, "NA"))
                numbers = _cast(pc.if_else(missing, None, text) if pc.any(missing).as_py() else text)
        except pa.ArrowInvalid:
            return None
        self.missing_words.update(
            text.filter(pa.array(np.isnan(numbers.values))).drop_null().unique().to_pylist()
        )
        self.decimal_commas |= commas
        return numbers

    def _spelled(self, cells: Cells, column: int) -> Numbers | None:
        distinct = cells.unique()
        codes = pc.index_in(cells, distinct).to_numpy()
        text = _respelled(distinct)
        missing = flags(pc.is_in(pc.utf8_lower(text), pa.array(sorted(MISSING))))
        fits = _fits(text)
        number = fits["."] | fits[","]
        word = ~number & ~missing
        # By distinct values too: a thousand "<LOD" among a few hundred measurements are still strays.
        if word.sum() >= number.sum() and word[codes].sum() > number[codes].sum():
            return None
        mark = self._mark(text, fits, column, codes)
        good = fits[mark] & ~_odd_symbol(distinct)
        digits = pc.replace_substring_regex(pc.if_else(good, text, None), f"[^-+0-9a-zA-Z{mark}]", "")
        values = _cast(pc.replace_substring(digits, ",", ".")).values
        self.missing_words.update(cell.strip() for cell in distinct.filter(pa.array(missing)).to_pylist())
        self.decimal_commas |= mark == ","
        return Numbers(values[codes], (~good & ~missing)[codes])

    def _mark(self, text: Cells, fits: dict[str, Bools], column: int, codes: Cells) -> str:
        points, commas = _proofs(fits, "."), _proofs(fits, ",")
        if self.table.decimal and self.table.separator:
            return self.table.decimal
        if points or commas:
            return "." if points >= commas else ","
        for written in ",.":
            doubtful = fits["."] & flags(pc.match_substring(text, written))
            if doubtful.any():
                if mark := self._usual_mark(written):
                    return mark
                row = int(doubtful[codes].argmax())
                raise InputError(
                    f"{self.table.place(row, column)} holds {quoted(text[codes[row]])}, "
                    f"where {written!r} may mark decimals or thousands; "
                    f"pass {spelled('decimal', 'point')} or {spelled('decimal', 'comma')}"
                )
        return "."


def _cast(cells: Cells) -> Numbers:
    return Numbers(pc.cast(cells, pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _respelled(cells: Cells) -> Cells:
    cells = pc.utf8_trim_whitespace(pc.utf8_normalize(cells, "NFKC"))
    for old, new in RESPELLINGS:
        if pc.any(pc.match_substring_regex(cells, old)).as_py():  # matching is much quicker than replacing
            cells = pc.replace_substring_regex(cells, old, new)
    return cells


def _fits(text: Cells) -> dict[str, Bools]:
    return {mark: flags(pc.match_substring_regex(text, pattern)) for mark, pattern in PATTERNS.items()}


def _proofs(fits: dict[str, Bools], mark: str) -> int:
    """How many cells are numbers with this decimal mark only."""
    return int((fits[mark] & ~(fits["."] & fits[","])).sum())


def _odd_symbol(cells: Cells) -> Bools:
    """Cells in another currency than the rest, or percentages among plain numbers: their units differ."""
    has = {symbol: flags(pc.match_substring(cells, symbol)) for symbol in SYMBOLS}
    usual = max(has, key=lambda symbol: has[symbol].sum())
    if usual == "%" and 2 * has[usual].sum() < len(cells):
        usual = ""
    return np.asarray(np.any([has[symbol] for symbol in has if symbol != usual], axis=0))
