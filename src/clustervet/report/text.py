"""A summary as plain text, and as Markdown. Neither has figures."""

import re
import shutil
import textwrap

from rich.cells import set_cell_size

from clustervet.display import Table, as_text
from clustervet.display.render import MAX_ROWS, to_terminal
from clustervet.report.summary import Figure, Summary
from clustervet.report.tables import Prose

_WIDEST = 110
# What Markdown, or GitHub's dialect of it, would read as markup, maths or a link.
_MARKUP = re.compile(r"[\\`*\[\]<>|#&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.I)
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?= |$|-)")


def caption(table: Table) -> str:
    cut = f" (the first {MAX_ROWS} of {len(table):,} rows)" if len(table) > MAX_ROWS else ""
    return as_text(table.title + cut).strip()


def as_terminal(summary: Summary) -> str:
    width = _width()

    def wrapped(text: str, first: str = "") -> str:
        return textwrap.fill(as_text(text), width, initial_indent=first, subsequent_indent=" " * len(first))

    def heading(text: str, rule: str = "-") -> str:
        return f"\n{wrapped(text)}\n{rule * width}"

    parts = [
        heading(summary.verdict.headline, "=").lstrip() + "\n" + wrapped(summary.verdict.detail),
        wrapped(summary.scope),
    ]
    for finding in summary.findings:
        lead = f"{finding.level.capitalize() + ':':9}"
        lines = (
            wrapped(finding.title, lead),
            wrapped(finding.evidence, " " * 9),
            wrapped(finding.advice, "Try:     "),
        )
        parts.append("\n".join(lines))
    for title, blocks in summary.chapters:
        shown = [
            prose(b) if isinstance(b, Prose) else to_terminal([b], width)
            for b in blocks
            if not isinstance(b, Figure)
        ]
        parts += [heading(title) + "\n" + "\n\n".join(shown)] if shown else []
    # In a terminal, the top has scrolled away by now.
    parts.append(
        heading("The verdict again", "=")
        + "\n"
        + wrapped(f"{summary.verdict.headline} {summary.verdict.detail}")
    )
    return "\n\n".join(parts)


def _width() -> int:
    return min(max(shutil.get_terminal_size((_WIDEST, 0)).columns, 40), _WIDEST)


def prose(table: Prose) -> str:
    """The sentences go beside the other columns if they leave room, and else below."""
    (*others, last), width = table.columns, _width()
    lines = to_terminal([table.select(*others)], 10**6).split("\n")
    sentences = [as_text(last), "-" * len(last), *(row[-1] for row in table.cells(MAX_ROWS))]
    start = len(lines) - len(sentences)
    margin = len(lines[start + 1]) + 2
    for place, sentence in enumerate(sentences, start):
        if margin <= width - 45:
            wrapped = f"\n{' ' * margin}".join(textwrap.wrap(sentence, width - margin))
            lines[place] = (set_cell_size(lines[place], margin) + wrapped).rstrip()
        elif place > start + 1:
            lines[place] += "".join(f"\n    {line}" for line in textwrap.wrap(sentence, width - 4))
    return "\n".join(lines)


def as_markdown(summary: Summary) -> str:
    verdict = summary.verdict
    parts = [
        f"# {_inert(summary.title)}",
        f"**{_inert(verdict.headline)}** {_inert(verdict.detail)}",
        _inert(summary.scope),
    ]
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
    head, *body = ([_inert(cell) for cell in row] for row in [table.columns, *table.cells(MAX_ROWS)])
    grid = "\n".join(f"| {' | '.join(row)} |" for row in [head, sides, *body])
    return f"{_inert(caption(table))}\n\n{grid}".lstrip()


def _inert(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", as_text(text).strip()))
