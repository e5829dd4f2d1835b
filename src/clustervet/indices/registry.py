"""One declaration for each index. The API, the command line, the report, the docs and the tests iterate it."""

import difflib
import inspect
import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple, SupportsFloat

from clustervet.errors import InputError, Undefined
from clustervet.summaries.catalog import INPUTS, SUMMARIES, needs, parameters

Direction = Literal["higher", "lower"] | None
Kind = Literal["internal", "soft", "graph", "external", "tree"]
Unit = Literal["distance", "squared"] | None

ANY, POSITIVE, SHARE, SIGNED = (-math.inf, math.inf), (0.0, math.inf), (0.0, 1.0), (-1.0, 1.0)
EUCLIDEAN = ("euclidean",)
SUMS_OF_SQUARES = ("euclidean", "sqeuclidean")
WITH_CENTRES = ("euclidean", "sqeuclidean", "cosine", "correlation")
ALL_EQUAL, EQUIDISTANT = "all rows are equal", "all distances are equal"
FITS: tuple[Kind, ...] = ("internal", "soft", "graph")  # the kinds that score flat clusters against X
_KIND_BY_NEED: dict[str, Kind] = {
    "tree": "tree",
    "truth": "external",
    "communities": "graph",
    "memberships": "soft",
}
TEXTBOOK = "Tan, Steinbach and Kumar 2006"


class Estimate(NamedTuple):
    """What a formula returns for a value that comes from a sample: the value and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Formula:
    """A function of summaries, and the inputs on which it has a meaning."""

    name: str
    function: Callable[..., Any]
    metrics: Collection[str] | None = None
    unit: Unit = None
    contrast: bool = True
    weighted: bool = True

    @property
    def needs(self) -> frozenset[str]:
        return needs(self.function)


@dataclass(frozen=True, kw_only=True)
class Index(Formula):
    """A formula that scores a whole clustering. `register_index` explains the fields."""

    direction: Direction
    range: tuple[float, float]
    default: bool
    citation: str

    @property
    def kind(self) -> Kind:
        return next((kind for need, kind in _KIND_BY_NEED.items() if need in self.needs), "internal")

    @property
    def meaning(self) -> str:
        """The first paragraph of the formula's docstring."""
        return self._paragraphs[0]

    @property
    def definition(self) -> str:
        """The rest of the docstring."""
        return " ".join(self._paragraphs[1:])

    @property
    def range_text(self) -> str:
        low, high = self.range
        if math.isinf(high):
            return "any" if math.isinf(low) else f"{low:g} or more"
        return f"at most {high:g}" if math.isinf(low) else f"{low:g} to {high:g}"

    @property
    def _paragraphs(self) -> list[str]:
        return [" ".join(text.split()) for text in (inspect.getdoc(self.function) or "").split("\n\n")]


INDICES: dict[str, Index] = {}
COLUMNS: list[Formula] = []


