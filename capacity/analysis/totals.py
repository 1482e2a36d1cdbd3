"""A snapshot's totals: for the cluster, and by node, pool, zone, namespace, workload and pod.

These are rows as the API gives them, so CPU is in cores. `snapshot.ledger` and `room` have the integers.
Rows have a cost where `prices` are given.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, TypeVar

import msgspec
import numpy as np

from capacity.analysis import room
from capacity.analysis.caveats import caveats
from capacity.analysis.cost import Bill, Cost
from capacity.analysis.prices import Prices
from capacity.analysis.sums import Ratios, Sums, each_group, public_usage
from capacity.kube.ledger import WAITING, Ints, sum_by, sum_rows
from capacity.kube.message import Message, Ref
from capacity.kube.node import Node
from capacity.kube.pod import Pod
from capacity.kube.snapshot import Snapshot
from capacity.kube.units import PublicAmount

Key = TypeVar("Key", bound=Hashable)
NO_ZONE = "(none)"


class PodTotals(msgspec.Struct, kw_only=True, gc=False):
    """Over some pods, those that wait for a node included."""

    pods: int
    pending: int
    requests: PublicAmount
    pending_requests: PublicAmount
    held: PublicAmount
    """What they take of the cluster's allocatable: the requests of those on a node that is listed and not virtual."""
    limits: PublicAmount
    usage: PublicAmount | None
    unlimited: dict[str, int]
    """How many pods have no ceiling on CPU and on memory. Where any has none, `limits` is a lower bound."""
    cost: Cost | None = None
    """Their share of the nodes that they run on."""


class NodeTotals(msgspec.Struct, kw_only=True, gc=False):
    """Over some nodes, and the pods that are bound to them."""

    pods: int
    allocatable: PublicAmount
    requests: PublicAmount
    limits: PublicAmount
    usage: PublicAmount | None
    unlimited: dict[str, int]
    fill: Ratios
    overcommit: Ratios
    free: PublicAmount
    stranded: PublicAmount
    cost: Cost | None = None
    idle_cost: Cost | None = None
    """The part of `cost` that no pod requests."""


class ClosedRoom(msgspec.Struct):
    """Unrequested room that an ordinary pod may not use."""

    reason: str
    nodes: int
    room: PublicAmount


class Summary(NodeTotals):
    """The whole cluster. `nodes` and `pods` count virtual nodes and their pods; the amounts do not."""

    taken_at: datetime
    nodes: int
    virtual_nodes: int
    pending: int
    pending_requests: PublicAmount
    closed: list[ClosedRoom]
    warnings: list[str]


class NodeRow(NodeTotals):
    name: str
    pool: str
    zone: str | None
    instance_type: str | None
    spot: bool
    virtual: bool
    schedulable: bool
    """False once it is cordoned, as in `kubectl get nodes`, or not ready."""
    status: str
    """`open` to an ordinary pod, or why not."""


class NodeGroup(NodeTotals):
    """A pool or a zone."""

    name: str
    nodes: int


class NamespaceRow(PodTotals):
    name: str
    workloads: int

    @property
    def namespace(self) -> str:
        return self.name


class WorkloadRow(PodTotals):
    namespace: str
    kind: str
    name: str

    @property
    def ref(self) -> Ref:
        return Ref(self.namespace, self.kind, self.name)


class PodRow(msgspec.Struct, gc=False):
    namespace: str
    name: str
    node: str | None
    kind: str
    workload: str
    qos: str
    status: str
    requests: PublicAmount
    limits: PublicAmount
    """The sum of the limits that its containers have, as `kubectl describe node` shows it."""
    unlimited: tuple[str, ...]
    """The resources of which it may use any amount, whatever `limits` says."""
    usage: PublicAmount | None
    restarts: int
    reason: Message | None
    """Why it has no node."""


def summary(snapshot: Snapshot, prices: Prices | None = None) -> Summary:
    sums, real, pod_node = Sums(snapshot), room.real_nodes(snapshot), snapshot.ledger.pod_node
    (totals,) = _of_nodes(sums, prices, np.where(real, 0, -1), 1)
    waiting = snapshot.ledger.shape_requests[snapshot.ledger.pod_shape[pod_node == WAITING]]
    totals["pods"] = int((pod_node >= 0).sum())
    return Summary(
        **totals,
        taken_at=snapshot.taken_at,
        nodes=len(snapshot.nodes),
        virtual_nodes=int((~real).sum()),
        pending=len(waiting),
        pending_requests=sums.amounts(sum_rows(waiting)[None])[0],
        closed=_closed_room(sums),
        warnings=caveats(snapshot),
    )


def _closed_room(sums: Sums) -> list[ClosedRoom]:
    reasons = [room.closed_reason(node) for node in sums.snapshot.nodes]
    counts = Counter(reason for reason in reasons if reason and reason != room.VIRTUAL)
    names = sorted(counts)
    amounts = sums.amounts(sum_by(_positions(reasons, names), room.unrequested(sums.snapshot), len(names)), slots=True)
    return [ClosedRoom(name, counts[name], amount) for name, amount in zip(names, amounts, strict=True)]


