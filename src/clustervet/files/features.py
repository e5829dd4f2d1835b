"""Which columns describe the rows, and why the others are left out."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.arrays import Floats
from clustervet.display import counted, quoted, quoted_list, spelled
from clustervet.errors import InputError
from clustervet.files.labels import Categories, as_categories, as_text
from clustervet.files.numbers import NumberReader, Numbers, is_word
from clustervet.files.recognition import (
    ID_NAME,
    LABEL_NAME,
    SERIAL_NAME,
    SURE_RUN,
    are_classes,
    are_labels,
    counts_in_runs,
    is_whole,
    name_in_words,
)
from clustervet.files.table import Cells, RawTable
from clustervet.inputs.copies import label_copies

MIXED_METRICS = ("gower", "hamming", "jaccard")
TRUTHS = {"true": 1, "t": 1, "yes": 1, "y": 1, "false": 0, "f": 0, "no": 0, "n": 0}
DATE = (
    r"^\s*(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}"
    r"|\d{1,2}[- ]\pL{3,9}[- ]\d{2,4}|\pL{3,9} \d{1,2}, \d{4})([ T].*)?$"
)
MOST_CATEGORIES = 100
_MOST_AMOUNTS = 20  # each costs as much to read as a feature


@dataclass
class Selection:
    """Columns by position. Features of any kind are floats: a category is its code, and NaN is missing."""

    values: dict[int, Floats] = field(default_factory=dict)
    levels: dict[int, list[str]] = field(default_factory=dict)
    booleans: set[int] = field(default_factory=set)
    left_out: dict[int, str] = field(default_factory=dict)
    categories: dict[int, Categories] = field(default_factory=dict)  # left out, but of use to the report
    amounts: dict[int, Floats] = field(default_factory=dict)  # likewise
    identifier: int | None = None
    notes: list[str] = field(default_factory=list)


class Chooser:
    """Sorts the columns of a table into a `Selection`. Columns that the user named are never second-guessed."""

    def __init__(self, table: RawTable, metric: str, named: set[int], categorical: list[int]) -> None:
        self.table, self.metric, self.named, self.categorical = table, metric, named, categorical
        self.reader, self.choice = NumberReader(table), Selection()

    def choose(self, columns: list[int], unwanted: list[int], labellings: list[Categories]) -> Selection:
        in_doubt = set(columns) - self.named
        for j in sorted(in_doubt.intersection(self.table.roles)):
            self._leave_out(j, self.table.roles[j])
        columns = [j for j in columns if j not in self.choice.left_out]
        if self.metric == "precomputed":  # only a spare first column can be anything but distances
            in_doubt &= set(columns[: len(columns) > len(self.table)])
        words = [j for j in columns if not self._take_numbers(j, guess=j in in_doubt)]
        for j in words:  # after the numbers, which show how this file writes a missing cell
            self._take_words(j)
        for j in unwanted:
            self._keep_for_report(j)
        self.choice.values = {j: self.choice.values[j] for j in columns if j in self.choice.values}
        if self.metric != "precomputed":
            self._drop(self._copies_of(labellings), "repeats the labels")
            self._drop(self._like_labels(), "looks like labels")
        if self.reader.decimal_commas:
            self.choice.notes.append("Read commas in numbers as decimal marks.")
        return self.choice

    def _drop(self, columns: list[int], reason: str) -> None:
        """As a feature, a column of labels puts gaps between its groups. It stays only if no other would."""
        columns = [j for j in columns if j not in self.named]
        if len(columns) < len(self.choice.values):
            for j in columns:
                del self.choice.values[j]
                self.choice.left_out[j] = reason
                if reason != "repeats the labels":
                    self._keep_for_report(j)

    def _copies_of(self, labellings: list[Categories]) -> list[int]:
        if not (labellings and self.choice.values):
            return []
        import pandas as pd

        frame = pd.DataFrame(self.choice.values, copy=False)
        return sorted(
            {int(frame.columns[at]) for own in labellings for at in label_copies(frame, own.codes + 1)}
        )

    def _like_labels(self) -> list[int]:
        """By name; or, where the columns have none, the first and the last by their values."""
        values = self.choice.values
        unsure = [j for j in values if j not in self.categorical]
        if any(map(is_word, self.table.header or ())):
            return [j for j in unsure if are_labels(self._words_of_name(j) or "", values[j])]
        ends = (j for j in unsure if j in (0, len(self.table.names) - 1) and j not in self.choice.levels)
        return [j for j in ends if are_classes(values[j], [other for i, other in values.items() if i != j])]

    def _take_numbers(self, j: int, guess: bool) -> bool:
        if j in self.table.codes and j in self.named and self.metric not in MIXED_METRICS:
            self.table.columns[j] = self.table.codes[j]
            self.choice.notes.append(
                f"Used the numbers behind the value labels of {quoted(self.table.names[j])}."
            )
        declared = j in self.table.nominal and j not in self.named and self.metric != "jaccard"
        numbers = None if declared or j in self.categorical else self.reader.read(j)
        if numbers is None:
            return False
        reason = self._not_a_measurement(j, numbers.values) if guess else None
        if reason:
            self._leave_out(j, reason)
        else:
            self._check_no_words(j, numbers)
            self.choice.values[j] = numbers.values
        return True

    def _not_a_measurement(self, j: int, values: Floats, quiet: bool = False) -> str | None:
        present = values[~np.isnan(values)]
        if not len(present):
            return "empty"
        if not is_whole(present):
            return None
        name, n = self._words_of_name(j), len(values)
        if name is not None and ID_NAME.fullmatch(name):
            return "identifier"
        if name and "date" in name.split() and present.min() > 10_000:  # a spreadsheet's serial, or 20240131
            return "dates"
        steps = np.diff(np.sort(present))
        if len(present) == n and steps.all():
            if name is not None and SERIAL_NAME.fullmatch(name):
                return "identifier"
            in_order = bool((np.diff(values) > 0).all())
            from_one = present.min() in (0, 1)
            if n >= SURE_RUN and (steps == 1).all() and in_order + from_one + (j == 0) >= 2:
                return "row counter"
            if n >= SURE_RUN and in_order and not quiet:
                self._doubt(j, "rises from row to row like an identifier")
        elif counts_in_runs(values, bool(name and SERIAL_NAME.fullmatch(name))):
            return "row counter"
        return None

    def _words_of_name(self, j: int) -> str | None:
        if self.table.header is None or (j > 0 and not self.table.header[j].strip()):
            return None
        return name_in_words(self.table.header[j])

    def _doubt(self, j: int, why: str) -> None:
        name = quoted(self.table.names[j])
        self.choice.notes.append(
            f"Column {name} is used as a feature but {why}; {spelled('exclude')} leaves it out."
        )

    def _check_no_words(self, j: int, numbers: Numbers) -> None:
        if numbers.words is None or not numbers.words.any():
            return
        row, count = int(numbers.words.argmax()), int(numbers.words.sum())
        others = f" (and {counted(count - 1, 'more such cell')})" if count > 1 else ""
        line = self.table.lines[row]
        skip = f", pass {spelled('skip_lines', [line])} if it is not data" if self.table.laid_out else ""
        raise InputError(
            f"{self.table.place(row, j)} holds {quoted(self.table.cells(j)[row])} among numbers{others}; "
            f"correct or empty the cell{skip}, "
            f"or name the column in {spelled('exclude')} or {spelled('categorical')}"
        )

    def _take_words(self, j: int) -> None:
        cells, mixed = self.table.cells(j), self.metric in MIXED_METRICS
        if not (j in self.named or j in self.categorical) and (reason := self._not_a_category(j, cells)):
            self._leave_out(j, reason)
            return
        if not (mixed or j in self.named):
            coded = f", and {spelled('features')} its numbers" * (j in self.table.codes)
            self._leave_out(j, f"not numeric; {spelled('metric', 'gower')} would use it{coded}")
            return
        column = as_categories(cells, self.reader.missing_words)
        truths = [TRUTHS.get(name.lower(), -1) for name in column.names]
        if -1 not in truths:
            self.choice.booleans.add(j)
            self.choice.values[j] = np.array([*truths, np.nan])[column.codes]
        elif mixed:
            self.choice.levels[j] = column.names
            self.choice.values[j] = np.where(column.codes < 0, np.nan, column.codes)
        else:
            raise InputError(
                f"{spelled('features')}: column {quoted(self.table.names[j])} is not numeric "
                f"({quoted_list(column.names, 3)}); leave it out, or pass {spelled('metric', 'gower')}"
            )

    def _not_a_category(self, j: int, cells: Cells) -> str | None:
        text = as_text(cells)
        filled = text.filter(pc.not_equal(text, ""))
        if pa.types.is_temporal(cells.type) or _mostly(pc.match_substring_regex(filled[:1000], DATE)):
            return "dates"
        distinct = len(filled.unique())
        if ID_NAME.fullmatch(self._words_of_name(j) or "-") or (distinct == len(text) and distinct > 4):
            return "identifier"
        return "free text" if distinct > max(MOST_CATEGORIES, 0.9 * len(filled)) else None

    def _leave_out(self, j: int, reason: str) -> None:
        self.choice.left_out[j] = reason
        if reason not in ("empty", "dates", "free text"):
            self._keep_for_report(j, names_rows=reason in ("identifier", "row counter"))

    def keep_amounts(self, unwanted: list[int]) -> None:
        """Keep as numbers the measurements that the user left out, to describe the clusters by."""
        for j in unwanted:
            if j in self.choice.categories or len(self.choice.amounts) < _MOST_AMOUNTS:
                self._keep_amount(j)

    def _keep_amount(self, j: int) -> None:
        coded = j in self.categorical or j in self.table.nominal or j in self.table.roles
        if not (coded or LABEL_NAME.fullmatch(self._words_of_name(j) or "")):
            with suppress(InputError):  # a column that is no feature is never an error
                numbers = NumberReader(self.table).read(j)
                if numbers and not self._not_a_measurement(j, numbers.values, quiet=True):
                    self.choice.amounts[j] = numbers.values
                    self.choice.categories.pop(j, None)

    def _keep_for_report(self, j: int, names_rows: bool = False) -> None:
        cells = as_text(self.table.cells(j))
        if len(cells[:2000].unique()) <= MOST_CATEGORIES and 1 < len(cells.unique()) <= min(
            MOST_CATEGORIES, len(cells) - 1
        ):
            self.choice.categories[j] = as_categories(cells)
        elif names_rows or ID_NAME.fullmatch(self._words_of_name(j) or "-"):
            first = self.choice.identifier
            if (first is None or j < first) and len(cells.unique()) == len(cells):
                self.choice.identifier = j


def _mostly(flags: Cells) -> bool:
    return bool(2 * (pc.sum(flags).as_py() or 0) > len(flags))
