"""What the results that can be saved as a report have in common."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from clustervet.errors import InputError
from clustervet.plots import plot
from clustervet.report.page import as_html
from clustervet.report.summary import Summary
from clustervet.report.text import as_markdown

_FORMATS = {".html": "html", ".htm": "html", ".md": "markdown", ".markdown": "markdown", ".json": "json"}


class Document:
    """`inputs` are the files that were read, which `save` never replaces."""

    inputs: tuple[Path, ...]

    def summary(self) -> Summary:
        """What the terminal, a notebook, HTML and Markdown all show."""
        raise NotImplementedError

    def overview(self) -> dict[str, Any]:
        """Plain data, fit for strict JSON. It holds nothing that is as long as the data."""
        raise NotImplementedError

    def to_json(self) -> str:
        return json.dumps(self.overview(), indent=1, allow_nan=False) + "\n"

    def to_markdown(self) -> str:
        return as_markdown(self.summary())

    def to_html(self) -> str:
        """One page, with its figures, that needs no network."""
        return as_html(self.summary(), partial(plot, self))

    def save(self, path: str | Path) -> Path:
        """Write .html, .md or .json, whole or not at all."""
        from clustervet.files import write_whole

        write_whole(path, getattr(self, f"to_{format_of(path)}")(), self.inputs)
        return Path(path)


def format_of(path: str | Path) -> str:
    if Path(path).suffix.lower() not in _FORMATS:
        raise InputError(f"A report is saved as .html, .md or .json; {path} is none of them.")
    return _FORMATS[Path(path).suffix.lower()]
