"""Reports as tables in a terminal."""

import sys
from collections.abc import Iterator, Sequence
from itertools import islice, repeat

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from capacity.reports.columns import Column, shown_columns

GAP = "  "


def printable(text: str) -> str:
    """Control characters spelled out, so that no name can move the cursor or recolour the terminal."""
    return text if text.isprintable() else "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def print_rows(rows: Sequence[object], columns: Sequence[Column]) -> None:
    """A line for each row, never cut or wrapped, so that `grep` and `less -S` work.

    Rich styles the heading only: its tables take a millisecond a row, and a cluster has 150,000 pods.
    """
    lines = map(GAP.join, zip(*(_aligned(each, rows) for each in shown_columns(columns, rows)), strict=True))
    heading = "\n".join(line.rstrip() for line in islice(lines, 2) if line.strip())
    Console().print(Text(heading, style="bold"), soft_wrap=True)
    print_lines(map(str.rstrip, lines))


def print_lines(lines: Iterator[str], end: str = "\n") -> None:
    """In batches, as standard output may be unbuffered."""
    while batch := list(islice(lines, 1000)):
        sys.stdout.write(end.join([*batch, ""]))


def _aligned(column: Column, rows: Sequence[object]) -> Iterator[str]:
    """The label takes two lines, which keeps columns of numbers narrow."""
    above, _, below = column.label.rpartition(" ")
    cells, pad = [above, below, *column.texts(rows)], str.rjust if column.unit.numeric else str.ljust
    whole = "".join(cells)
    if not whole.isprintable():
        cells = list(map(printable, cells))
    if whole.isascii():
        return map(pad, cells, repeat(max(map(len, cells))))
    # A character may take two places, or none.
    widths = {cell: cell_len(cell) for cell in set(cells)}
    widest = max(widths.values())
    return map({cell: pad(cell, widest - width + len(cell)) for cell, width in widths.items()}.__getitem__, cells)


def print_object(row: object, columns: Sequence[Column]) -> None:
    """A line for each column."""
    table = Table.grid(padding=(0, len(GAP)))
    table.add_column(style="bold")
    for column in shown_columns(columns, [row]):
        lines = column.text(row).split("\n")
        table.add_row(Text(column.label), Text("\n".join(map(printable, lines))))
    Console().print(table)
