"""Snapshots as the columns that the browser draws. Amounts are millicores and bytes.

Pods that the viewer may not see are left out. They still count in their node's totals, and the browser draws the
difference as one block.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

import msgspec
import numpy as np

from capacity.accounts.scope import Scope
from capacity.analysis.room import closed_reason
from capacity.analysis.stranded import stranded
from capacity.kube.ledger import CPU_COLUMN, MEMORY_COLUMN, PODS_COLUMN, Ints
from capacity.kube.node import Node, Usage
from capacity.kube.pod import Pod, Shape
from capacity.kube.quantity import CPU, MEMORY, PODS
from capacity.kube.snapshot import Snapshot
from capacity.kube.taints import repelling

NodeChange: TypeAlias = Literal["added", "removed"]


class Nodes(msgspec.Struct):
    name: list[str]
    pool: list[str]
    zone: list[str | None]
    type: list[str | None]
    closed: list[str | None]
    taints: list[list[str]]
    pod_count: list[int]
    slots: list[int]
    present: list[bool]
    """False for a node that only the other view has. It keeps its place, so that the two line up."""
    change: list[NodeChange | None]


class Tanks(msgspec.Struct):
    """One resource of each node."""

    allocatable: list[int]
    requested: list[int]
    stranded: list[int]
    used: list[int | None]


class Shapes(msgspec.Struct):
    namespace: list[str]
    kind: list[str]
    workload: list[str]
    qos: list[str]
    cpu: list[int]
    memory: list[int]
    cpu_limit: list[int | None]
    memory_limit: list[int | None]


class Pods(msgspec.Struct):
    name: list[str]
    shape: list[int]
    node: list[int]
    used: list[Usage | None] | None
    changes: dict[int, str]
    """What a scenario does to a pod, by its position."""


class View(msgspec.Struct):
    title: str
    nodes: Nodes
    cpu: Tanks
    memory: Tanks
    shapes: Shapes
    pods: Pods


class Picture(msgspec.Struct):
    views: list[View]


def picture_of(snapshot: Snapshot, scope: Scope, only: Sequence[Node] | None = None) -> Picture:
    """Of every node, or `only` of some."""
    return Picture([_view(snapshot, scope.within(snapshot), snapshot.nodes if only is None else only)])


def comparison(before: Snapshot, after: Snapshot, scope: Scope) -> Picture:
    """Both on the same nodes, with what differs marked. Pods are the same where their namespace and name are."""
    scope = scope.within(before)
    old, new = before.node_by_name, after.node_by_name
    changes: dict[str, NodeChange] = {name: "removed" if name in old else "added" for name in old.keys() ^ new.keys()}
    departures, arrivals = _pod_changes(before, after)
    return Picture(
        [
            _view(before, scope, list((new | old).values()), "Before", changes, departures),
            _view(after, scope, list((old | new).values()), "After", changes, arrivals),
        ]
    )


def _pod_changes(before: Snapshot, after: Snapshot) -> tuple[dict[Pod, str], dict[Pod, str]]:
    """A sentence for each pod that differs: as it was, and as it is."""
    untouched = set(before.pods).intersection(after.pods)
    earlier = {(pod.namespace, pod.name): pod for pod in before.pods if pod not in untouched}
    departures: dict[Pod, str] = {}
    arrivals: dict[Pod, str] = {}
    for pod in (pod for pod in after.pods if pod not in untouched):
        was = earlier.pop((pod.namespace, pod.name), None)
        if was is None:
            arrivals[pod] = "A new pod."
        elif was.node != pod.node:
            departures[was] = f"Moves to {pod.node}." if pod.node else "Is left without a node."
            arrivals[pod] = f"Moved from {was.node}." if was.node else "Was waiting for a node."
        elif (was.shape.requests, was.shape.limits) != (pod.shape.requests, pod.shape.limits):
            departures[was], arrivals[pod] = "Is resized.", "Resized."
    return departures | dict.fromkeys(earlier.values(), "Is removed."), arrivals


def _view(
    snapshot: Snapshot,
    scope: Scope,
    nodes: Sequence[Node],
    title: str = "",
    node_changes: Mapping[str, NodeChange] = {},
    pod_changes: Mapping[Pod, str] = {},
) -> View:
    ledger = snapshot.ledger
    nodes = sorted(nodes, key=lambda node: node.name)
    absent = len(snapshot.nodes)
    rows = np.array([ledger.node_index.get(node.name, absent) for node in nodes], np.int64)
    requested, lost, usage = (
        np.pad(per_node, ((0, 1), (0, 0)))[rows]
        for per_node in (ledger.node_requests, stranded(snapshot), ledger.node_usage)
    )

    def tanks(resource: str, column: int) -> Tanks:
        return Tanks(
            allocatable=[node.allocatable.get(resource, 0) for node in nodes],
            requested=requested[:, column].tolist(),
            stranded=lost[:, column].tolist(),
            used=[row[column] if row[-1] else None for row in usage.tolist()],
        )

    described = Nodes(
        name=[node.name for node in nodes],
        pool=[node.pool for node in nodes],
        zone=[node.zone for node in nodes],
        type=[node.instance_type for node in nodes],
        closed=[closed_reason(node) for node in nodes],
        taints=[_taints(node, scope) for node in nodes],
        pod_count=requested[:, PODS_COLUMN].tolist(),
        slots=[node.allocatable.get(PODS, 0) for node in nodes],
        present=(rows != absent).tolist(),
        change=[node_changes.get(node.name) for node in nodes],
    )
    shapes, pods = _visible_pods(snapshot, scope, rows, pod_changes)
    return View(title, described, tanks(CPU, CPU_COLUMN), tanks(MEMORY, MEMORY_COLUMN), shapes, pods)


def _taints(node: Node, scope: Scope) -> list[str]:
    """A taint often names the tenant that the node is kept for."""
    return [] if scope.limited else [f"{taint.key}:{taint.effect}" for taint in repelling(node.taints)]


def _visible_pods(snapshot: Snapshot, scope: Scope, rows: Ints, changes: Mapping[Pod, str]) -> tuple[Shapes, Pods]:
    """Those on the nodes in these rows of the ledger."""
    ledger = snapshot.ledger
    place_of_row = np.full(len(snapshot.nodes) + 1, -1)
    place_of_row[rows] = np.arange(len(rows))
    places = np.where(ledger.pod_node >= 0, place_of_row[ledger.pod_node.clip(0)], -1)
    visible = np.array([scope.may_see(shape.namespace) for shape in ledger.shapes], np.bool_)
    kept = np.flatnonzero((places >= 0) & visible[ledger.pod_shape])
    shapes, pod_shapes = np.unique(ledger.pod_shape[kept], return_inverse=True)
    pods = [snapshot.pods[index] for index in kept.tolist()]
    used = [pod.usage for pod in pods]
    return _shapes([ledger.shapes[index] for index in shapes.tolist()]), Pods(
        name=[pod.name for pod in pods],
        shape=pod_shapes.tolist(),
        node=places[kept].tolist(),
        used=used if any(used) else None,
        changes={index: changes[pod] for index, pod in enumerate(pods) if pod in changes} if changes else {},
    )


def _shapes(shapes: Sequence[Shape]) -> Shapes:
    def limits(resource: str) -> list[int | None]:
        return [None if resource in shape.unlimited else shape.limits.get(resource) for shape in shapes]

    return Shapes(
        namespace=[shape.namespace for shape in shapes],
        kind=[shape.workload.kind for shape in shapes],
        workload=[shape.workload.name for shape in shapes],
        qos=[shape.qos for shape in shapes],
        cpu=[shape.requests.get(CPU, 0) for shape in shapes],
        memory=[shape.requests.get(MEMORY, 0) for shape in shapes],
        cpu_limit=limits(CPU),
        memory_limit=limits(MEMORY),
    )
