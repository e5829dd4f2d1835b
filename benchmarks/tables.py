"""Markdown tables, printed a row at a time."""


def print_row(*cells):
    """A float is a share."""
    shown = (f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_table(header, rows):
    print_header(*header)
    for row in rows:
        print_row(*row)
