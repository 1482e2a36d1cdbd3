"""The figures of the cluster, or of a pool, namespace or team, over time."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

import msgspec
from django.utils import timezone

from capacity.accounts.models import Team
from capacity.analysis import timeline
from capacity.analysis.cost import Cost
from capacity.analysis.rollup import CLUSTER, Figures, cost_in, subject
from capacity.inventory.contexts import ClusterContext
from capacity.inventory.history import refreshing, retention, series
from capacity.inventory.history.moments import moment
from capacity.kube.errors import HeadroomError
from capacity.kube.units import PublicAmount
from capacity.reports.columns import NUMBER, RATIO, TIME, Column, Link, amount_columns, cost_column
from capacity.reports.definition import report
from capacity.reports.redaction import Confidential

Every = Literal["snapshot", "day"]
MOST_POINTS = 2000
MOST_PODS_TO_READ = 60_000
"""In snapshots whose rollups are out of date. More than that is left to the background job."""
_EVER = datetime(2000, 1, 1, tzinfo=UTC)
_TIME_HELP = "A date, a time, or an age such as 7d."


class HistoryPoint(msgspec.Struct):
    """One snapshot's figures, or the highest that each of them was on one day, in UTC."""

    at: datetime
    every: Every
    snapshot: int | None
    """For a day, the one with the most CPU requested."""
    after_gap: bool
    """Snapshots are missing between the point before and this one."""
    nodes: int | None
    pods: int | None
    pending: int | None
    allocatable: PublicAmount | None
    requests: PublicAmount | None
    limits: PublicAmount | None
    usage: PublicAmount | None
    overcommit: dict[str, float] | None
    cost: Cost | None


class TeamPoint(HistoryPoint, Confidential):
    pass


def _when(point: HistoryPoint) -> str:
    return TIME.write(point.at.date() if point.every == "day" else point.at)


@report(
    Column("at", "When", TIME, words=_when, link=lambda row: row.snapshot and Link("overview", snapshot=row.snapshot)),
    Column("nodes", "Nodes", NUMBER, optional=True),
    Column("pods", "Pods", NUMBER),
    *amount_columns("allocatable", "allocatable", optional=True),
    *amount_columns("requests", "requests"),
    *amount_columns("usage", "used", optional=True),
    Column("overcommit.memory", "Memory overcommit", RATIO),
    cost_column(),
    noun="point",
    depends_on=None,
)
def history(
    context: ClusterContext,
    *,
    pool: Annotated[str, msgspec.Meta(description="Of this pool, instead of the cluster.")] = "",
    namespace: Annotated[str, msgspec.Meta(description="Of this namespace, or the sum of several with commas.")] = "",
    team: Annotated[str, msgspec.Meta(description="Of this team's namespaces.")] = "",
    from_: Annotated[str, msgspec.Meta(description=f"{_TIME_HELP} Default: the beginning.")] = "",
    to: Annotated[str, msgspec.Meta(description=f"{_TIME_HELP} Default: the snapshot's time.")] = "",
    every: Annotated[
        Literal["auto", "snapshot", "day"], msgspec.Meta(description="snapshot or day. Default: day beyond 14 days.")
    ] = "auto",
) -> list[HistoryPoint]:
    """Allocatable, requests, limits, usage, overcommit and cost over time, oldest first."""
    if sum(map(bool, (pool, namespace, team))) > 1:
        raise HeadroomError("Give only one of pool, namespace and team.")
    if team:
        namespaces = team_namespaces(context, Team.objects.filter(name=team))
    else:
        namespaces = sorted(set(filter(None, namespace.split(","))))
    of_nodes = subject("pool", pool) if pool else CLUSTER
    subjects = tuple(subject("namespace", name) for name in namespaces) if team or namespace else (of_nodes,)
    return _points(context, subjects, span_of(context, from_, to), every, TeamPoint if team else HistoryPoint)


def _points(
    context: ClusterContext,
    subjects: tuple[str, ...],
    span: series.Span,
    every: Literal["auto", "snapshot", "day"],
    row: type[HistoryPoint],
) -> list[HistoryPoint]:
    cluster = context.cluster
    context.cached(refreshing.refresh, lambda: refreshing.refresh(cluster, most_pods=MOST_PODS_TO_READ))

    def read() -> list[HistoryPoint]:
        step = _suitable_step(context, span) if every == "auto" else every
        points = (series.by_day if step == "day" else series.by_snapshot)(cluster, subjects, span)
        return _rows(row, points, step) if any(point.figures for point in points) else []

    return context.cached((history, subjects, row, span, every, series.version(cluster)), read)


def span_of(context: ClusterContext, start: str, end: str) -> series.Span:
    """It ends by the context's snapshot, whose labels decide what a viewer may see."""
    taken_at = context.stored.taken_at
    last = min(moment(end, taken_at, inclusive=True), taken_at) if end else taken_at
    first = moment(start, taken_at) if start else min(_EVER, last)
    if first > last:
        raise HeadroomError("That period ends before it begins.")
    return first, last


def team_namespaces(context: ClusterContext, teams: Iterable[Team]) -> list[str]:
    """As they are in the context's snapshot."""
    return sorted(each for team in teams for each in team.grant.namespaces(context.snapshot))


def _suitable_step(context: ClusterContext, span: series.Span) -> Every:
    """Snapshots, unless there are too many, or some that the span should show have been thinned to one a day."""
    days = series.days_with_peaks(context.cluster, span)
    count = context.cluster.snapshots.filter(taken_at__range=span).count()
    is_short = not days or days[-1] - days[0] <= retention.HOURLY_KEPT_FOR
    return "snapshot" if is_short and len(days) <= count + 1 and 0 < count <= MOST_POINTS else "day"


def _rows(row: type[HistoryPoint], points: Sequence[series.Point], every: Every) -> list[HistoryPoint]:
    now, times = timezone.now(), [point.at for point in points]
    spacings = [timedelta(days=1) if every == "day" else retention.spacing(now - at) for at in times]
    return [
        row(
            at,
            every,
            snapshot,
            after_gap,
            _count(figures, "nodes"),
            _count(figures, "pods"),
            _count(figures, "pending"),
            figures.get("allocatable"),
            figures.get("requests"),
            figures.get("limits"),
            figures.get("usage"),
            figures.get("overcommit"),
            cost_in(figures),
        )
        for (at, snapshot, figures), after_gap in zip(points, timeline.gaps(times, spacings), strict=True)
    ]


def _count(figures: Figures, name: str) -> int | None:
    count = figures.get("count", {}).get(name)
    return None if count is None else int(count)
