"""From a space to its views, and from labels on the sampled rows back to all rows."""

from collections.abc import Callable, Sequence

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.display import counted, listed
from clustervet.geometry.columns import columns_of
from clustervet.geometry.propagate import completed, nearest_in_view
from clustervet.geometry.sample import MOST_ROWS, Sample
from clustervet.geometry.ties import copies_of, steps_of, trimmed, without_repeats
from clustervet.geometry.view import BLUR, View
from clustervet.inputs.embedding import picture_columns
from clustervet.runtime.blocks import in_order, slices
from clustervet.runtime.libraries import single_blas_thread
from clustervet.spaces import Space

GIVEN, STANDARDISED = "given", "standardised"
FEWEST_ROWS = 5  # a smaller cluster cannot be told from outliers
_UNEQUAL_UNITS = 3.0  # columns whose spreads differ by less are viewed only as given
_ROWS_BY_PYTHON = 1000  # where each distance is a call to the user's function


class Geometry:
    """The rows of a space that the judge reads, and its `views` of them. Equal rows alone have no view.

    Attributes
    ----------
    drawn, rows : array
        The sampled rows, in random order; and those that count towards the density, as repeats may not.
    values : array
        The numeric columns of `rows`.
    originals : array
        For each of `rows`, the first of them that equals it.
    """

    @single_blas_thread()
    def __init__(self, space: Space, size: int = MOST_ROWS, weights: Floats | None = None) -> None:
        self.space = space
        sample = Sample.of(
            space, min(size, _ROWS_BY_PYTHON) if space.metric.endswith("()") else size, weights
        )
        self.columns = columns_of(space, sample.rows)
        if sample.rate < 1 and weights is None and (read := self.columns.read):
            centre, spreads = self.columns.values[0], _spreads(self.columns.values)
            fuller = sample.with_rare_groups(lambda rows: (read(rows) - centre) / spreads, self._step)
            if len(fuller.places) > len(sample.places):
                sample, self.columns = fuller, columns_of(space, fuller.rows)
        self.drawn = sample.rows[np.sort(np.unique(sample.places, return_index=True)[1])]
        kept, values = without_repeats(self.columns.values, np.random.default_rng(0), not self.columns.read)
        self.views = self._views(values)
        self.sample = sample.subset(kept)
        self.rows, self.values = self.sample.rows, self.columns.values[kept]
        self.originals = copies_of(self.values)

    @property
    def _step(self) -> int:
        return max(2**21 // max(self.space.data.shape[1], 256), 256)

    def _views(self, values: Floats) -> list[View]:
        """The columns as given and, where their units differ, standardised."""
        least = np.maximum(1e-14 * np.abs(values).max(axis=0), 1e-140)  # whose square does not underflow
        varied, weights = np.ptp(values, axis=0) > least, self.columns.weights
        if not varied.any():
            return []
        steps = steps_of(values) * varied
        views = [View(GIVEN, values, steps, 1.0 * varied)]
        if weights is not None:
            # A category splits the rows so cleanly that, standardised in full, it would outweigh the numbers.
            spreads = np.hypot(_spreads(values), 2 * BLUR * views[0].steps) / np.where(varied, weights, 1)
            if spreads[varied].max() > _UNEQUAL_UNITS * spreads[varied].min():
                views.append(View(STANDARDISED, values, steps, varied / spreads))
        return views

    @property
    def notes(self) -> list[str]:
        """What a result says of the rows that it rests on."""
        repeats = len(self.drawn) - len(self.rows)
        axes = picture_columns(self.space.columns)
        notes = {
            f"The columns {listed(axes, 3)} are a picture, which makes islands even out of noise, so no gap in them is "
            "evidence of groups. Give the features that it was drawn from.": axes,
            f"Judged on a sample of {len(self.drawn):,} of the {self.space.n:,} rows.": self.sample.rate < 1,
            f"{counted(repeats, 'repeated row')} did not count towards the density.": repeats > 0,
        }
        return [note for note, applies in notes.items() if applies]

    def view(self, name: str) -> View:
        return self.views[-1 if name == STANDARDISED else 0]

    def read(self, codes: Ints) -> Ints:
        """From codes for all rows to those of the sampled ones."""
        return self.sample.read(codes)

    def tidied(self, labels: Ints, view: View | None = None) -> Ints:
        """With equal rows together, outliers in the nearest cluster, and the largest cluster first."""
        labels = by_size(labels[self.originals])
        sizes = np.bincount(labels + 1)[labels + 1]
        kept = (labels >= 0) & (sizes >= self.fewest_rows)
        if kept.all() or not kept.any():
            return labels * kept
        return by_size(completed((view or self.views[-1]).space, np.where(kept, labels, -1))[self.originals])

    @property
    def fewest_rows(self) -> int:
        """Of a cluster that can be judged."""
        return min(FEWEST_ROWS, max(len(self.rows) // 10, 2))

    @single_blas_thread()
    def of_all_rows(self, label: Callable[[Floats], Ints]) -> Ints:
        """What `label` makes of every row's `values`. Where only distances are known, the nearest sampled row's."""
        if (read := self.columns.read) is None:
            return self.propagate([label(self.values)], self.views[0] if self.views else None)[0]
        parts = slices(self.space.n, self._step)
        return np.concatenate(
            list(in_order(lambda p: label(read(np.arange(p.start, p.stop))), parts, "Labelling"))
        )

    @single_blas_thread()
    def propagate(self, labellings: Sequence[Ints], view: View | None) -> list[Ints]:
        """From labels of the sampled rows to labels for all: each other row takes those of its nearest."""
        sources = np.full(self.space.n, -1)
        sources[self.rows] = np.arange(len(self.rows))
        others, cells = (
            np.flatnonzero(sources < 0),
            np.unique(labellings, axis=1, return_inverse=True)[1].ravel(),
        )
        if view is None or not (len(others) and cells.any()):
            sources[others] = 0
        elif read := self.columns.read:
            sources[others] = nearest_in_view(
                view, cells, lambda rows: view.place(read(rows)), others, self._step
            )
        else:
            sources = completed(self.space, sources)
        sources = self.sample.shared_by_copies(sources)
        return [labels[sources] for labels in labellings]


def by_size(labels: Ints) -> Ints:
    """Codes from 0 for the largest cluster, with -1 kept for noise."""
    names, firsts, slots, sizes = np.unique(labels, True, True, True)
    return np.where(names < 0, -1, np.lexsort((firsts, -sizes, names < 0)).argsort())[slots]


def _spreads(values: Floats) -> Floats:
    """Each column's standard deviation, with its extremes pulled in unless it has no other."""
    ordered, trim = np.sort(values, axis=0), trimmed(len(values))
    spreads = ordered.clip(ordered[trim], ordered[-1 - trim]).std(axis=0)
    return np.where(
        ordered[trim] < ordered[-1 - trim], spreads, np.where(values.std(axis=0), values.std(axis=0), 1)
    )
