"""The `add_nodes` step."""

from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from capacity.kube.daemons import daemons
from capacity.kube.errors import HeadroomError, did_you_mean
from capacity.kube.message import Message
from capacity.kube.node import Node
from capacity.kube.objects.placement import Taint
from capacity.kube.pod import Pod, PodKey, key_of
from capacity.kube.units import counted
from planner.steps.drafts import Draft, Model
from planner.steps.drain import resume_drains, stalled_pods
from planner.steps.fewest import fewest_nodes
from planner.steps.limits import MAX_NEW_NODES
from planner.steps.new_nodes import Pattern, in_zone, known_nodes, pattern_for, zones_for
from planner.steps.result import PodNote, StepResult
from planner.steps.step import Entry, Name, Step
from planner.steps.what_if import WhatIf


class TaintEntry(Entry, frozen=True):
    key: Annotated[Name, Meta(title="Key", description="Such as dedicated.")]
    value: Annotated[str, Meta(title="Value", description="What a toleration must equal.")] = ""
    effect: Annotated[
        Literal["NoSchedule", "PreferNoSchedule", "NoExecute"], Meta(title="Effect", description="Usually NoSchedule.")
    ] = "NoSchedule"


class AddNodesResult(StepResult, tag="add_nodes"):
    count: int
    nodes: list[str]
    beyond_help: list[PodNote]
    """With `count: auto`, the pods that no number of these nodes would take."""


class AddNodes(Step, frozen=True):
    """Add nodes. Each first gets the DaemonSets that would run on it, and then pods that wait are tried again."""

    key = "add_nodes"
    title = "Add nodes"

    like: Annotated[Name | None, Meta(title="Like", description="Copy this node.")] = None
    type: Annotated[
        Name | None, Meta(title="Instance type", description="One in the cluster, or in the price list.")
    ] = None
    pool: Annotated[
        Name | None,
        Meta(title="Pool", description="The pool that they join. A new name needs a type or a node to copy."),
    ] = None
    zone: Annotated[
        Name | None,
        Meta(title="Zone", description="If left out, that of the node copied, or the pool's zones in turn."),
    ] = None
    count: Annotated[
        Annotated[int, Meta(ge=1, le=MAX_NEW_NODES)] | Literal["auto"],
        Meta(title="Count", description="A number, or auto for the fewest that leave nothing pending."),
    ] = 1
    labels: Annotated[
        dict[Name, str | None], Meta(title="Labels", description="Added to those copied. Null removes one.")
    ] = {}
    taints: Annotated[
        tuple[TaintEntry, ...] | None, Meta(title="Taints", description="These replace the ones copied.")
    ] = None

    def __post_init__(self) -> None:
        if not (self.like or self.type or self.pool):
            raise HeadroomError("Say what to add, with `like`, `type` or `pool`.")

    def apply(self, what_if: WhatIf) -> AddNodesResult:
        patterns = self.patterns(what_if)
        warnings = list(self._warnings(what_if))
        if self.count != "auto":
            if (total := len(what_if.record.added_nodes) + self.count) > MAX_NEW_NODES:
                raise HeadroomError(f"The scenario adds {total:,} nodes, past the limit of {MAX_NEW_NODES:,}.")
            names, placed = add_nodes(what_if, list(islice(cycle(patterns), self.count)))
            return AddNodesResult(
                summary=_added(names, placed, patterns),
                warnings=warnings,
                count=len(names),
                nodes=names,
                beyond_help=[],
            )
        needy = _needy(what_if)
        chosen, beyond_help = fewest_nodes(what_if, patterns, needy, add_nodes)
        names, placed = add_nodes(what_if, chosen) if chosen else ([], 0)
        summary = _added(names, placed, patterns) if needy else Message("Added no node, as no pod is pending by then.")
        if beyond_help:
            unhelped = f" No number of them helps {counted(len(beyond_help), 'pod')}, such as "
            first = beyond_help[0]
            summary = Message(summary, unhelped, first.ref, ": ", first.reason)
            copied = patterns[0].node
            if self.like and not self.zone and copied.zone and len(zones_for(what_if, copied.pool)) > 1:
                warnings.append(Message(f"Every copy is in {copied.zone}. Give `pool` alone to add in each zone."))
        return AddNodesResult(
            summary=summary, warnings=warnings, count=len(names), nodes=names, beyond_help=beyond_help
        )

    def patterns(self, what_if: WhatIf) -> list[Pattern]:
        """One for each zone."""
        node, like = pattern_for(what_if, self.like, self.type, self.pool)
        zones = [self.zone] if self.zone else [] if self.like else zones_for(what_if, node.pool)
        nodes = [in_zone(node, zone, known_nodes(what_if).values()) for zone in zones] or [node]
        return [Pattern(self._as_asked(each), like) for each in nodes]

    def _as_asked(self, node: Node) -> Node:
        if self.taints is not None:
            node = replace(node, taints=tuple(Taint(each.key, each.effect, each.value) for each in self.taints))
        labels = {**node.labels, **self.labels}
        return replace(node, labels={key: value for key, value in labels.items() if value is not None})

    def _warnings(self, what_if: WhatIf) -> Iterator[Message]:
        if "DaemonSet" in what_if.cluster.setting.unknown:
            yield Message("DaemonSets could not be read, so new nodes get those that run on the node copied.")
        nodes = known_nodes(what_if).values()
        for noun, name, known in (
            ("zone", self.zone, {node.zone for node in nodes if node.zone}),
            ("pool", self.pool, {node.pool for node in nodes}),
        ):
            if name and name not in known:
                yield Message(f"The {noun} {name!r} is new.{did_you_mean(name, known)}")


