"""What describes the clusters, whether or not it is part of the distances: tables, categories and texts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from clustervet.arrays import Array, Ints
from clustervet.errors import InputError
from clustervet.inputs.annotated import genes, is_anndata
from clustervet.inputs.partition import Partition, as_partition
from clustervet.inputs.points import as_floats, as_frame, is_amount, is_sparse, stacked_floats
from clustervet.inputs.rows import check_length

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["amount", "marker", "keyword"]
_MOST_LEVELS = 100
_WIDE = 50  # columns, beyond which a cluster is known by the few in which it is high
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese, which are read in pairs of characters
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # accents and Indic vowels, which \w leaves out
_WORD = re.compile(rf"[^\W\d_{_UNSPACED}](?:[^\W{_UNSPACED}]|[{_MARKS}])+")
_PAIR = re.compile(rf"(?=([{_UNSPACED}]{{2}}))")
# scikit-learn's English stop words hold these, which are the very subject of many texts.
_NO_STOP_WORDS = {"amount", "bill", "call", "detail", "fire", "interest", "move", "name", "side", "system"}
_CONTRACTED = {"aren", "didn", "doesn", "don", "isn", "ll", "ve", "wasn"}


class Columns(NamedTuple):
    """A matrix, which may be sparse or hold NaN, with a name for each column."""

    values: Any
    names: list[str]
    kind: Kind

    @classmethod
    def of(cls, values: Any, names: list[str]) -> Columns:
        return cls(values, names, "marker" if is_sparse(values) or len(names) > _WIDE else "amount")


@dataclass(frozen=True)
class Descriptors:
    tables: list[Columns] = field(default_factory=list)
    categories: dict[str, Partition] = field(default_factory=dict)
    texts: Array | None = None
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.tables or self.categories)

    def with_context(self, context: Mapping[str, Partition]) -> Descriptors:
        """The levels of a numeric column of `context` are its values."""
        amounts = {name: c for name, c in context.items() if c.names.dtype.kind == "f"}
        tables = [Columns(c.names[c.codes][:, None], [name], "amount") for name, c in amounts.items()]
        categories = {name: c for name, c in context.items() if name not in amounts}
        return Descriptors([*self.tables, *tables], self.categories | categories, self.texts, self.notes)

    def cell(self, row: int, column: str, default: float) -> float:
        """The value in a dense table's column of that name."""
        cells = (t.values[row, t.names.index(column)] for t in self.tables if column in t.names)
        return float(next(cells, default))

    def subset(self, rows: Ints) -> Descriptors:
        return Descriptors(
            [table._replace(values=table.values[rows]) for table in self.tables],
            {name: levels.subset(rows) for name, levels in self.categories.items()},
            None if self.texts is None else self.texts[rows],
            self.notes,
        )


def as_descriptors(table: Any, n: int, names: Sequence[Any] | None = None) -> Descriptors:
    """From texts, a frame, an array or sparse matrix, a pair of a matrix and its columns' names, or an AnnData."""
    if is_anndata(table):
        matrix, names, source = genes(table)
        if matrix is None:
            return Descriptors()
        markers = _matrix(matrix, n, names)._replace(kind="marker")
        return Descriptors([markers], notes=(f"The markers are those of the AnnData's {source}.",))
    if isinstance(table, tuple) and len(table) == 2 and len(getattr(table[0], "shape", ())) == 2:
        table, names = table
    if is_sparse(table) or (isinstance(table, np.ndarray) and table.dtype.kind in "iufb"):
        return Descriptors([_matrix(table, n, names)])
    frame = _as_frame(table)
    check_length("describe", len(frame), n)
    if names is not None:
        frame = frame.set_axis(_names(names, frame.shape[1]), axis=1)
    return _of_frame(frame)


def _as_frame(table: Any) -> "pd.DataFrame":
    import pandas as pd

    if (frame := as_frame(table)) is not None:
        return frame
    try:
        frame = pd.DataFrame(table).infer_objects()
    except (TypeError, ValueError) as error:
        raise InputError(f"describe must be a table, or a text for each row ({error}).") from None
    return frame if isinstance(table, Mapping) else frame.add_prefix("column ")