def by_node(snapshot: Snapshot, prices: Prices | None = None) -> list[NodeRow]:
    count = len(snapshot.nodes)
    return [
        NodeRow(
            name=node.name,
            pool=node.pool,
            zone=node.zone,
            instance_type=node.instance_type,
            spot=node.is_spot,
            virtual=node.is_virtual,
            schedulable=node.ready and not node.cordoned,
            status=room.closed_reason(node) or room.OPEN,
            **totals,
        )
        for node, totals in zip(snapshot.nodes, _of_nodes(Sums(snapshot), prices, np.arange(count), count), strict=True)
    ]


def by_pool(snapshot: Snapshot, prices: Prices | None = None) -> list[NodeGroup]:
    return _node_groups(snapshot, prices, lambda node: node.pool)


def by_zone(snapshot: Snapshot, prices: Prices | None = None) -> list[NodeGroup]:
    return _node_groups(snapshot, prices, lambda node: node.zone or NO_ZONE)


def _node_groups(snapshot: Snapshot, prices: Prices | None, group_of: Callable[[Node], str]) -> list[NodeGroup]:
    groups = [None if node.is_virtual else group_of(node) for node in snapshot.nodes]
    counts = Counter(filter(None, groups))
    names = sorted(counts)
    sums = _of_nodes(Sums(snapshot), prices, _positions(groups, names), len(names))
    return [NodeGroup(name=name, nodes=counts[name], **totals) for name, totals in zip(names, sums, strict=True)]


def by_namespace(snapshot: Snapshot, prices: Prices | None = None) -> list[NamespaceRow]:
    names, ledger = list(snapshot.namespace_labels), snapshot.ledger
    groups = _positions((shape.namespace for shape in ledger.shapes), names)
    workloads = Counter(ref.namespace for ref in snapshot.workloads)
    sums = _of_shapes(snapshot, prices, groups, len(names))
    return [
        NamespaceRow(name=name, workloads=workloads[name], **totals) for name, totals in zip(names, sums, strict=True)
    ]


def by_workload(snapshot: Snapshot, prices: Prices | None = None) -> list[WorkloadRow]:
    refs, ledger = list(snapshot.workloads), snapshot.ledger
    groups = _positions((shape.workload for shape in ledger.shapes), refs)
    return [
        WorkloadRow(namespace=ref.namespace, kind=ref.kind, name=ref.name, **totals)
        for ref, totals in zip(refs, _of_shapes(snapshot, prices, groups, len(refs)), strict=True)
    ]


def _of_nodes(sums: Sums, prices: Prices | None, groups: Ints, count: int) -> Iterable[dict[str, Any]]:
    columns = sums.of_nodes(groups, count)
    if prices:
        columns["cost"], columns["idle_cost"] = Bill.of(sums.snapshot, prices).of_nodes(groups, count)
    return each_group(columns)


def _of_shapes(snapshot: Snapshot, prices: Prices | None, groups: Ints, count: int) -> Iterable[dict[str, Any]]:
    columns = Sums(snapshot).of_pods(groups[snapshot.ledger.pod_shape], count)
    if prices:
        columns["cost"] = Bill.of(snapshot, prices).of_shapes(groups, count)
    return each_group(columns)


def by_pod(snapshot: Snapshot) -> list[PodRow]:
    ledger, sums = snapshot.ledger, Sums(snapshot)
    requests, limits = sums.amounts(ledger.shape_requests), sums.amounts(ledger.shape_limits)
    unlimited = [tuple(sorted(shape.unlimited)) for shape in ledger.shapes]
    usage_of = lru_cache(16)(public_usage)  # Replicas are neighbours, and the history gives them one figure.
    return [
        PodRow(
            pod.namespace,
            pod.name,
            pod.node,
            pod.shape.workload.kind,
            pod.shape.workload.name,
            pod.shape.qos,
            "Terminating" if pod.terminating else pod.phase,
            requests[shape],
            limits[shape],
            unlimited[shape],
            usage_of(pod.usage) if pod.usage else None,
            pod.restarts,
            None if pod.node else _why_waiting(pod),
        )
        for pod, shape in zip(snapshot.pods, ledger.pod_shape.tolist(), strict=True)
    ]


def _why_waiting(pod: Pod) -> Message:
    if gates := pod.shape.spec.scheduling_gates:
        return Message(f"Held by the scheduling gate {', '.join(gate.name for gate in gates)}.")
    # The scheduler quotes taints in braces, and a taint often names the tenant that its node is kept for.
    parts = re.split(r"(\{[^{}]*\})", pod.waiting or "The scheduler has not said why.")
    return Message(*(Ref.confidential(part) if index % 2 else part for index, part in enumerate(parts)))


def _positions(keys: Iterable[Key | None], among: Sequence[Key]) -> Ints:
    """Where each key is, or -1."""
    index: dict[Key | None, int] = {key: position for position, key in enumerate(among)}
    return np.array([index.get(key, -1) for key in keys], np.int64)
