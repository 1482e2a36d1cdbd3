"""The Rightsizing page, and the cluster as the ticked workloads would leave it."""

from contextlib import suppress

from django.core.paginator import Paginator
from django.http import HttpResponse

from capacity.kube.quantity import CPU, MEMORY
from capacity.reports import navigation
from capacity.reports.redaction import visible
from capacity.reports.resources import label_of
from capacity.reports.routing import cluster_page
from capacity.reports.visit import Visit
from planner.catalogue.rightsizing import backtest
from planner.digest import changed_measures
from planner.links import Steps, builder_url, run_button
from planner.pages.rightsizing.lines import Line, signed
from planner.pages.rightsizing.plot import MOST_POINTS, request_against_usage
from planner.pages.rightsizing.selection import Selection
from planner.rightsizing.backtest import Score
from planner.rightsizing.choices import MARGINS
from planner.rightsizing.needs import DAYS_TO_LOWER
from planner.rightsizing.ranking import freed
from planner.running import quick_outcome
from planner.savings import plan_of
from planner.steps.document import read_scenario
from planner.steps.result import Result, StepResult
from planner.tasks.savings import SAVINGS

navigation.register(navigation.Entry("Rightsizing", "rightsizing", "Optimize", icon="ruler", order=10))

PAGE_SIZE = 15
TIMES_AS_PATIENT = 5
"""The page is already there while its outcome is worked out, so this one may take longer than others."""
MOST_PODS_AT_ONCE = 8000
"""A larger cluster would use up that patience at every tick, for nothing."""
_MENUS = {
    "memory_limits": ("Memory limits", {"roomy": "Well above the peak", "request": "Equal to the request"}),
    "cpu_limits": ("CPU limits", {"keep": "Keep", "drop": "Drop"}),
    "autoscaled": ("Autoscaled requests", {"leave": "Leave alone", "retarget": "Change, with the target"}),
}


@cluster_page("rightsizing/", "rightsizing")
def rightsizing_page(visit: Visit) -> HttpResponse:
    selection, given = Selection(visit), visit.request.GET
    rank, search = "risk" if given.get("rank") == "risk" else "waste", given.get("search", "").strip()
    survey = selection.survey
    ranked = survey.by_risk if rank == "risk" else survey.by_waste
    found = [each for each in ranked if search.lower() in each.key.lower()] if search else ranked
    page = Paginator(found, PAGE_SIZE).get_page(given.get("page"))
    values = {
        "selection": selection,
        "flipped": ",".join(sorted(selection.flipped)),
        "namespaces": survey.namespaces,
        "profiles": list(MARGINS),
        "menus": [(name, label, words, getattr(selection.choices, name)) for name, (label, words) in _MENUS.items()],
        "has_usage": survey.has_usage,
        "unmeasured": survey.unmeasured,
        "plots": [
            (label_of(name), request_against_usage(visit, points, name)) for name, points in survey.points.items()
        ],
        "containers": survey.measured_containers,
        "most_points": MOST_POINTS,
        "rank": rank,
        "search": search,
        "page": page,
        "lines": [Line(each, selection.is_ticked(each)) for each in page],
    }
    return visit.render("rightsizing/page.html", values)


@cluster_page("rightsizing/outcome/", "rightsizing-outcome")
def outcome_panel(visit: Visit) -> HttpResponse:
    selection = Selection(visit)
    less = freed(selection.ticked)
    values: dict[str, object] = {
        "selection": selection,
        "cpu": signed(CPU, -less[CPU]),
        "memory": signed(MEMORY, -less[MEMORY]),
    }
    if selection.ticked and not visit.context.is_simulated:
        steps, name = selection.steps, "Rightsize, then consolidate"
        result = _result(visit, steps) if len(visit.context.snapshot.pods) <= MOST_PODS_AT_ONCE else None
        label = "See the whole result" if result else "Work out which nodes can go"
        values |= {"run_button": run_button(visit, steps, name, label=label, css="" if result else "primary")}
        values |= {"builder": builder_url(visit, steps, name)}
        if result:
            values |= {"result": result, "plan": result.steps[-1], "changes": changed_measures(result)}
            values |= {"as_is": plan_of(visit.context) if SAVINGS.if_ready(visit.context) else None}
    return visit.render("rightsizing/outcome.html", values)


def _result(visit: Visit, steps: Steps) -> Result[StepResult] | None:
    def compute() -> Result[StepResult]:
        outcome = quick_outcome(visit, read_scenario({"steps": list(steps)}), TIMES_AS_PATIENT)
        if outcome is None:
            raise TimeoutError  # So that it is not kept: the machine may only have been busy.
        return visible(outcome.result, visit.scope)

    with suppress(TimeoutError):
        return visit.context.cached((_result, repr(steps), visit.scope), compute)
    return None


@cluster_page("rightsizing/backtest/", "rightsizing-backtest")
def backtest_panel(visit: Visit) -> HttpResponse:
    selection = Selection(visit)
    trials = visit.report(backtest, **selection.options)
    values = {
        "advised": Score.of([each.advised for each in trials]),
        "current": Score.of([each.current for each in trials]),
        "too_early": sum(each.days < DAYS_TO_LOWER for each in trials),
        "details": visit.url("table", "backtest", **selection.options),
    }
    return visit.render("rightsizing/backtest.html", values)
