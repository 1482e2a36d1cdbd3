"""How a report's values are labelled, written and linked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from types import NoneType
from typing import Any

from django.utils import timezone

from capacity.analysis import cost
from capacity.kube.units import UNKNOWN, format_bytes, format_cores, format_number, format_percent
from capacity.reports.paths import reader, values_at, written_once


class Link:
    """To a page of the same cluster and snapshot: its URL name, its further arguments, and a query."""

    def __init__(self, page: str, /, *args: str, **query: object) -> None:
        self.page, self.args, self.query = page, args, query


@dataclass(frozen=True)
class Unit:
    write: Callable[[Any], str]
    numeric: bool = True
    """It is set flush right, sorts largest first, and is not searched."""
    additive: bool = False
    """It is summed when rows are grouped by a label."""
    meter: bool = False
    """It is a share of something, which a page draws as a bar."""
    prose: bool = False
    """It is a sentence, which may wrap."""
    total: Callable[[Sequence[Any]], Any] = lambda values: round(sum(values), 6)
    """How an additive one is summed."""

    @property
    def css(self) -> str:
        return "prose" if self.prose else "num" if self.numeric and not self.meter else "nowrap"


def _text(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _moment(value: date) -> str:
    return f"{timezone.localtime(value):%Y-%m-%d %H:%M %Z}" if isinstance(value, datetime) else value.isoformat()


TEXT = Unit(_text, numeric=False)
PROSE = Unit(_text, numeric=False, prose=True)
FLAG = Unit(lambda flag: "yes" if flag else "no", numeric=False)
TIME = Unit(_moment, numeric=False)
COUNT = Unit("{:,}".format, additive=True)
CORES = Unit(format_cores, additive=True)
BYTES = Unit(format_bytes, additive=True)
NUMBER = Unit(format_number)
PERCENT = Unit(format_percent)
FILL = Unit(format_percent, meter=True)
RATIO = Unit("{:.2f}×".format)
MONEY = Unit(str, additive=True, total=cost.total)


@dataclass(frozen=True)
class Column:
    path: str
    label: str
    unit: Unit = TEXT
    link: Callable[[Any], Link | None] | None = None
    words: Callable[[Any], str] | None = None
    """From the row to the text that stands for a value, where its unit alone would mislead."""
    cell: Callable[[Any], str] | None = None
    """From the row to what a page shows instead of text, such as a badge. Only safe strings are markup."""
    sort_by: str = ""
    """Another path to sort on, such as a severity's rank."""
    optional: bool = False
    """Tables leave it out where no row shown has a value."""
    on_page: bool = True
    """False leaves it to the terminal and to sums by label, where a page has no room."""

    @cached_property
    def value(self) -> Callable[[Any], Any]:
        return reader(self.path)

    def text(self, row: object) -> str:
        return self.words(row) if self.words else self._written(self.value(row))

    def texts(self, rows: Sequence[object]) -> Iterable[str]:
        """The `text` of each, at a fraction of the cost."""
        if self.words:
            return map(self.words, rows)
        values = values_at(self.path, rows)
        kinds = set(map(type, values))
        if kinds == {str} and self.unit is TEXT:
            return values
        is_plain = kinds <= {str, int, float, NoneType}
        return written_once(self._written, values, kinds) if is_plain else map(self._written, values)

    def _written(self, value: object) -> str:
        return UNKNOWN if value is None else self.unit.write(value)


def shown_columns(columns: Iterable[Column], rows: Sequence[object]) -> list[Column]:
    """Without the optional ones that would be empty."""
    return [each for each in columns if not each.optional or any(each.value(row) not in (None, []) for row in rows)]


def amount_columns(path: str, label: str, *, optional: bool = False, on_page: bool = True) -> tuple[Column, Column]:
    """The CPU and the memory of an amount."""
    return (
        Column(f"{path}.cpu", f"CPU {label}", CORES, optional=optional, on_page=on_page),
        Column(f"{path}.memory", f"Memory {label}", BYTES, optional=optional, on_page=on_page),
    )


def cost_column(path: str = "cost", label: str = "Monthly cost", *, on_page: bool = True) -> Column:
    """For a `Cost`, which is written with "~" where it is an estimate."""
    return Column(path, label, MONEY, sort_by=f"{path}.monthly", on_page=on_page)


def to_node(name: str = "node") -> Callable[[Any], Link | None]:
    """Links to the node that a field names."""
    return lambda row: Link("node", node) if (node := getattr(row, name)) else None


def to_namespace(row: Any) -> Link | None:
    return Link("namespace", row.namespace) if row.namespace else None


def to_workload(name: str = "workload") -> Callable[[Any], Link | None]:
    """Links to the workload that a field names, with the row's `namespace` and `kind`."""
    return lambda row: Link("workload", row.namespace, row.kind, each) if (each := getattr(row, name)) else None


NAMESPACE = Column("namespace", "Namespace", link=to_namespace)