def add_nodes(what_if: WhatIf, patterns: Sequence[Pattern]) -> tuple[list[str], int]:
    """Adds a node for each. Gives their names, and how many of the pods that waited then get a node."""
    waiting = {key_of(pod) for pod in what_if.waiting()}
    names = join_nodes(what_if, patterns)
    placed = what_if.retry(waiting)["placed"]
    resume_drains(what_if)
    return names, placed


def join_nodes(what_if: WhatIf, patterns: Sequence[Pattern]) -> list[str]:
    """Adds them with their DaemonSets, and places no other pod."""
    cluster, taken = what_if.cluster, {*known_nodes(what_if), *what_if.record.added_nodes}
    names = {pattern.node.pool: _new_names(pattern.node.pool, taken) for pattern in patterns}
    nodes = {pattern.named(next(names[pattern.node.pool])): pattern.like for pattern in patterns}
    now = cluster.snapshot()
    limits = {each.name: each for each in (*what_if.context.snapshot.csi_nodes, *now.csi_nodes)}
    csi_nodes = (
        replace(limits[like], metadata=replace(limits[like].metadata, name=node.name))
        for node, like in nodes.items()
        if like in limits
    )
    cluster.amend(
        nodes=tuple(sorted((*now.nodes, *nodes), key=lambda node: node.name)), csi_nodes=(*now.csi_nodes, *csi_nodes)
    )
    what_if.record.added_nodes += [node.name for node in nodes]
    drafts = [*_daemon_pods(what_if, nodes), *_static_pods(what_if, nodes)]
    what_if.allow_new_pods(len(drafts))
    what_if.create(drafts)
    what_if.room_made = True
    return [node.name for node in nodes]


def _new_names(pool: str, taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"{pool}-new-{number}") not in taken)


def _daemon_pods(what_if: WhatIf, nodes: dict[Node, str]) -> Iterator[Draft]:
    # A DaemonSet that is known only by its pods may have lost them all earlier in the scenario.
    every = {
        each.ref: each for snapshot in (what_if.context.snapshot, what_if.cluster.setting) for each in daemons(snapshot)
    }
    for ref, daemon in every.items():
        model = what_if.models.get(ref) or Model(daemon.shape, daemon.shape if daemon.exists else None, daemon.claims)
        names = what_if.unused_names(ref)
        yield from (model.draft(next(names), node.name) for node, like in nodes.items() if daemon.runs_on(node, like))


def _static_pods(what_if: WhatIf, nodes: dict[Node, str]) -> Iterator[Draft]:
    """A worker's static pods, such as kube-proxy on GKE, come with its image."""
    before = what_if.context.snapshot
    for node, like in nodes.items():
        for pod in before.pods_by_node.get(like, ()):
            if pod.shape.is_static and not before.node_by_name[like].is_control_plane:
                yield Draft(Pod(f"{pod.shape.workload.name}-{node.name}", pod.shape, pinned_to=node.name), pod.shape)


def _needy(what_if: WhatIf) -> set[PodKey]:
    """The pods that the scenario has left pending or stalled or, for a first step, those that were waiting already."""
    waiting = {key_of(pod) for pod in what_if.waiting()}
    return waiting if what_if.is_untouched else (waiting - what_if.waited) | set(map(key_of, stalled_pods(what_if)))


def _added(names: Sequence[str], placed: int, patterns: Sequence[Pattern]) -> Message:
    if not names:
        return Message("Added no node.")
    helped = f", which places {counted(placed, 'waiting pod')}" if placed else ""
    return Message(f"Added {counted(len(names), 'node')} to {patterns[0].node.pool}{helped}.")
