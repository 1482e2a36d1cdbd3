"""Recommendations on the pages of namespaces and workloads."""

from capacity.kube.message import Ref
from capacity.reports.panels import NAMESPACE, WORKLOAD
from capacity.reports.visit import Visit
from planner.pages.rightsizing.lines import Line
from planner.pages.rightsizing.selection import Selection
from planner.rightsizing.export import patches_of
from planner.rightsizing.rows import key_of

LARGEST_SHOWN = 5


@NAMESPACE.add("wide", order=20, lazy=True)
def namespace_advice(visit: Visit, namespace: str) -> str:
    selection = Selection(visit, namespace)
    survey = selection.survey
    if survey.unmeasured == len(survey.advice):
        return ""
    lines = [Line(each) for each in survey.by_waste[:LARGEST_SHOWN] if each.edits]
    return visit.partial("rightsizing/namespace.html", {"selection": selection, "lines": lines})


@WORKLOAD.add("wide", order=20, lazy=True)
def workload_advice(visit: Visit, workload: Ref) -> str:
    advice = [each for each in Selection(visit, workload.namespace).survey.advice if each.workload == workload]
    if not any(each.is_measured for each in advice):
        return ""
    alone = {"namespace": workload.namespace, "ticks": "none", "flipped": key_of(workload)}
    values = {
        "lines": [Line(each) for each in advice],
        "patches": [patch for each in advice for patch in patches_of(each)],
        "try_url": visit.url("rightsizing", **alone, search=workload.name),
        "patch_url": visit.url("rightsizing-patches", **alone),
    }
    return visit.partial("rightsizing/workload.html", values)
