"""A summary as one HTML file that needs no network and runs no script."""

from base64 import b64encode
from collections.abc import Callable
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

from clustervet.display import Table, as_text, name_of
from clustervet.report.evidence import SHOWN
from clustervet.report.summary import Block, Figure, Summary
from clustervet.report.tables import Prose
from clustervet.report.text import caption

if TYPE_CHECKING:
    from jinja2 import Environment
    from matplotlib.axes import Axes

_LONGEST_TEXT = 1500  # so that no label, however long, makes the file large
_WIDE = 450  # points


def as_html(summary: Summary, draw: Callable[[str], "Axes"], whole: bool = True) -> str:
    """The page; or, for a notebook, only its body and style. `draw` draws a kind of figure."""
    chapters = [(title, _runs(blocks, draw)) for title, blocks in summary.chapters]
    template = _templates().get_template("page.html" if whole else "report.html")
    picture = summary.picture and _figure(summary.picture, draw)
    return template.render(summary._asdict(), chapters=chapters, picture=picture)


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("clustervet.report")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.filters["text"] = _cut
    return templates


def _cut(value: Any) -> str:
    text = as_text(value)
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"


def _runs(blocks: list[Block], draw: Callable[[str], "Axes"]) -> list[tuple[bool, list[Any]]]:
    """Runs of figures, which stand side by side, and of other blocks."""

    def view(block: Block) -> Any:
        return (
            _figure(block, draw)
            if isinstance(block, Figure)
            else _table(block)
            if isinstance(block, Table)
            else block
        )

    return [
        (figures, list(map(view, run))) for figures, run in groupby(blocks, lambda b: isinstance(b, Figure))
    ]


def _table(table: Table) -> dict[str, Any]:
    kinds = ["number" if table.is_numeric(name) else "name" for name in table.columns]
    if isinstance(table, Prose):
        kinds[-1] = "prose"
    head, *rows = (
        [
            (kind, _cut(cell if kind == "prose" else name_of(cell)))
            for kind, cell in zip(kinds, row, strict=True)
        ]
        for row in [table.columns, *table.cells(SHOWN)]
    )
    return {"caption": caption(table), "head": head, "rows": rows, "prose": isinstance(table, Prose)}


def _figure(figure: Figure, draw: Callable[[str], "Axes"]) -> dict[str, Any]:
    """As an image, in which ids cannot collide with another figure's and nothing can run."""
    from clustervet.plots.figures import picture

    try:
        svg = picture(lambda: draw(figure.kind), "svg")
    except Exception as error:  # one figure must not cost the page
        return {
            "data": None,
            "wide": False,
            "caption": f"The {figure.kind} plot failed ({type(error).__name__}: {error}).",
        }
    width = float(svg.partition(b' width="')[2].partition(b"pt")[0])
    return {
        "data": b64encode(svg).decode(),
        "wide": width > _WIDE,
        "caption": figure.caption,
        "kind": figure.kind,
    }
