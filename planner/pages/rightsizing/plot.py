"""Each container's request against its usage."""

from collections.abc import Sequence
from math import ceil, floor, log
from typing import NamedTuple

from capacity.kube.quantity import CPU, MEMORY
from capacity.kube.units import format_public
from capacity.reports import charts
from capacity.reports.resources import label_of
from capacity.reports.visit import Visit
from planner.rightsizing.rows import Recommendation

MOST_POINTS = 800
_LEAST = {CPU: 0.001, MEMORY: 8 * 2**20}


class Point(NamedTuple):
    row: Recommendation
    request: float
    used: float

    def place(self, least: float) -> tuple[float, float]:
        """A request of a few bytes is a typo, and must not stretch the axes."""
        return max(self.request, least), max(self.used, least)


def farthest_off(rows: Sequence[Recommendation], resource: str) -> list[Point]:
    points = [
        Point(row, request, used)
        for row in rows
        if (request := row.current.requests.get(resource))
        if (used := row.evidence.cpu if resource == CPU else row.evidence.memory_peak) is not None
    ]
    return sorted(points, key=lambda point: -abs(point.request - point.used) * point.row.pods)[:MOST_POINTS]


def request_against_usage(visit: Visit, points: list[Point], resource: str) -> charts.Figure | None:
    """On logarithmic axes, where a sidecar and a database both show. None with nothing to plot."""
    if not points:
        return None
    base = 10 if resource == CPU else 4
    values = [value for point in points for value in point.place(_LEAST[resource])]
    ends = [min(values) / 1.5, max(values) * 1.5]
    ticks = [base**power for power in range(floor(log(ends[0], base)), ceil(log(ends[1], base)) + 1)]
    axis = {
        "type": "log",
        "range": [log(end, 10) for end in ends],
        "tickvals": ticks,
        "ticktext": [format_public(resource, tick) for tick in ticks],
    }
    diagonal = {"color": charts.colour("muted"), "width": 1, "dash": "dot"}
    data: list[charts.Json] = [
        {"name": "Uses what it asks for", "x": ends, "y": ends, "mode": "lines", "line": diagonal, "hoverinfo": "skip"},
        _markers(
            visit, resource, [each for each in points if each.used <= each.request], "Uses less", "requested", "circle"
        ),
        _markers(
            visit, resource, [each for each in points if each.used > each.request], "Uses more", "over", "triangle-up"
        ),
    ]
    layout: charts.Json = {
        "xaxis": axis | {"title": {"text": "Requested"}},
        "yaxis": axis | {"title": {"text": "Used"}},
        "hovermode": "closest",
        "height": 300,
    }
    return charts.Figure(f"{label_of(resource)} requested against used, for each container", data=data, layout=layout)


def _markers(visit: Visit, resource: str, points: list[Point], name: str, colour: str, symbol: str) -> charts.Json:
    return {
        "name": name,
        "mode": "markers",
        "x": [point.place(_LEAST[resource])[0] for point in points],
        "y": [point.place(_LEAST[resource])[1] for point in points],
        "marker": {
            "color": charts.colour(colour, 0.65),
            "symbol": symbol,
            "size": [round(min(6 + 1.5 * point.row.pods**0.5, 20)) for point in points],
        },
        "hoverinfo": "text",
        "text": [
            f"{charts.text(row.ref)}, {charts.text(row.container)}<br>"
            f"asks for {format_public(resource, request)}, uses {format_public(resource, used)}"
            for row, request, used in points
        ],
        "meta": {"links": [visit.url("workload", row.namespace, row.kind, row.workload) for row, _, _ in points]},
    }
