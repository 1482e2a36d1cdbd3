"""The history of the cluster, or of a pool, namespace or team."""

from bisect import bisect_right
from collections.abc import Mapping
from typing import NamedTuple

from django.http import HttpResponse
from django.shortcuts import redirect

from capacity.accounts.access import teams_of
from capacity.analysis import timeline
from capacity.inventory.history import series
from capacity.kube.errors import HeadroomError
from capacity.kube.quantity import CPU, MEMORY
from capacity.kube.units import format_percent, format_public
from capacity.reports import navigation, panels
from capacity.reports.catalogue.diff import signed
from capacity.reports.catalogue.history import HistoryPoint, history, span_of, team_namespaces
from capacity.reports.resources import label_of
from capacity.reports.routing import cluster_page
from capacity.reports.trends.lines import Plotter, values_of
from capacity.reports.visit import Visit

navigation.register(navigation.Entry("History", "history", "Trends", icon="chart-line", order=10))

SUBJECTS = ("pool", "namespace", "team")
PERIOD = ("from", "to", "every")
PERIODS = {"24h": "Day", "7d": "Week", "30d": "Month", "90d": "Quarter", "365d": "Year", "": "All"}
MOST_JUMPS = 5


class Trend(NamedTuple):
    label: str
    first: str
    last: str
    change: str
    """Empty for none."""


class Jump(NamedTuple):
    point: HistoryPoint
    changes: str
    link: str


class Chart:
    """A subject's points in a period, and the links that lead on from them."""

    def __init__(self, visit: Visit, subject: Mapping[str, str], period: Mapping[str, str]) -> None:
        narrowed = subject
        if list(subject) == ["team"]:
            narrowed = {"namespace": ",".join(_visible_namespaces(visit, subject["team"]))}
        # Nothing can be redacted from a sum, so a limited viewer's team is asked for as the namespaces that they see.
        self.options = narrowed if visit.scope.limited else subject
        self.points = visit.report(history, **self.options, **period) if all(narrowed.values()) else []
        self.known = [point for point in self.points if point.requests]
        self._times = [point.at for point in self.points]
        self._zoom = visit.url("history", **subject)
        self._diff = visit.url("diff", **narrowed)
        self._jumps = {
            name: timeline.jumps(self._times, values_of(self.points, "requests", name)) for name in (CPU, MEMORY)
        }
        self._marked = self._largest_jumps()

    def plotter(self) -> Plotter:
        links = [self.link(self._compared_with(index), point) for index, point in enumerate(self.points)]
        return Plotter(self.points, links, self._zoom)

    def marks(self) -> dict[str, dict[int, int]]:
        """For each resource, the points at which it jumped, with their numbers."""
        numbered = list(enumerate(self._marked, 1))
        return {
            name: {index: number for number, index in numbered if index in found} for name, found in self._jumps.items()
        }

    def ends(self) -> tuple[HistoryPoint, HistoryPoint]:
        """Over several weeks they are the same day of the week, or a weekend would pass for growth."""
        first, last = self.known[0], self.known[-1]
        if last.every == "day" and last.at - first.at > 2 * timeline.WEEK:
            first_week = (point for point in self.known if point.at < first.at + timeline.WEEK)
            return next((point for point in first_week if point.at.weekday() == last.at.weekday()), first), last
        return first, last

    def link(self, earlier: HistoryPoint, later: HistoryPoint) -> str:
        if not (earlier.snapshot and later.snapshot) or earlier is later:
            return ""
        return f"{self._diff}{'&' if '?' in self._diff else '?'}from={earlier.snapshot}&to={later.snapshot}"

    def jumps(self) -> list[Jump]:
        pairs = [(self.points[index - 1], self.points[index]) for index in self._marked]
        return [Jump(later, _changes(earlier, later), self.link(earlier, later)) for earlier, later in pairs]

    def _compared_with(self, index: int) -> HistoryPoint:
        """A day is set against the same day a week before, which leaves out the weekly rhythm."""
        if self.points[index].every == "day" and index not in self._marked:
            index = bisect_right(self._times, self._times[index] - timeline.WEEK)
        return self.points[max(index - 1, 0)]

    def _largest_jumps(self) -> list[int]:
        """In order of time."""
        cpu, memory = self._jumps.values()
        by_size = sorted(cpu | memory, key=lambda index: -max(cpu.get(index, 0), memory.get(index, 0)))
        return sorted(by_size[:MOST_JUMPS])


