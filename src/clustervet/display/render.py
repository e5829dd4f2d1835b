"""Sentences and tables for a terminal or a notebook. Users' text is never read as markup."""

import shutil
import textwrap
from collections.abc import Iterable
from html import escape

from rich.cells import cell_len

from clustervet.display.table import Table
from clustervet.display.text import as_text

MAX_ROWS = 60
_GAP = "  "


def to_terminal(sections: Iterable[str | Table], width: int | None = None) -> str:
    """Plain text. A table wider than the terminal continues below, so that no figure is cut."""
    width = width or max(shutil.get_terminal_size((110, 0)).columns, 40)
    parts = (
        _grid(part, width)
        if isinstance(part, Table)
        else textwrap.fill(as_text(part), width, break_on_hyphens=False)
        for part in sections
    )
    return "\n\n".join(parts)


def to_html(sections: Iterable[str | Table]) -> str:
    """An HTML fragment."""
    parts = (_html_table(p) if isinstance(p, Table) else f"<p>{escape(as_text(p))}</p>" for p in sections)
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _caption(table: Table) -> str:
    cut = f" (the first {MAX_ROWS} of {len(table):,} rows)" if len(table) > MAX_ROWS else ""
    return as_text(table.title + cut).strip()


def _grid(table: Table, width: int) -> str:
    rows = [[as_text(name) for name in table.columns], *table.cells(MAX_ROWS)]
    first, *others = (
        _padded(cells, table.is_numeric(name))
        for name, cells in zip(table.columns, zip(*rows, strict=True), strict=True)
    )
    panels = [first]
    for column in others:
        if panels[-1] is not first and cell_len(panels[-1][0] + _GAP + column[0]) > width:
            panels.append(first)
        panels[-1] = [left + _GAP + right for left, right in zip(panels[-1], column, strict=True)]
    body = "\n\n".join("\n".join(line.rstrip() for line in panel) for panel in panels)
    return f"{_caption(table)}\n{body}".lstrip("\n")


def _padded(cells: Iterable[str], right: bool) -> list[str]:
    header, *body = cells
    size = max(map(cell_len, [header, *body]))
    fills = ((cell, " " * (size - cell_len(cell))) for cell in [header, "-" * size, *body])
    return [fill + cell if right else cell + fill for cell, fill in fills]


def _html_table(table: Table) -> str:
    sides = ["right" if table.is_numeric(name) else "left" for name in table.columns]

    def row(tag: str, cells: Iterable[str]) -> str:
        aligned = zip(sides, cells, strict=True)
        return (
            "<tr>"
            + "".join(f'<{tag} style="text-align:{s}">{escape(c)}</{tag}>' for s, c in aligned)
            + "</tr>"
        )

    head = row("th", map(as_text, table.columns))
    body = "".join(row("td", cells) for cells in table.cells(MAX_ROWS))
    return f"<table><caption>{escape(_caption(table))}</caption><thead>{head}</thead><tbody>{body}</tbody></table>"
