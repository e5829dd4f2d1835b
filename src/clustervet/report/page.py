"""A summary as one HTML file that needs no network and runs no script."""

from base64 import b64encode
from collections.abc import Callable
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

from clustervet.display import Table
from clustervet.display.render import html_table, readable
from clustervet.report.evidence import SHOWN
from clustervet.report.summary import Block, Figure, Summary
from clustervet.report.tables import Prose

if TYPE_CHECKING:
    from jinja2 import Environment
    from matplotlib.axes import Axes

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
    templates.filters["text"] = readable
    return templates


def _runs(blocks: list[Block], draw: Callable[[str], "Axes"]) -> list[tuple[bool, list[Any]]]:
    """Runs of figures, which stand side by side, and of other blocks."""

    def view(block: Block) -> Any:
        if isinstance(block, Table):
            return {"html": html_table(block, SHOWN, prose=isinstance(block, Prose))}
        return _figure(block, draw) if isinstance(block, Figure) else block

    return [
        (figures, list(map(view, run))) for figures, run in groupby(blocks, lambda b: isinstance(b, Figure))
    ]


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