def register_index[F: Callable[..., Any]](
    direction: Direction,
    range: tuple[float, float] = ANY,
    *,
    name: str | None = None,
    metrics: Collection[str] | None = None,
    unit: Unit = None,
    contrast: bool = True,
    weighted: bool = False,
    default: bool = False,
    citation: str = "",
) -> Callable[[F], F]:
    """Register a function as an index, which every analysis then accepts by name.

    The names of the function's parameters say what it needs. `X` is the rows that are in a cluster, and
    `labels` is their clusters, numbered from 0. It may also ask for any summary in
    `clustervet.summaries.catalog`. Where it has no value, it raises `Undefined` with the reason.

    Parameters
    ----------
    direction : {"higher", "lower"} or None
        Which values are better, or None if neither are.
    range : tuple of float, default=(-inf, inf)
        The lowest and the highest value that the index can take.
    name : str, optional
        The name of the index. The default is that of the function.
    metrics : list of str, optional
        The metrics under which the index has a meaning. The default is all of them.
    unit : {"distance", "squared"}, optional
        Whether the value scales with the data as a distance does, or as a sum of squares does. By default it
        does not scale.
    contrast : bool, default=True
        Whether the index needs two clusters, with two rows in at least one of them.
    weighted : bool, default=False
        Whether the function takes account of `sample_weight`. If not, the index is undefined for weighted
        rows.
    default : bool, default=False
        Whether the index is computed when no indices are named.
    citation : str, default=""
        The source of the index, which is shown with its description.

    Returns
    -------
    callable
        A decorator, which registers a function and returns it unchanged.

    See Also
    --------
    evaluate : Compute the index.
    Undefined : Say that the index has no value.

    Examples
    --------
    >>> import numpy as np, clustervet as cv
    >>> @cv.register_index("higher", (0, 1))
    ... def balance(labels):
    ...     "The smallest cluster's size over the largest's."
    ...     return np.bincount(labels).min() / np.bincount(labels).max()
    >>> cv.evaluate([0, 1, 9], [0, 0, 1], indices=["balance"])["balance"]
    0.5
    """

    def register(function: F) -> F:
        key = name or function.__name__
        unknown = [asked for asked in parameters(function) if asked not in (*SUMMARIES, *INPUTS)]
        if unknown:
            raise InputError(
                f"The index {key} asks for {unknown[0]!r}. Its parameters may be: {', '.join(SUMMARIES)}."
            )
        if direction not in ("higher", "lower", None):
            raise InputError(f'direction must be "higher", "lower" or None; got {direction!r}.')
        if key in INDICES and INDICES[key].function.__module__ != function.__module__:
            raise InputError(f"There is already an index named {key}. Choose another name.")
        INDICES[key] = Index(
            key, function, metrics, unit, contrast, weighted,
            direction=direction, range=range, default=default, citation=citation,
        )  # fmt: skip
        return function

    return register


index = partial(register_index, weighted=True, default=True)
"""`register_index` with the settings that most built-in indices have."""


def column[F: Callable[..., Any]](name: str, **settings: Any) -> Callable[[F], F]:
    """Make a function a column of the per-cluster table. It appears when its summaries are needed anyway."""

    def register(function: F) -> F:
        COLUMNS.append(Formula(name, function, **settings))
        return function

    return register


def select(names: str | Iterable[str] | None, kinds: Collection[Kind]) -> list[Index]:
    """The indices named; or of the `kinds` that the inputs allow, the default ones (None) or "all".

    Wherever there is an X, any index of fit may be named. One that does not suit the input is then undefined.
    """
    if names is None or (isinstance(names, str) and names == "all"):
        return [
            found
            for kind in kinds
            for found in INDICES.values()
            if found.kind == kind and (names or found.default)
        ]
    chosen = [_look_up(name) for name in dict.fromkeys([names] if isinstance(names, str) else names)]
    cures = {
        "external": "compares clusters with known classes: give truth",
        **dict.fromkeys(FITS, "scores flat clusters against X: use evaluate"),
        "tree": "scores a tree: use hierarchy",
    }
    allowed = {*kinds, *(FITS if set(FITS) & set(kinds) else ())}
    for found in chosen:
        if found.kind not in allowed:
            raise InputError(f"The index {found.name} {cures[found.kind]}.")
    return chosen


def _look_up(name: str) -> Index:
    if name not in INDICES:
        close = difflib.get_close_matches(str(name), INDICES, 1)
        hint = f"Did you mean {close[0]!r}?" if close else f"The indices are: {', '.join(INDICES)}."
        raise InputError(f"There is no index named {name!r}. {hint}")
    return INDICES[name]


def ratio(numerator: SupportsFloat, denominator: SupportsFloat, reason: str) -> float:
    """A quotient of two non-negative numbers. Over 0 it is infinite, a true limit; 0 over 0 is undefined."""
    if float(denominator) > 0:
        return float(numerator) / float(denominator)
    if float(numerator) > 0:
        return math.inf
    raise Undefined(reason)
