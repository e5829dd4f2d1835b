"""How much input is accepted. Each limit is checked before the memory is spent."""

from clustervet.errors import InputError

LIMITS = {
    "bytes": 4 * 2**30,  # after decompression
    "bytes of workbook": 2**30,  # unzipped; a workbook costs far more memory a byte than text
    "cells": 250_000_000,
    "cells of workbook": 50_000_000,
    "columns": 200_000,
    "columns of sparse matrix": 2**24,
    "lines": 50_000_000,
    "characters in a line": 2**24,
}


def check_limit(amount: int, unit: str) -> None:
    if amount > LIMITS[unit]:
        raise InputError(
            f"it holds more than the limit of {LIMITS[unit]:,} {unit}; "
            "pass a part of it, or save the numbers as .npy, which has no limit"
        )


def check_shape(rows: int, columns: int) -> None:
    check_limit(columns, "columns")
    check_limit(rows * columns, "cells")
