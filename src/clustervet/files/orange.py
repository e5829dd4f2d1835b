"""Orange's two rows below the header, which give each column's type and role."""

import re

from clustervet.files.numbers import is_number
from clustervet.files.table import RawTable

_TYPE = re.compile(r"c|d|s|t|continuous|discrete|string|text|time|(\S+ )+\S+|")
_ROLE = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S*) ?)*")
_ROLES = {"c": "the file's class", "m": "marked as meta", "i": "marked to ignore", "w": "the file's weights"}


def declarations(rows: list[list[str]]) -> list[list[str]]:
    """Those of the first rows below a header that are Orange's. An empty row of roles is not among `rows`."""
    types, *rest = ([cell.strip() for cell in row] for row in rows)
    if len(types) < 2 or not all(map(_TYPE.fullmatch, types)):
        return []
    roles = [row for row in rest[:1] if all(map(_ROLE.fullmatch, row))]
    # Letters alone may be data, unless a "c" stands above a number, or a row of roles follows.
    sure = (
        {"continuous", "discrete"} & set(types)
        or any(kind == "c" and is_number(cell) for row in rest for kind, cell in zip(types, row, strict=True))
        or (roles and {"class", "meta"} & set(roles[0]) and "d" in types)
    )
    return [types, *roles] if sure else []


def declare(table: RawTable, types: list[str], roles: list[str] | None = None) -> None:
    """Enter what the rows say of the columns."""
    table.nominal = {j for j, kind in enumerate(types) if kind not in ("c", "continuous", "t", "time", "")}
    for j, cell in enumerate((roles or [])[: len(table.names)]):
        if flags := [word for word in cell.split() if "=" not in word]:
            table.roles[j] = _ROLES[flags[0][0]]
    table.notes.append("Read the rows below the header as Orange's types and roles of the columns.")
