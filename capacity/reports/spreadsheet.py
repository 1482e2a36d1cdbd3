"""Rows as CSV, with a column for every value in their JSON."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter
from types import NoneType
from typing import Any

import msgspec

from capacity.reports.columns import Column
from capacity.reports.paths import written_once
from capacity.reports.redaction import to_builtins, to_json

LINE_END = "\r\n"
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@]")
_PLAIN = re.compile(r"\w[\w./-]*")
"""Neither a formula nor in need of quotes."""


def to_csv(rows: Sequence[object], columns: Sequence[Column]) -> str:
    return LINE_END.join([*csv_lines(rows, columns), ""])


def csv_lines(rows: Sequence[object], columns: Sequence[Column]) -> Iterator[str]:
    """`columns` heads a file that has no rows."""
    cells = dict(_columns(rows)) if rows else {column.path: [] for column in columns}
    return map(",".join, chain([map(_written, cells)], zip(*cells.values(), strict=True)))


def _columns(values: Sequence[Any], path: str = "") -> Iterator[tuple[str, Iterable[str]]]:
    """Column by column, so that each distinct value is written once. Row by row takes three times as long."""
    kinds = set(map(type, values))
    if (parts := _parts(values, kinds)) is not None:
        for name, part in parts:
            yield from _columns(part, f"{path}.{name}".lstrip("."))
    elif (cells := _simple_cells(values, kinds)) is not None:
        yield path, cells
    # What is left holds messages, times or lists, or structs with gaps between them.
    elif set(map(type, plain := to_builtins(values))) - {NoneType} in ({str}, {dict}):
        yield from _columns(plain, path)
    else:
        yield path, map(_written, plain)


def _parts(values: Sequence[Any], kinds: set[type]) -> Iterable[tuple[str, list[Any]]] | None:
    """The fields of structs, or the keys of dicts."""
    if len(kinds) == 1 and isinstance(first := values[0], msgspec.Struct):
        names = zip(first.__struct_fields__, first.__struct_encode_fields__, strict=True)
        return ((key, list(map(attrgetter(name), values))) for name, key in names)
    if kinds - {NoneType} == {dict}:
        keys = dict.fromkeys(chain.from_iterable(filter(None, values)))
        return ((key, [each.get(key) if each else None for each in values]) for key in keys)
    return None


def _simple_cells(values: Sequence[Any], kinds: set[type]) -> Iterable[str] | None:
    if kinds == {str} and all(map(_PLAIN.fullmatch, set(values))):
        return values
    if kinds <= {str, int, float, NoneType} or (kinds == {tuple} and set(map(type, chain(*values))) <= {str}):
        return written_once(_written, values, kinds)
    return None


def _written(value: object) -> str:
    if type(value) in (int, float):
        return str(value)
    line = io.StringIO()
    csv.writer(line).writerow([as_cell(value), ""])
    return line.getvalue().removesuffix(f",{LINE_END}")


def as_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    if isinstance(value, list | tuple):
        return as_cell("; ".join([each if isinstance(each, str) else to_json(each).decode() for each in value]))
    return to_json(value).decode() if isinstance(value, bool | dict) else value
