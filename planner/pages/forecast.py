"""The Forecast page, and its tile on the overview."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta

from django.http import HttpResponse

from capacity.analysis.forecast.fitting import LEAST_DAYS
from capacity.analysis.forecast.outlook import Course, Outlook
from capacity.analysis.forecast.subjects import NODES
from capacity.analysis.forecast.trend import FURTHEST
from capacity.kube.errors import HeadroomError
from capacity.kube.quantity import is_cpu
from capacity.kube.units import counted, resource_label
from capacity.reports import charts, navigation, panels
from capacity.reports.redaction import visible
from capacity.reports.routing import cluster_page
from capacity.reports.templatetags.ui import stat
from capacity.reports.visit import Visit
from planner.catalogue.forecast import ForecastRow, checked_horizon, days_tone, forecast, status_badge
from planner.links import run_button
from planner.tasks.forecast import DEFAULT_HORIZON, FORECAST, HORIZONS, NEEDS

QUICK_PODS = 600
"""Up to here, the page works the answer out rather than wait for a job."""
POOLS_SHOWN, QUOTAS_SHOWN = 8, 4

navigation.register(navigation.Entry("Forecast", "forecast", "Trends", icon="trending-up", order=60))


@cluster_page("forecast/", "forecast")
def forecast_page(visit: Visit) -> HttpResponse:
    context, asked = visit.context, visit.request.GET
    if context.is_simulated:
        raise HeadroomError("A scenario's outcome has no history to forecast from.")
    horizon = checked_horizon(asked.get("horizon") or DEFAULT_HORIZON)
    values: dict[str, object] = {"horizon": horizon, "horizons": HORIZONS, "least_days": LEAST_DAYS}
    is_quick = len(context.snapshot.pods) <= QUICK_PODS or context.cluster.daily_peaks.count() < LEAST_DAYS
    if not is_quick and NEEDS[horizon].if_ready(context) is None:
        return visit.render("forecast/page.html", values | {"job": NEEDS[horizon].enqueue(context)})
    rows, whole = visit.report(forecast, horizon=horizon), FORECAST.get(context)
    outlooks = {(each.kind, each.title): each for each in whole.outlooks}
    cards = [
        _card(visit, row, outlooks[row.kind, row.title], whole.today) for row in _featured(rows, asked.get("show", ""))
    ]
    out = [row for row in rows if row.status == "out"]
    values |= {
        "cards": cards,
        "rows": rows,
        "out": out,
        "out_counts": " and ".join(counted(count, kind) for kind, count in Counter(row.kind for row in out).items()),
        "next": next((row for row in rows if row.status == "runs_out"), None),
        "history_days": max((row.history_days for row in rows), default=0),
        "has_forecast": any(row.peak is not None for row in rows),
    }
    return visit.render("forecast/page.html", values)


def _featured(rows: Sequence[ForecastRow], asked: str) -> list[ForecastRow]:
    """The one asked for, then the pools and the quotas that run out. What is still ahead is the news."""
    pools = [row for row in rows if row.kind == "pool" and row.peak is not None][:POOLS_SHOWN]
    quotas = [row for row in rows if row.kind == "quota" and row.status == "runs_out"][:QUOTAS_SHOWN]
    others = sorted((row for row in pools + quotas if row.title != asked), key=_news)
    return [row for row in rows if row.title == asked] + others


def _news(row: ForecastRow) -> tuple[bool, date]:
    return row.kind != "pool", (row.stops_fitting if row.status == "out" else row.runs_out) or date.max


def _card(visit: Visit, row: ForecastRow, outlook: Outlook, today: date) -> dict[str, object]:
    course = outlook.lead
    return {
        "row": row,
        "badge": status_badge(row),
        "resource": resource_label(row.resource),
        "symptom": outlook.consequence,
        "amounts": {
            name: row.amount(getattr(row, name)) for name in ("now", "limit", "fit_limit", "peak", "peak_high")
        },
        "growth": row.amount(abs(row.monthly_growth or 0)),
        "limit_fill": row.limit / row.capacity if row.limit and row.capacity else None,
        "step": course.trend.steps[-1] if course.trend and course.trend.steps else None,
        "chart": _chart(row, course, today),
        "button": _growth_button(visit, row),
    }


def _growth_button(visit: Visit, row: ForecastRow) -> str:
    """Not for a limited viewer, whose workloads alone would have to make up the whole pool's growth."""
    if visit.scope.limited or not row.growth_factor or (row.growth_factor == 1 and not row.nodes_to_add):
        return ""
    steps: list[dict[str, object]] = [{"grow": {"pool": row.name, "factor": row.growth_factor}}]
    if count := "auto" if row.status == "autoscales" else row.nodes_to_add:
        steps.append({"add_nodes": {"pool": row.name, "count": count}})
    return run_button(visit, steps, f"{row.name} in {row.horizon} days", label="Simulate the growth", css="small")


def _chart(row: ForecastRow, course: Course, today: date) -> charts.Figure:
    scale = 1000 if is_cpu(course.resource) else 1
    largest = max(course.capacity or 0, course.now) * scale
    unit = charts.COUNT if course.resource == NODES else charts.unit_for(course.resource, largest)
    figure = charts.Figure(f"Daily peaks and forecast of {resource_label(course.resource)} in {row.title}", unit)
    days = [course.first_day + timedelta(days=each) for each in range(len(course.peaks))]
    if course.trend:
        # Far enough to show the crossing.
        crossing = (course.expected - today).days + 14 if course.expected else 0
        ahead = course.trend.weekly_peaks(today, min(max(row.horizon, crossing), FURTHEST))
        figure.band("80% range", ahead.days, (ahead.low * scale).tolist(), (ahead.high * scale).tolist())
        figure.line("Expected peak of the week", ahead.days, (ahead.expected * scale).tolist(), "requested", dash="dot")
    figure.line("Daily peak", days, [peak and peak * scale for peak in course.peaks], "requested")
    if limit := row.limit or (row.stops_fitting and row.fit_limit):
        label = "Quota" if row.kind == "quota" else "Runs out" if row.limit else "Pods stop fitting"
        figure.level(limit * scale, label, "over", on_left=True)
    elif course.capacity:
        figure.level(course.capacity * scale, "Allocatable", on_left=True)
    return figure.moment(today, "Now")


@panels.OVERVIEW.add("stats", order=70)
def days_left(visit: Visit) -> str:
    if visit.context.is_simulated:
        return ""
    label, link = "Runs out", visit.url("forecast")
    if (whole := FORECAST.if_ready(visit.context)) is None:
        return panels.Awaiting(stat(label, None, "open to forecast", href=link))
    first = visible(whole, visit.scope).first_out()
    if first is None:
        if any(each.lead.trend for each in whole.outlooks if each.kind == "pool"):
            return stat(label, "Over a year", "at the present pace", href=link)
        return stat(label, None, f"needs {LEAST_DAYS} days of history", href=link)
    days = first.days_left(whole.today)
    when = f"In {counted(days, 'day')}" if days else "Already"
    return stat(label, when, f"the {first.title} {first.kind}", days_tone(days), link)