def _matrix(values: Any, n: int, names: Sequence[Any] | None) -> Columns:
    from scipy.sparse import csr_array

    values = csr_array(values) if is_sparse(values) else np.asarray(values).reshape(len(values), -1)
    check_length("describe", values.shape[0], n)
    return Columns.of(values, _names(names, values.shape[1]))


def _names(names: Sequence[Any] | None, width: int) -> list[str]:
    if names is not None and len(names) != width:
        raise InputError(f"describe has {width:,} columns, but {len(names):,} names. Give one for each.")
    return [f"column {j}" for j in range(width)] if names is None else list(map(str, names))


def _of_frame(frame: "pd.DataFrame") -> Descriptors:
    """Words are a category if they have few values, unless they are all that the frame has."""
    import pandas as pd

    if all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in frame.dtypes) and frame.size:
        return Descriptors([_matrix(frame.sparse.to_coo(), len(frame), list(frame.columns))])
    numeric = np.array([kind.kind in "iuf" for kind in frame.dtypes], bool)
    for j in np.flatnonzero(~numeric).tolist():
        numeric[j] = is_amount(frame.iloc[:, j])
    numbers, others = frame.loc[:, numeric], dict(frame.loc[:, ~numeric].items())
    plain = all(isinstance(kind, np.dtype) and kind.kind != "O" for kind in numbers.dtypes)
    values = numbers.to_numpy() if plain else stacked_floats(numbers)
    tables = [_matrix(values, len(frame), list(numbers.columns))] if numeric.any() else []
    alone = frame.shape[1] == 1
    categories = {name: c for name, c in encoded(others).items() if not (alone and _has_words(others))}
    prose = [c for name, c in others.items() if str(name) not in categories and _is_text(c, alone)]
    if not prose:
        return Descriptors(tables, categories)
    texts = np.array([" ".join(map(_text, cells)).strip() for cells in zip(*prose, strict=True)], object)
    return Descriptors([*tables, *_keywords(texts)], categories, texts)


def _has_words(columns: Mapping[Any, "pd.Series"]) -> bool:
    return any(_is_text(column, False) for column in columns.values())


def _is_text(column: "pd.Series", alone: bool) -> bool:
    """Beside other columns, single words are identifiers."""
    if column.dtype.kind not in "OUT":
        return False
    sample = [_text(cell) for cell in column.dropna().iloc[:200]]
    return alone or 2 * sum(len(_tokens(text)) > 1 for text in sample) > len(sample)


def _text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, list | tuple | np.ndarray):
        return " ".join(map(str, cell))
    return cell if isinstance(cell, str) else ""


def _tokens(text: str) -> list[str]:
    return _WORD.findall(text) + ([] if text.isascii() else _PAIR.findall(text))


def _keywords(texts: Array) -> list[Columns]:
    """Which words each text holds; nothing if no word is in two."""
    from scipy.sparse import csr_array
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

    dull = sorted(ENGLISH_STOP_WORDS - _NO_STOP_WORDS | _CONTRACTED)
    counter = CountVectorizer(
        tokenizer=_tokens, token_pattern=None, stop_words=dull, binary=True, min_df=2, dtype=np.int8
    )
    try:
        return [
            Columns(
                csr_array(counter.fit_transform(texts)), counter.get_feature_names_out().tolist(), "keyword"
            )
        ]
    except ValueError:
        return []


def encoded(columns: Mapping[Any, Any], numbers: bool = False) -> dict[str, Partition]:
    """The columns that have a few values each, with missing cells as one more; with `numbers`, all numeric ones."""
    found = {}
    for name, values in columns.items():
        import pandas as pd

        column = values.to_pandas() if hasattr(type(values), "to_pandas") else pd.Series(values)
        if numbers and is_amount(column):
            floats = as_floats(column)
            codes, levels = pd.factorize(np.where(np.isinf(floats), np.nan, floats), use_na_sentinel=False)
            found[str(name)] = Partition(codes, levels, np.bincount(codes))
            continue
        if len(column) and isinstance(column.iloc[0], list | np.ndarray):
            continue
        codes, levels = pd.factorize(column, use_na_sentinel=False)
        if 1 < len(levels) <= min(_MOST_LEVELS, len(codes) // 2):
            texts = ["missing" if level is None or pd.isna(level) is True else str(level) for level in levels]
            names = np.array([text or "missing" for text in texts], object)
            found[str(name)] = Partition(codes, names, as_partition(codes).sizes)
    return found