@cluster_page("history/", "history")
def history_page(visit: Visit) -> HttpResponse:
    given = visit.request.GET
    period = {name: given[name] for name in PERIOD if given.get(name)}
    if "of" in given:
        kind, _, name = given["of"].partition(":")
        return redirect(visit.url("history", **({kind: name} if kind in SUBJECTS else {}), **period))
    subject = {name: given[name] for name in SUBJECTS if given.get(name)}
    values: dict[str, object] = {
        "subject": next(iter(subject.items()), None),
        "choices": _choices(visit, subject),
        "periods": [
            (label, visit.url("history", **subject, **{"from": age}), period == ({"from": age} if age else {}))
            for age, label in PERIODS.items()
        ],
    }
    try:
        chart = Chart(visit, subject, period)
    except HeadroomError as error:
        return visit.render("history/history.html", values | {"problem": error})
    span = span_of(visit.context, period.get("from", ""), period.get("to", ""))
    values |= {"start": span[0] if "from" in period else None, "end": span[1] if "to" in period else None}
    if chart.points:
        values |= {
            "points": chart.points,
            "options": chart.options,
            "plots": chart.plotter().plots(chart.marks()),
            "jumps": chart.jumps(),
            "gaps": sum(point.after_gap for point in chart.points),
        }
    if len(chart.known) > 1:
        first, last = chart.ends()
        trends = [_trend(name, first, last) for name in (CPU, MEMORY)]
        values |= {"first": first, "last": last, "trends": trends, "whole_change": chart.link(first, last)}
    return visit.render("history/history.html", values)


@panels.NAMESPACE.add("wide", order=30, lazy=True)
def over_time(visit: Visit, namespace: str) -> str:
    return recent_history(visit, {"namespace": namespace})


def recent_history(visit: Visit, subject: Mapping[str, str]) -> str:
    """A card for the page of a namespace or team."""
    chart = Chart(visit, subject, {"from": "90d"})
    if len(chart.known) < 2 or visit.context.is_simulated:
        return ""
    plots = [chart.plotter().resource(name) for name in (CPU, MEMORY)]
    return visit.partial("history/recent.html", {"plots": plots, "whole": visit.url("history", **subject)})


def _visible_namespaces(visit: Visit, team: str) -> list[str]:
    """None for a team that is not the viewer's to know of. A member's token can be narrower than their team."""
    return list(filter(visit.scope.may_see, team_namespaces(visit.context, teams_of(visit.request).filter(name=team))))


def _choices(visit: Visit, subject: Mapping[str, str]) -> dict[str, list[str]]:
    """Also the pools and namespaces that are gone."""
    context = visit.context
    past = context.cached(series.names, lambda: series.names(context.cluster, context.stored.taken_at))
    choices = {
        "pool": past["pool"],
        "team": [team.name for team in teams_of(visit.request)],
        "namespace": list(filter(visit.scope.may_see, past["namespace"])),
    }
    return {kind: sorted({*names, subject.get(kind, "")} - {""}) for kind, names in choices.items()}


def _requested(resource: str, *points: HistoryPoint) -> list[float]:
    return [value or 0 for value in values_of(points, "requests", resource)]


def _trend(resource: str, first: HistoryPoint, last: HistoryPoint) -> Trend:
    start, end = _requested(resource, first, last)
    share = abs(end - start) / start if start else 0
    change = signed(end - start, format_percent(share)) if share >= 0.005 else ""
    return Trend(label_of(resource), format_public(resource, start), format_public(resource, end), change)


def _changes(earlier: HistoryPoint, later: HistoryPoint) -> str:
    sides = {name: _requested(name, earlier, later) for name in (CPU, MEMORY)}
    changed = [(name, end - start) for name, (start, end) in sides.items() if end != start]
    return ", ".join(signed(change, format_public(name, abs(change))) for name, change in changed)
