"""Any report's rows, summed by the value of a label: showback by team, cost centre or app."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec

from capacity.analysis.cost import Cost
from capacity.inventory.contexts import ClusterContext
from capacity.kube.message import Ref
from capacity.kube.objects.meta import Labels
from capacity.kube.snapshot import Snapshot
from capacity.reports.columns import COUNT, MONEY, Column
from capacity.reports.definition import Report
from capacity.reports.paths import values_at

UNLABELLED = "(no such label)"


class Group(msgspec.Struct):
    """The rows that have one value of a label."""

    value: str | None
    rows: int
    totals: dict[str, int | float | Cost | None]


def grouped_report(report: Report[Any], label: str) -> Report[Any]:
    """How the groups are shown."""
    columns = [
        Column("value", label, words=lambda group: UNLABELLED if group.value is None else group.value),
        Column("rows", report.title, COUNT),
        *map(_total_column, _summed(report)),
    ]
    return dataclasses.replace(report, row=Group, columns=columns, ordering="value", noun="group")


def _total_column(column: Column) -> Column:
    sort_by = f"totals.{column.sort_by}" if column.unit is MONEY else ""
    return Column(f"totals.{column.path}", column.label, column.unit, sort_by=sort_by, optional=column.optional)


def groups(report: Report[Any], context: ClusterContext, rows: Sequence[Any], label: str) -> list[Group]:
    labels = report.labels(context, rows) if report.labels else (_inherited_labels(context, row) for row in rows)
    members: dict[str | None, list[Any]] = defaultdict(list)
    for row, its_labels in zip(rows, labels, strict=True):
        members[its_labels.get(label)].append(row)
    return [
        Group(value, len(some), {column.path: _total(column, some) for column in _summed(report)})
        for value, some in members.items()
    ]


def _summed(report: Report[Any]) -> list[Column]:
    return [column for column in report.columns if column.unit.additive]


def _total(column: Column, rows: Sequence[Any]) -> int | float | Cost | None:
    known = [value for value in values_at(column.path, rows) if value is not None]
    return column.unit.total(known) if known else None


def _inherited_labels(context: ClusterContext, row: Any) -> Labels:
    name = getattr(row, "workload", None) or getattr(row, "name", "")
    return workload_labels(context.snapshot, Ref(row.namespace, getattr(row, "kind", ""), name))


def workload_labels(snapshot: Snapshot, ref: Ref) -> Labels:
    """Those of its namespace, and over them those of its pods if it is a workload."""
    labels, workload = snapshot.namespace_labels.get(ref.namespace, {}), snapshot.workloads.get(ref)
    return labels | workload.pods[0].shape.labels if workload and workload.pods else labels
