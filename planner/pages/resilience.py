"""The Resilience page, and its verdict on the overview and on each node's page."""

from collections import Counter
from heapq import nlargest
from typing import NamedTuple, TypeVar

from django.http import HttpResponse

from capacity.analysis import cost
from capacity.inventory.prepared import Prepared
from capacity.kube.units import counted
from capacity.reports import charts, navigation, panels
from capacity.reports.routing import cluster_page
from capacity.reports.templatetags.ui import stat
from capacity.reports.visit import Visit
from planner.catalogue.resilience import beyond_help, casualties, fail_step, reinforcement, undrainable
from planner.links import builder_url, run_button
from planner.steps.resilience.losses import Loss
from planner.tasks.resilience import DRAINS, LOSSES, REINFORCEMENT

T = TypeVar("T")

QUICK_PODS = 1500
"""Up to here, a page works the answer out rather than wait for a job."""
NODES_SHOWN = 8
FEW_PODS = 8
"""Below this, an axis would count half pods."""

navigation.register(navigation.Entry("Resilience", "resilience", "Plan", icon="shield-check", order=30))


class Score(NamedTuple):
    """Of the losses of one kind."""

    total: int
    failed: int

    @classmethod
    def of(cls, losses: list[Loss], lose: str) -> "Score":
        outcomes = Counter(loss.survived for loss in losses if loss.lose == lose)
        return cls(outcomes.total(), outcomes[False])

    @property
    def text(self) -> str | None:
        return f"{self.total - self.failed:,} of {self.total:,}" if self.total else None

    @property
    def tone(self) -> str:
        return "over" if self.failed else ""


def _at_hand(visit: Visit, prepared: Prepared[T], *, may_wait: bool = False) -> T | None:
    """No job works on a scenario's outcome, so there a page can only wait."""
    context = visit.context
    if not (context.snapshot.knows_pods or may_wait):
        return None
    if len(context.snapshot.pods) <= QUICK_PODS or (context.is_simulated and may_wait):
        return prepared.get(context)
    return None if context.is_simulated else prepared.if_ready(context)


@cluster_page("resilience/", "resilience")
def resilience_page(visit: Visit) -> HttpResponse:
    if (losses := _at_hand(visit, LOSSES, may_wait=True)) is None:
        return visit.render("resilience/page.html", {"job": LOSSES.enqueue(visit.context)})
    hit = visit.report(casualties)
    worst = nlargest(NODES_SHOWN, (loss for loss in losses if loss.lose == "node"), key=_severity)
    values = {
        "nodes": Score.of(losses, "node"),
        "zones": Score.of(losses, "zone"),
        "down": len({(row.namespace, row.kind, row.workload) for row in hit if not row.left}),
        "has_casualties": bool(hit),
        "by_node": _chart(visit, "node", worst),
        "by_zone": _chart(visit, "zone", nlargest(NODES_SHOWN, (e for e in losses if e.lose == "zone"), key=_severity)),
    }
    return visit.render("resilience/page.html", values)


def _missing(loss: Loss) -> int:
    return loss.pending + loss.refused + loss.lost


def _severity(loss: Loss) -> tuple[int, int]:
    return _missing(loss), loss.pods


def _short(names: list[str]) -> list[str]:
    """Without the domain that all share, which would crowd out the bars."""
    parts = [name.partition(".") for name in names]
    return [host for host, _, _ in parts] if len(parts) > 1 and len({each[2] for each in parts}) == 1 else names


def _chart(visit: Visit, lose: str, losses: list[Loss]) -> charts.Figure:
    figure = charts.ranking(f"What becomes of the pods of a lost {lose}", charts.COUNT, len(losses) + 1, stacked=True)
    names = _short([loss.name for loss in losses])
    links = [builder_url(visit, [fail_step(loss.lose, loss.name)], f"Lose {loss.name}") for loss in losses]
    figure.bars("Do not come back", names, [_missing(loss) for loss in losses], "over", links)
    placed = [max(loss.pods - _missing(loss), 0) for loss in losses]
    figure.bars("Start elsewhere", names, placed, "requested", links)
    if all(loss.pods < FEW_PODS for loss in losses):
        figure.layout["xaxis"] = figure.unit.axis() | {"dtick": 1}
    return figure.notes([f"{counted(_missing(loss), 'pod')} out" if _missing(loss) else "survived" for loss in losses])


@cluster_page("resilience/additions/", "resilience-additions")
def additions(visit: Visit) -> HttpResponse:
    if _at_hand(visit, REINFORCEMENT, may_wait=True) is None:
        return visit.render("inventory/job.html", {"job": REINFORCEMENT.enqueue(visit.context)})
    rows, unhelped = visit.report(reinforcement), visit.report(beyond_help)
    steps = [{"add_nodes": {"like": row.like, "zone": row.zone, "count": row.count}} for row in rows]
    costs = [row.cost for row in rows if row.cost]
    values = {
        "count": sum(row.count for row in rows),
        "cost": cost.total(costs) if costs and len(costs) == len(rows) else None,
        "button": run_button(visit, steps, "Survive every loss", label="Simulate") if rows else "",
        "unhelped": len({(row.namespace, row.kind, row.workload) for row in unhelped}),
        "has_waiting": bool(visit.context.snapshot.pods_by_node[None]),
        "is_complete": not REINFORCEMENT.get(visit.context).beyond_help,
    }
    return visit.render("resilience/additions.html", values)


@cluster_page("resilience/drains/", "resilience-drains")
def drains(visit: Visit) -> HttpResponse:
    if (stuck := _at_hand(visit, DRAINS, may_wait=True)) is None:
        return visit.render("inventory/job.html", {"job": DRAINS.enqueue(visit.context)})
    values = {
        "stuck": len(stuck),
        "causes": Counter(cause for node in stuck for cause in node.causes).most_common(),
        "has_rows": bool(visit.report(undrainable)),
        "unknown_budgets": "PodDisruptionBudget" in visit.context.snapshot.unknown,
    }
    return visit.render("resilience/drains.html", values)


@panels.OVERVIEW.add("stats", order=20)
def verdict(visit: Visit) -> str:
    link = visit.url("resilience")
    if (losses := _at_hand(visit, LOSSES)) is None:
        tile = stat("Resilience", None, "open to test every loss", href=link)
        is_coming = visit.context.snapshot.knows_pods and not visit.context.is_simulated
        return panels.Awaiting(tile) if is_coming else tile
    nodes, zones = Score.of(losses, "node"), Score.of(losses, "zone")
    if nodes.failed:
        return stat("Resilience", "At risk", f"{nodes.failed:,} of {nodes.total:,} nodes cannot be lost", "over", link)
    if zones.failed:
        return stat("Resilience", "Any node", "can be lost, but not any zone", "tight", link)
    if not nodes.total:
        return stat("Resilience", None, "there is no node to lose", href=link)
    return stat("Resilience", "Any zone" if zones.total else "Any node", "can be lost", href=link)


@panels.NODE.add("stats", order=40)
def if_lost(visit: Visit, name: str) -> str:
    loss = next((each for each in _at_hand(visit, LOSSES) or () if each.target == ("node", name)), None)
    if loss is None:
        return ""
    link = builder_url(visit, [fail_step("node", name)], f"Lose {name}")
    if loss.survived:
        return stat("If it is lost", "Survived", "every pod finds a node", href=link)
    return stat("If it is lost", counted(_missing(loss), "pod"), "would not come back", "over", link)
