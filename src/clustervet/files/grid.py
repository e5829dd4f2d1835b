"""Rows of text cells, of any lengths, gathered block by block into columns."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustervet.arrays import Ints
from clustervet.files.limits import check_shape
from clustervet.files.table import Cells, Dialect


@dataclass
class Grid:
    """The rows that hold anything and that the user did not skip."""

    dialect: Dialect
    count: int = 0
    width: int = 0
    _blocks: list[tuple[Cells, int]] = field(default_factory=list)  # cells column after column; rows
    _shapes: list[Ints] = field(default_factory=list)

    def add(self, rows: Cells, lines: Ints) -> None:
        """Take in an Arrow array of lists of text, and the line of each."""
        cells, offsets = rows.values, rows.offsets.to_numpy()
        filled = pc.and_not(pc.not_equal(cells, ""), pc.utf8_is_space(cells)).to_numpy(zero_copy_only=False)
        last_filled = np.maximum.accumulate(np.r_[0, np.arange(1, len(cells) + 1) * filled])
        extents = last_filled[offsets[1:]] - offsets[:-1]
        keep = extents > 0
        for span in self.dialect.skip_lines:
            keep &= (lines < span.start) | (lines >= span.stop)
        if not keep.any():
            return
        starts, lengths, extents = offsets[:-1][keep], np.diff(offsets)[keep], extents[keep]
        self.count, self.width = self.count + len(starts), max(self.width, int(extents.max()))
        check_shape(self.count, self.width)
        across = np.arange(extents.max())[:, None]
        order = pa.array((starts + across).ravel(), mask=(across >= lengths).ravel())
        self._blocks.append((cells.take(order).fill_null(""), len(starts)))
        self._shapes.append(np.stack([lines[keep], lengths, extents]))

    def shapes(self) -> Ints:
        """For each row: its line, its number of cells, and that number less the blank cells at its end."""
        return np.concatenate(self._shapes, axis=1)

    def column(self, j: int) -> Cells:
        return pa.chunked_array(
            [cells.slice(j * n, n) if j * n < len(cells) else pa.repeat("", n) for cells, n in self._blocks]
        )
