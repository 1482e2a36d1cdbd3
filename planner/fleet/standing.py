"""How each cluster stands, from its rollup and its prepared results. No snapshot is loaded."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

import msgspec

from capacity.accounts.scope import Scope
from capacity.analysis import rollup
from capacity.analysis.cost import Cost
from capacity.analysis.forecast.outlook import Status
from capacity.analysis.rollup import Rollup
from capacity.inventory import packed
from capacity.inventory.contexts import ClusterContext
from capacity.inventory.models import Cluster, StoredRollup
from planner.steps.consolidate import ConsolidateResult
from planner.steps.resilience.losses import Loss
from planner.steps.stored import load_result
from planner.tasks.forecast import FORECAST, Forecast
from planner.tasks.resilience import LOSSES
from planner.tasks.savings import SAVINGS, Stored


class Resilience(msgspec.Struct):
    nodes: int
    nodes_at_risk: int
    """Those whose loss is not survived."""
    zones: int
    zones_at_risk: int


class Deadline(msgspec.Struct):
    kind: str
    namespace: str | None
    name: str
    status: Status
    days_left: int | None


class Standing(NamedTuple):
    """What a viewer may see. Until a snapshot's results are prepared, those of the one before stand in."""

    cluster: Cluster
    taken_at: datetime | None
    figures: Rollup
    resilience: Resilience | None
    saving: Cost | None
    deadlines: list[Deadline]
    """The soonest comes first."""


class FleetRow(msgspec.Struct, kw_only=True):
    """What is not known yet is null."""

    name: str
    live: bool
    paused: bool
    last_error: str
    taken_at: datetime | None
    nodes: int | None
    pods: int | None
    pending: int | None
    allocatable: dict[str, float] | None
    fill: dict[str, float] | None
    overcommit: dict[str, float] | None
    resilience: Resilience | None
    cost: Cost | None
    saving: Cost | None
    days_left: int | None
    first_out: Deadline | None
    has_forecast: bool
    """With no `days_left`, this means that nothing runs out within a year."""

    @property
    def at_risk(self) -> tuple[int, int] | None:
        return (self.resilience.nodes_at_risk, self.resilience.zones_at_risk) if self.resilience else None


def standings(scope: Scope) -> list[Standing]:
    return [_standing(cluster, scope) for cluster in Cluster.objects.all()]


def fleet_row(standing: Standing, scope: Scope) -> FleetRow:
    cluster, whole = standing.cluster, standing.figures.get(rollup.CLUSTER, {})
    counts = {name: int(value) for name, value in whole.get("count", {}).items()}
    first = next((each for each in standing.deadlines if each.days_left is not None), None)
    return FleetRow(
        name=cluster.name,
        live=cluster.live,
        paused=cluster.paused,
        last_error=cluster.error_shown(limited=scope.limited),
        taken_at=standing.taken_at,
        nodes=counts.get("nodes"),
        pods=counts.get("pods"),
        pending=counts.get("pending"),
        allocatable=whole.get("allocatable"),
        fill=whole.get("fill"),
        overcommit=whole.get("overcommit"),
        resilience=standing.resilience,
        cost=rollup.cost_in(whole),
        saving=standing.saving,
        days_left=first.days_left if first else None,
        first_out=first,
        has_forecast=any(each.status != "too_short" for each in standing.deadlines),
    )


def _standing(cluster: Cluster, scope: Scope) -> Standing:
    if (stored := cluster.snapshots.first()) is None:
        return Standing(cluster, None, {}, None, None, [])
    scope = scope.at(ClusterContext(cluster, stored))
    data = StoredRollup.objects.filter(snapshot=stored).values_list("figures", flat=True).first()
    figures = packed.unpack(data, Rollup) if data else {}
    deadlines = FORECAST.latest(cluster, _deadlines) or []
    # With its pods unknown, every node looks empty.
    knows_pods = "pods" in figures.get(rollup.CLUSTER, {}).get("count", {})
    return Standing(
        cluster,
        stored.taken_at,
        {subject: each for subject, each in figures.items() if _may_see(scope, subject)},
        LOSSES.latest(cluster, _resilience) if knows_pods else None,
        SAVINGS.latest(cluster, _saving) if knows_pods else None,
        [each for each in deadlines if each.namespace is None or scope.may_see(each.namespace)],
    )


def _may_see(scope: Scope, subject: str) -> bool:
    kind, name, *_ = subject.split("/")
    return kind in ("cluster", "pool") or scope.may_see(name)


def _resilience(losses: list[Loss]) -> Resilience:
    tried, failed = Counter(each.lose for each in losses), Counter(each.lose for each in losses if not each.survived)
    return Resilience(tried["node"], failed["node"], tried["zone"], failed["zone"])


def _saving(stored: Stored) -> Cost | None:
    plan = load_result(stored.result).steps[0]
    return plan.saving if isinstance(plan, ConsolidateResult) else None


def _deadlines(forecast: Forecast) -> list[Deadline]:
    found = [
        Deadline(each.kind, each.namespace, each.name, each.status, each.days_left(forecast.today))
        for each in forecast.outlooks
    ]
    return sorted(found, key=lambda each: (each.days_left is None, each.days_left))
