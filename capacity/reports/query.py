"""What is asked of a report, in the same words on a page, in the API and in the terminal, and the answer to it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, get_args

import msgspec

from capacity.accounts.scope import Scope
from capacity.inventory.contexts import ClusterContext
from capacity.kube.errors import HeadroomError, did_you_mean
from capacity.kube.message import Message
from capacity.reports.columns import Column
from capacity.reports.definition import Filter, Report, Result
from capacity.reports.grouping import grouped_report, groups
from capacity.reports.paths import reader, sortable_paths
from capacity.reports.redaction import visible

SEARCH, ORDERING, GROUP_BY = "search", "ordering", "group_by"
MAX_SEARCH_WORDS = 10


class QueryError(HeadroomError):
    """The question is wrong, whatever the cluster holds."""


def option_help(report: Report[Any]) -> dict[str, str]:
    """All that a query of this report may name, and what each does."""
    options = {field.encode_name: _description(field.type) for field in msgspec.structs.fields(report.parameters)}
    for each in report.filters:
        options[each.name] = "A filter: one value, or several with commas."
    if report.many:
        options[SEARCH] = "Only the rows that have each of these words."
        options[ORDERING] = "Fields to sort by, with commas, such as -requests.cpu for the largest first."
    if report.can_group:
        options[GROUP_BY] = "Sum the rows by the value of this label."
    return options


def _description(annotation: object) -> str:
    return next((each.description or "" for each in get_args(annotation) if isinstance(each, msgspec.Meta)), "")


@dataclass(frozen=True)
class Query(Generic[Result]):
    report: Report[Result]
    options: Mapping[str, str]
    """A filter's values, and the paths of an ordering, are separated by commas. An empty option is not set."""

    def __post_init__(self) -> None:
        known = option_help(self.report)
        for name in self.options.keys() - known:
            takes = f" It takes {', '.join(known)}." if known else ""
            raise QueryError(f"The {self.report.name} view has no filter {name!r}.{did_you_mean(name, known)}{takes}")

    @property
    def shown_as(self) -> Report[Any]:
        """The report whose columns fit the answer: another one where rows are grouped."""
        return grouped_report(self.report, self.label) if self.label else self.report

    @property
    def ordering(self) -> str:
        return self.options.get(ORDERING) or self.shown_as.ordering

    def run(self, context: ClusterContext, scope: Scope) -> Any:
        """Redaction comes first, so that no count, order or match can tell of what is hidden."""
        rows = self.narrow(self.unfiltered(context, scope), context, scope)
        return rows if self.report.many else rows[0]

    def unfiltered(self, context: ClusterContext, scope: Scope) -> list[Any]:
        """The rows that the viewer may see, or the report's one object in a list."""
        parameters = self._parameters()
        namespace = getattr(parameters, "namespace", None)
        if namespace and not all(map(scope.may_see, namespace.split(","))):
            raise HeadroomError("There is no such namespace among yours.")
        result = visible(self.report.whole(context, **msgspec.structs.asdict(parameters)), scope)
        return result if isinstance(result, list) else [result]

    def filter(self, rows: list[Any], context: ClusterContext, scope: Scope) -> list[Any]:
        for each in self.report.filters if self.report.many else ():
            if wanted := self.options.get(each.name):
                rows = _filtered(rows, each, set(wanted.split(",")), context, scope)
        return _searched(rows, self.report.columns, self.options.get(SEARCH, ""))

    def narrow(self, rows: list[Any], context: ClusterContext, scope: Scope) -> list[Any]:
        """Filters, groups and sorts."""
        rows = self.filter(rows, context, scope)
        if self.label:
            if not self.report.can_group_for(scope):
                raise HeadroomError("Node labels often name a tenant, so your access does not include sums by them.")
            rows = groups(self.report, context, rows, self.label)
        for term in reversed(list(dict.fromkeys(filter(None, self.ordering.split(","))))):
            rows = sorted_rows(rows, self._sort_key(term.removeprefix("-"), context), descending=term.startswith("-"))
        return rows

    @property
    def label(self) -> str:
        """The one that rows are grouped by, if any."""
        return self.options.get(GROUP_BY, "").strip() if self.report.can_group else ""

    def _parameters(self) -> msgspec.Struct:
        given = {name: value for name in self.report.parameter_names if (value := self.options.get(name))}
        for field in msgspec.structs.fields(self.report.parameters):
            if field.required and field.encode_name not in given:
                raise QueryError(f"The {self.report.name} view needs a value for {field.encode_name!r}.")
        try:
            return msgspec.convert(given, self.report.parameters, strict=False)
        except msgspec.ValidationError as error:
            raise QueryError(f"The {self.report.name} view: {str(error).replace('$.', '')}.") from error

    def _sort_key(self, path: str, context: ClusterContext) -> Callable[[Any], Any]:
        shown = self.shown_as
        columns = {column.path: column.sort_by or column.path for column in shown.columns}
        if found := columns.get(path) or columns.get(f"totals.{path}"):
            return reader(found)
        # Only a path into an amount needs the snapshot, for the names of its resources.
        if path in sortable_paths(shown.row, context.snapshot.ledger.resources if "." in path else ()):
            return reader(path)
        known = [*columns, *sortable_paths(shown.row, ("cpu", "memory"))]
        raise QueryError(f"The {shown.name} view cannot be ordered by {path!r}.{did_you_mean(path, known)}")


def spelled(value: object) -> str:
    """A value as a query writes it."""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _filtered(rows: list[Any], by: Filter, wanted: set[str], context: ClusterContext, scope: Scope) -> list[Any]:
    if by.name == "namespace":
        # Or asking for the nodes of another's namespace would tell where its pods run.
        wanted = set(filter(scope.may_see, wanted))
    if by.values:
        return [row for row in rows if not wanted.isdisjoint(by.values(context, row))]
    values = list(map(reader(by.name), rows))
    wanted = {each.casefold() for each in wanted}
    matching = {value for value in set(values) if spelled(value).casefold() in wanted}
    return [row for row, value in zip(rows, values, strict=True) if value in matching]


def _searched(rows: list[Any], columns: Iterable[Column], search: str) -> list[Any]:
    """The rows that have every word in some column of text."""
    words = search.casefold().split()
    if len(words) > MAX_SEARCH_WORDS:
        raise QueryError(f"A search may have up to {MAX_SEARCH_WORDS} words.")
    if not words:
        return rows
    cells = [[str(value or "") for value in map(each.value, rows)] for each in columns if not each.unit.numeric]
    texts = list(map(str.casefold, map("\n".join, zip(*cells, strict=True))))
    found: Iterable[int] = range(len(texts))
    for word in words:
        found = [index for index in found if word in texts[index]]
    return [rows[index] for index in found]


def sorted_rows(rows: list[Any], key: Callable[[Any], Any], *, descending: bool) -> list[Any]:
    """What is unknown comes last either way."""
    values = [str(value) if type(value) is Message else value for value in map(key, rows)]
    known = [index for index, value in enumerate(values) if value is not None]
    known.sort(key=values.__getitem__, reverse=descending)
    return [rows[index] for index in known] + [row for row, value in zip(rows, values, strict=True) if value is None]
