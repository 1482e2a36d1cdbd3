"""The Savings page, its tile on the overview, and the script of any consolidation."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST
from msgspec.structs import replace

from capacity.kube.errors import HeadroomError
from capacity.kube.units import counted
from capacity.reports import navigation, panels
from capacity.reports.binpacking.picture import comparison
from capacity.reports.binpacking.response import packed, picture_response
from capacity.reports.redaction import visible
from capacity.reports.routing import cluster_page
from capacity.reports.templatetags.ui import stat
from capacity.reports.visit import Visit
from planner import running, saving
from planner.access import find_run
from planner.catalogue.savings import savings
from planner.links import builder_url, run_button
from planner.models import SavedScenario
from planner.outcomes import RESULT, Finished, visit_before
from planner.savings import SCENARIO, STEPS, plan_of, result_of, snapshot_after
from planner.script import consolidations, script
from planner.steps.result import Result, StepResult
from planner.steps.runner import Outcome
from planner.tasks.savings import SAVINGS

navigation.register(navigation.Entry("Savings", "savings", "Optimize", icon="piggy-bank", order=20))

_BOLDER: list[tuple[str, list[dict[str, object]]]] = [
    ("With recommended requests", [{"rightsize": {}}, *STEPS]),
    ("With a bin-packing scheduler", [{"consolidate": {"placement": "packed"}}]),
    ("With no room to spare", [{"consolidate": {"placement": "packed", "max_fill": 1, "spare": 0}}]),
]


@cluster_page("savings/", "savings")
def savings_page(visit: Visit) -> HttpResponse:
    context = visit.context
    context.snapshot.require_pods()
    if SAVINGS.if_ready(context) is None:
        return visit.render("savings/waiting.html", {"job": SAVINGS.enqueue(context)})
    values = {
        "savings": visit.report(savings),
        "result": context.cached((savings_page, visit.scope), lambda: visible(result_of(context), visit.scope)),
        "builder": builder_url(visit, STEPS),
        "bolder": [
            run_button(visit, steps, f"Consolidate {name.lower()}", label=name, css="") for name, steps in _BOLDER
        ],
        "may_save": visit.scope.allows("planner") and not context.is_simulated,
    }
    return visit.render("savings/page.html", values)


@cluster_page("savings/picture/", "savings-picture")
def savings_picture(visit: Visit) -> HttpResponse:
    context, scope = visit.context, visit.scope

    def draw() -> bytes:
        return packed(comparison(context.snapshot, snapshot_after(context), scope))

    return picture_response(visit.request, context.cached((savings_picture, scope), draw))


@cluster_page("savings/save/", "save-savings", require_POST)
def save_savings(visit: Visit) -> HttpResponse:
    """As a scenario with its run, which need not be computed again."""
    context = visit.context
    if context.is_simulated:
        raise HeadroomError("A scenario starts from a stored snapshot. Add this step to the one that led here.")
    scenario = replace(SCENARIO, name=f"Consolidate {context.cluster.name}, {context.snapshot.taken_at:%F}")
    saved = saving.save(visit.request, scenario, SavedScenario(cluster=context.cluster))
    outcome = Outcome(replace(result_of(context), name=scenario.name), snapshot_after(context))
    messages.success(visit.request, f"Saved {saved}.")
    return redirect(running.store_run(visit, scenario, outcome, saved))


@cluster_page("savings/script/", "savings-script")
def savings_script(visit: Visit) -> HttpResponse:
    if visit.context.is_simulated:
        raise HeadroomError("This cluster is a scenario's outcome. Add the step to that scenario to get a script.")
    return _download(visit, visible(result_of(visit.context), visit.scope))


@cluster_page("scenarios/runs/<uuid:run_id>/script/", "run-script")
def run_script(visit: Visit, run_id: UUID) -> HttpResponse:
    run = find_run(visit.request, run_id)
    if run.cluster != visit.context.cluster or not run.verdict:
        raise Http404
    before = visit_before(visit.request, run)
    return _download(before, Finished(before, run).result)


def _download(visit: Visit, result: Result[StepResult]) -> HttpResponse:
    if not consolidations(result):
        raise Http404("The plan removes no node, so it has no script.")
    cluster = visit.context.cluster
    disposition = content_disposition_header(as_attachment=True, filename=f"consolidate-{cluster.name}.sh") or ""
    text = script(result, cluster.context, visit.context.snapshot.taken_at)
    return HttpResponse(text, "text/x-shellscript; charset=utf-8", headers={"Content-Disposition": disposition})


@RESULT.add("actions", order=10)
def script_button(visit: Visit, finished: Finished) -> str:
    if not consolidations(finished.result):
        return ""
    return visit.partial("savings/script_button.html", {"href": visit.url("run-script", str(finished.run.pk))})


@RESULT.add("stats", order=10)
def saved_anyway(visit: Visit, finished: Finished) -> str:
    """Or the steps before a consolidation would get the credit for all of it."""
    *earlier, last = finished.run.document["steps"] or [None]
    if not earlier or [last] != STEPS or SAVINGS.if_ready(visit.context) is None:
        return ""
    plan = plan_of(visit.context)
    note = f"a month, as {counted(len(plan.removals), 'node')} can go today"
    return stat("Saved by consolidating alone", plan.saving, note, href=visit.url("savings"))


@panels.OVERVIEW.add("stats", order=60)
def savings_tile(visit: Visit) -> str:
    if visit.context.is_simulated:
        return ""
    if SAVINGS.if_ready(visit.context) is None:
        return panels.Awaiting(stat("Possible saving", None, "open to work it out", href=visit.url("savings")))
    return visit.partial("savings/tile.html", {"savings": visit.report(savings)})
