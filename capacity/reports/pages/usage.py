"""What each container of a workload has used over time, against its request and limit."""

from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from capacity.inventory.models import PrometheusReading
from capacity.kube.message import Ref
from capacity.kube.objects.pods import Container
from capacity.kube.quantity import CPU, MEMORY
from capacity.kube.units import counted, format_percent, format_value
from capacity.kube.usage.history import WINDOW, History
from capacity.kube.usage.samples import DAY, HOUR, Floats, Kill
from capacity.reports import charts, panels
from capacity.reports.pages.tenants import newest_spec
from capacity.reports.resources import label_of
from capacity.reports.visit import Visit

FARTHEST_LIMIT = 3
"""A limit this many times above all else is left off the chart, which it would flatten."""
NOTABLE_THROTTLING = 0.05

Hourly = dict[tuple[int, str], tuple[Floats, Floats]]
"""The means and the peaks, by row of the history and resource."""


class Plot(NamedTuple):
    title: str
    facts: str
    figure: charts.Figure


class ContainerUsage(NamedTuple):
    name: str
    extent: str = "No usage is recorded for this container"
    plots: tuple[Plot, ...] = ()
    warnings: tuple[tuple[str, str], ...] = ()
    """Each with its tone."""


@panels.WORKLOAD.add("wide", order=20, lazy=True)
def usage_over_time(visit: Visit, workload: Ref) -> str:
    history = visit.context.usage
    spec = newest_spec(visit.context.snapshot.workloads[workload])
    rows = [history.row(workload, each.name) for each in spec.running_containers]
    hourly = _hourly(history, [row for row in rows if row is not None])
    containers = [
        ContainerUsage(each.name) if row is None else _container_usage(history, row, each, hourly)
        for each, row in zip(spec.running_containers, rows, strict=True)
    ]
    values = {
        "containers": containers,
        "has_data": any(each.plots for each in containers),
        "window": WINDOW.days,
        "cluster_has_data": bool(history.sources),
        "failing": PrometheusReading.objects.filter(cluster=visit.context.cluster).exclude(problem="").exists(),
    }
    return visit.partial("reports/usage.html", values)


def _hourly(history: History, rows: list[int]) -> Hourly:
    """All containers at once, as each day has to be unpacked whole."""
    found: Hourly = {}
    for resource in (CPU, MEMORY) if rows else ():
        measure, wanted = history.measure(resource), np.array(rows)
        for row, means, peaks in zip(rows, measure.hourly_means(wanted), measure.hourly_peaks(wanted), strict=True):
            found[row, resource] = means, peaks
    return found


def _container_usage(history: History, row: int, container: Container, hourly: Hourly) -> ContainerUsage:
    measured = [resource for resource in (CPU, MEMORY) if history.measure(resource).hours_with_data[row]]
    warnings = []
    if kills := history.kills.get(row):
        warnings.append((counted(len(kills), "OOM kill"), "over"))
    if (throttled := history.throttling.mean[row]) >= NOTABLE_THROTTLING:
        warnings.append((f"Throttled {format_percent(throttled)} of the time", "tight"))
    if history.memory.only_sampled[row]:
        warnings.append(("Peaks sampled once a minute", "neutral"))
    plots = tuple(_plot(history, row, container, resource, *hourly[row, resource]) for resource in measured)
    hours = max(history.cpu.hours_with_data[row], history.memory.hours_with_data[row])
    extent = counted(int(hours // 24), "day") if hours >= 48 else counted(int(np.ceil(hours)), "hour")
    return ContainerUsage(container.name, f"{extent} of data", plots, tuple(warnings))


def _plot(history: History, row: int, container: Container, resource: str, means: Floats, peaks: Floats) -> Plot:
    measure = history.measure(resource)
    first, last = np.flatnonzero(np.isfinite(peaks))[[0, -1]].tolist()
    hours = [_local(history.span.start * DAY + hour * HOUR) for hour in range(first, last + 1)]
    peak, request, limit = (
        float(measure.peak[row]),
        container.requests.get(resource, 0),
        container.limits.get(resource, 0),
    )
    drawn_limit = limit if limit <= FARTHEST_LIMIT * max(peak, request) else 0

    typical = f"95th percentile {format_value(CPU, round(measure.percentile(95)[row]))}, " if resource == CPU else ""
    facts = f"{typical}peak {format_value(resource, round(peak))}; {_asked(resource, request, limit)}"
    label = f"{label_of(resource)} of {container.name} by the hour: {facts}"
    figure = charts.Figure(label, charts.unit_for(resource, max(peak, request, drawn_limit)))
    for name, values, color, width in (("Peak", peaks, "muted", 1), ("Mean", means, "used", 2)):
        known = [None if np.isnan(value) else value for value in values[first : last + 1].tolist()]
        figure.dotted_line(name, hours, known, line={"color": charts.colour(color), "width": width})
    for name, level, color, dash in (
        ("Request", request, "requested", "dash"),
        ("Limit", drawn_limit, "limits", "dot"),
    ):
        if level:
            figure.line(name, hours, [level] * len(hours), color, dash)
    if resource == MEMORY and row in history.kills:
        _mark_kills(figure, history.kills[row], peak)
    return Plot(label_of(resource), facts[0].upper() + facts[1:], figure)


def _asked(resource: str, request: int, limit: int) -> str:
    return ", ".join(
        f"{name} {format_value(resource, value)}" if value else f"no {name}"
        for name, value in (("request", request), ("limit", limit))
    )


def _mark_kills(figure: charts.Figure, kills: list[Kill], peak: float) -> None:
    marker = {"symbol": "x", "size": 9, "color": charts.colour("over")}
    moments, levels = [_local(kill.at) for kill in kills], [kill.limit or peak for kill in kills]
    figure.line("OOM kill", moments, levels, mode="markers", marker=marker)


def _local(moment: int) -> datetime:
    return charts.local(datetime.fromtimestamp(moment, UTC))
