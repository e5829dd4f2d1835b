"""How results show themselves: tables, plain data, the terminal and notebooks."""

from clustervet.display.result import HIDDEN, Result, plain
from clustervet.display.spelling import spelled
from clustervet.display.table import Table
from clustervet.display.text import (
    as_text,
    brief,
    chance,
    clauses,
    counted,
    listed,
    name_of,
    percent,
    quoted,
    quoted_list,
    rounded,
    shortened,
    show,
)

__all__ = [
    "HIDDEN",
    "Result",
    "Table",
    "as_text",
    "brief",
    "chance",
    "clauses",
    "counted",
    "listed",
    "name_of",
    "percent",
    "plain",
    "quoted",
    "quoted_list",
    "rounded",
    "shortened",
    "show",
    "spelled",
]
