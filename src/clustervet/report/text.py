"""A summary as plain text, and as Markdown. Neither has figures."""

import re
import textwrap
from collections.abc import Iterable

from rich.cells import cell_len, set_cell_size

from clustervet.display import Table, as_text
from clustervet.display.render import MAX_ROWS, caption, terminal_width, to_terminal, wrapped
from clustervet.report.evidence import SHOWN
from clustervet.report.summary import Block, Figure, Summary
from clustervet.report.tables import Lines, Prose

_WIDEST = 110
# What Markdown, or GitHub's dialect of it, would read as markup, maths or a link.
_MARKUP = re.compile(r"[\\`*\[\]<>|#&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.I)
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?= |$|-)")


def as_screen(summary: Summary, more: str) -> str:
    """About one screen: the verdict, a glance at the evidence, and what to do next. `more` says how to get the rest."""
    steps = [_wrapped(f"{why} {what}", "- ") for why, what in summary.steps]
    told = {what for _, what in summary.steps}
    also = [
        _wrapped(f"{finding.level.capitalize()}: {finding.title}.", "- ")
        for finding in summary.findings
        if finding.advice not in told
    ]
    parts = [
        _opening(summary),
        *_blocks(summary.glance),
        "\n".join(["What to do next", *steps, *also]),
        _wrapped(more),
    ]
    return "\n\n".join(parts)


def as_terminal(summary: Summary) -> str:
    parts = [_opening(summary), _wrapped(summary.scope)]
    for finding in summary.findings:
        lead = f"{finding.level.capitalize() + ':':9}"
        lines = (
            _wrapped(finding.title, lead),
            _wrapped(finding.evidence, " " * 9),
            _wrapped(finding.advice, "Try:     "),
        )
        parts.append("\n".join(lines))
    for title, blocks in summary.chapters:
        shown = _blocks(blocks)
        parts += [f"\n{_heading(title)}\n" + "\n\n".join(shown)] if shown else []
    # In a terminal, the top has scrolled away by now.
    again = _wrapped(f"{summary.verdict.headline} {summary.verdict.detail}")
    return "\n\n".join([*parts, f"\n{_heading('The verdict again', '=')}\n{again}"])


def _opening(summary: Summary) -> str:
    return f"{_heading(summary.verdict.headline, '=')}\n{_wrapped(summary.verdict.detail)}".rstrip()


def _heading(text: str, rule: str = "-") -> str:
    return f"{_wrapped(text)}\n{rule * _width()}"


def _wrapped(text: str, first: str = "") -> str:
    return wrapped(text, _width(), first)


def _blocks(blocks: Iterable[Block]) -> list[str]:
    shown = (block for block in blocks if not isinstance(block, Figure))
    return [prose(block) if isinstance(block, Prose) else to_terminal([block], _width()) for block in shown]


def _width() -> int:
    return min(terminal_width(), _WIDEST)


def prose(table: Prose) -> str:
    """The sentences go beside the other columns if they leave room, and else below."""
    (*others, last), width = table.columns, _width()
    lines = to_terminal([table.select(*others)], 10**6).split("\n")
    sentences = [as_text(last), "-" * len(last), *(row[-1] for row in table.cells(MAX_ROWS))]
    start = len(lines) - len(sentences)
    margin = len(lines[start + 1]) + 2
    for place, sentence in enumerate(sentences, start):
        if isinstance(table, Lines):
            lines[place] = (set_cell_size(lines[place], margin) + _items(sentence, width - margin)).rstrip()
        elif margin <= width - 45:
            hanging = f"\n{' ' * margin}".join(textwrap.wrap(sentence, width - margin))
            lines[place] = (set_cell_size(lines[place], margin) + hanging).rstrip()
        elif place > start + 1:
            lines[place] += "".join(f"\n    {line}" for line in textwrap.wrap(sentence, width - 4))
    return "\n".join(lines)


def _items(text: str, room: int) -> str:
    """As many of a list's items as have room, and two at the least."""
    items = text.split(", ")
    while len(items) > 2 and cell_len(", ".join(items)) > room:
        items.pop()
    return ", ".join(items)


def as_markdown(summary: Summary) -> str:
    verdict = summary.verdict
    parts = [
        f"# {_inert(summary.title)}",
        f"**{_inert(verdict.headline)}** {_inert(verdict.detail)}",
        _inert(summary.scope),
    ]
    parts += ["## What to do next"] if summary.steps else []
    parts += [f"**{_inert(why)}** {_inert(what)}" for why, what in summary.steps]
    parts += ["## Findings"] if summary.findings else []
    for finding in summary.findings:
        title = f"### {finding.level.capitalize()}: {_inert(finding.title)}"
        parts += [title, _inert(finding.evidence), f"**Try:** {_inert(finding.advice)}"]
    for title, blocks in summary.chapters:
        shown = [
            _pipes(b) if isinstance(b, Table) else _inert(b) for b in blocks if not isinstance(b, Figure)
        ]
        parts += [f"## {title}", *shown] if shown else []
    return "\n\n".join(parts) + "\n"


def _pipes(table: Table) -> str:
    sides = ["--:" if table.is_numeric(name) else "---" for name in table.columns]
    head, *body = ([_inert(cell) for cell in row] for row in [table.columns, *table.cells(SHOWN)])
    grid = "\n".join(f"| {' | '.join(row)} |" for row in [head, sides, *body])
    return f"{_inert(caption(table, SHOWN))}\n\n{grid}".lstrip()


def _inert(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", as_text(text).strip()))
