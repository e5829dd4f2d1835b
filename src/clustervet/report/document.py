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
        """Format the report as strict JSON.

        Returns
        -------
        str
            The JSON text. It holds nothing that has an entry for each row.
        """
        return json.dumps(self.overview(), indent=1, allow_nan=False) + "\n"

    def to_markdown(self) -> str:
        """Format the report as Markdown.

        Returns
        -------
        str
            The text and tables, without the figures.
        """
        return as_markdown(self.summary())

    def to_html(self) -> str:
        """Format the report as a web page.

        Returns
        -------
        str
            One page of HTML that holds its figures and needs no network.
        """
        return as_html(self.summary(), partial(plot, self))

    def save(self, path: str | Path) -> Path:
        """Write the report to a file, either whole or not at all.

        Parameters
        ----------
        path : str or Path
            Where to write. The ending chooses the format: ".html", ".md" or ".json".

        Returns
        -------
        Path
            The path that was written.

        Examples
        --------
        >>> import tempfile, clustervet as cv
        >>> report = cv.vet([[0], [1], [4], [5]], ["a", "a", "b", "b"])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     report.save(f"{folder}/report.md").name
        'report.md'
        """
        from clustervet.files import write_whole

        write_whole(path, getattr(self, f"to_{format_of(path)}")(), self.inputs)
        return Path(path)


def format_of(path: str | Path) -> str:
    if Path(path).suffix.lower() not in _FORMATS:
        raise InputError(f"A report is saved as .html, .md or .json; {path} is none of them.")
    return _FORMATS[Path(path).suffix.lower()]
