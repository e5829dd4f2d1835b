"""Figures of our own, and the bytes of their pictures."""

import io
import threading
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# In SVG, text stays text: it is smaller, and the reader's fonts have scripts that matplotlib's lack.
_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "clustervet"}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_drawing = threading.Lock()  # matplotlib's settings are global, so one thread borrows them at a time


class _ShownAxes(Axes):
    """Axes that a notebook shows, though pyplot knows nothing of them."""

    def _repr_png_(self) -> bytes:
        return _saved(self, "png", 100)


def new_axes() -> Axes:
    figure = Figure((5.2, 4.2), layout="constrained", gid="clustervet")
    return figure.add_subplot(axes_class=_ShownAxes)


def picture(draw: Callable[[], Axes], kind: str, dpi: int = 150) -> bytes:
    """What `draw` draws, as the content of a file, and the same whatever the user's settings are."""
    with _drawing, matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        return _saved(draw(), kind, dpi)


def _saved(ax: Axes, kind: str, dpi: int) -> bytes:
    stream = io.BytesIO()
    ax.figure.figure.savefig(stream, format=kind, dpi=dpi, metadata=_UNDATED.get(kind))
    return stream.getvalue()
