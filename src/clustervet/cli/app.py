"""The program, and its commands in the order of its help."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

import clustervet as cv
from clustervet.cli.commands import chance, clusterings, reports, scores
from clustervet.cli.flags import with_flags

_COMMANDS: dict[str, list[Callable[..., Any]]] = {
    "Reports": [reports.report, reports.recheck, reports.demo],
    "Indices": [scores.score, scores.compare, scores.indices],
    "Clusterings": [clusterings.merge, clusterings.choose_k, clusterings.hierarchy],
    "Tests": [chance.tendency, chance.separation, chance.significance, chance.stability],
}

app = typer.Typer(
    help="Are the clusters real, how many are there, and which clustering is best? Start with: clustervet demo",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for panel, commands in _COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(with_flags(command))


def _version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"clustervet {cv.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_version)] = False,
) -> None:
    pass
