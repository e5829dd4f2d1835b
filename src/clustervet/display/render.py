"""Sentences and tables for a terminal or a notebook. Users' text is never read as markup."""

import shutil
import textwrap
from collections.abc import Iterable
from html import escape
from typing import Any, Protocol

from rich.cells import cell_len

from clustervet.display.text import as_text, name_of, shortened

MAX_ROWS = 60
_GAP = "  "
_LONGEST_TEXT = 1500
_STYLE = ".clustervet-result .name { text-align: left } .clustervet-result .number { text-align: right }"


class Tabular(Protocol):
    """What is read of a `Table`. That class prints itself through this module, which so cannot import it."""

    title: str
    labels: set[str]

    @property
    def columns(self) -> list[str]: ...
    def __len__(self) -> int: ...
    def is_numeric(self, name: str) -> bool: ...
    def cells(self, limit: int | None = None) -> list[list[str]]: ...


def terminal_width() -> int:
    return max(shutil.get_terminal_size((110, 0)).columns, 40)


def wrapped(text: str, width: int, first: str = "") -> str:
    """A paragraph that starts with `first`, and hangs below its end."""
    indent = " " * len(first)
    return textwrap.fill(
        as_text(text), width, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
    )


def to_terminal(sections: Iterable[str | Tabular], width: int | None = None) -> str:
    """Plain text. A table wider than the terminal continues below, so that no figure is cut."""
    width = width or terminal_width()
    return "\n\n".join(
        wrapped(part, width) if isinstance(part, str) else _grid(part, width) for part in sections
    )


def to_html(sections: Iterable[str | Tabular]) -> str:
    """An HTML fragment."""
    parts = (
        f"<p>{escape(as_text(part))}</p>" if isinstance(part, str) else html_table(part, MAX_ROWS)
        for part in sections
    )
    body = f"<style>{_STYLE}</style>{''.join(parts)}"
    return f'<div class="clustervet-result tex2jax_ignore mathjax_ignore">{body}</div>'


def caption(table: Tabular, limit: int) -> str:
    cut = f" (the first {limit} of {len(table):,} rows)" if len(table) > limit else ""
    return as_text(table.title + cut).strip()


def _grid(table: Tabular, width: int) -> str:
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
    return f"{caption(table, MAX_ROWS)}\n{body}".lstrip("\n")


def _padded(cells: Iterable[str], right: bool) -> list[str]:
    header, *body = cells
    size = max(map(cell_len, [header, *body]))
    fills = ((cell, " " * (size - cell_len(cell))) for cell in [header, "-" * size, *body])
    return [fill + cell if right else cell + fill for cell, fill in fills]


def html_table(table: Tabular, limit: int, prose: bool = False) -> str:
    """Each cell's class is "number" or "name"; with `prose`, that of the last column is "prose"."""
    kinds = ["number" if table.is_numeric(name) else "name" for name in table.columns]
    if prose:
        kinds[-1] = "prose"
    head = "".join(
        f'<th scope="col" class="{kind}">{_inert(name if kind == "prose" else name_of(name))}</th>'
        for name, kind in zip(table.columns, kinds, strict=True)
    )
    rows = (
        "".join(
            f'<td class="{kind}">{_inert(name_of(cell) if name in table.labels else cell)}</td>'
            for name, kind, cell in zip(table.columns, kinds, cells, strict=True)
        )
        for cells in table.cells(limit)
    )
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    opening = '<table class="prose">' if prose else "<table>"
    if title := caption(table, limit):
        opening += f"<caption>{_inert(title)}</caption>"
    return f"{opening}\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody></table>"


def readable(value: Any) -> str:
    """Text for a page: so short that no label, however long, makes the file large."""
    return shortened(as_text(value), _LONGEST_TEXT)


def _inert(value: Any) -> str:
    return escape(readable(value))
