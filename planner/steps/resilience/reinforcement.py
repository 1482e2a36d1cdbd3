"""The fewest nodes to add so that every loss is survived.

Far too many are added first: a pod that is pending even then is beyond the help of nodes. Each kind of node is then
narrowed down by halving, and at last single nodes are left out for as long as that does no harm.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from capacity.analysis.context import Context
from capacity.kube.message import Message, Ref
from capacity.kube.node import HOSTNAME, ZONE_LABELS, Node
from capacity.kube.pod import Pod, key_of
from capacity.kube.quantity import CPU, MEMORY
from capacity.kube.snapshot import Snapshot
from capacity.scheduling.garbage import collection_paused
from planner.steps.add_nodes import add_nodes
from planner.steps.fewest import with_added
from planner.steps.limits import MAX_NEW_NODES
from planner.steps.new_nodes import Pattern, in_zone, pattern_for, zones_for
from planner.steps.resilience.losses import Fate, Lose, Loss, LossTrials, Progress, Target
from planner.steps.what_if import WhatIf

POLISH_PODS = 400_000
"""Leaving out nodes stops after this many pods' worth of clusters have been tried."""


class Addition(msgspec.Struct):
    """The fields of an `add_nodes` step, and what they come to."""

    like: str
    zone: str | None
    count: int
    pool: str
    instance_type: str | None


class Unhelped(msgspec.Struct, gc=False):
    """Pods of a workload that a loss leaves out however many nodes are added."""

    namespace: str
    kind: str
    workload: str
    lose: Lose
    name: str
    fate: Fate
    pods: int
    reason: Message


class Reinforcement(msgspec.Struct):
    additions: list[Addition]
    beyond_help: list[Unhelped]

    @property
    def count(self) -> int:
        return sum(each.count for each in self.additions)


class _Slot(NamedTuple):
    """Copies of a node, in a zone."""

    like: str
    zone: str | None


_Counts = Counter[_Slot]


@collection_paused()
def reinforcement(snapshot: Snapshot, losses: Sequence[Loss], progress: Progress = lambda share: None) -> Reinforcement:
    """`losses` are those of the snapshot as it is."""
    if not any(loss.pending for loss in losses):
        return Reinforcement([], _unhelped(losses))
    search = _Search(snapshot, losses, progress)
    ample, trials = search.ample()
    left = [trials.loss(loss.target) for loss in losses if not loss.survived]
    counts = search.polished(search.narrowed(ample))
    by_name, more = snapshot.node_by_name, sum(ample.values())
    additions = [
        Addition(slot.like, slot.zone, count, by_name[slot.like].pool, by_name[slot.like].instance_type)
        for slot, count in _in_order(counts)
    ]
    return Reinforcement(additions, _unhelped(left, with_added(more)))


def _unhelped(losses: Sequence[Loss], if_pending: str = "") -> list[Unhelped]:
    return [
        Unhelped(hit.namespace, hit.kind, hit.workload, loss.lose, loss.name, hit.fate, hit.pods, reason)
        for loss in losses
        for hit in loss.workloads
        for reason in [Message(if_pending, hit.reason) if hit.fate == "pending" else hit.reason]
    ]


def _in_order(counts: _Counts) -> list[tuple[_Slot, int]]:
    return sorted((+counts).items(), key=lambda item: (item[0].like, item[0].zone or ""))


class _Search:
    """A kind of node is known by the name of one. A stranded pod calls for the kind that it ran on."""

    def __init__(self, snapshot: Snapshot, losses: Sequence[Loss], progress: Progress) -> None:
        self._snapshot, self._progress, self._tries = snapshot, progress, 0
        self._start = WhatIf(Context(snapshot), lambda namespace: True, lambda share: None)
        self._kind_of = _kinds(snapshot)
        self._watched = [loss.target for loss in reversed(losses) if loss.pending or loss.lose == "zone"]
        self._allowed: dict[Target, Counter[Ref]] = {}
        """The pods that are beyond help."""
        self._zones: dict[str, list[str | None]] = {}

    def ample(self) -> tuple[dict[str, int], LossTrials]:
        """How many of each kind, such that more would not help."""
        trials = LossTrials(self._snapshot)
        stranded = self._stranded(trials)
        kinds = self._kinds_of([pod for pods in stranded.values() for pod in pods])
        lost = [Counter(self._kind_of.get(name) for name in trials.targets[target]) for target in self._watched]
        # Each zone gets all that a loss can take, since a pod may be tied to any of them.
        sizes = {kind: max(1, *(each[kind] for each in lost)) * len(self._zones_of(kind)) for kind in sorted(kinds)}
        best, nodeless = dict.fromkeys(sizes, 0), _nodeless(trials, stranded)
        while sizes and sum(sizes.values()) <= MAX_NEW_NODES and any(stranded.values()):
            larger = self._trials(self._spread(sizes))
            still = self._stranded(larger)
            if _nodeless(larger, still) >= nodeless:
                break
            best, trials, stranded, nodeless = sizes, larger, still, _nodeless(larger, still)
            sizes = {kind: 2 * size for kind, size in sizes.items()}
        self._allowed = {target: Counter(pod.shape.workload for pod in pods) for target, pods in stranded.items()}
        return best, trials

    def narrowed(self, ample: dict[str, int]) -> _Counts:
        """All kinds at once. They can lean on each other, so only sizes that have been tried together are given."""
        best, enough, too_few = ample, dict(ample), dict.fromkeys(ample, -1)
        while enough != best or any(enough[kind] - too_few[kind] > 1 for kind in ample):
            sizes = {kind: (too_few[kind] + enough[kind] + 1) // 2 for kind in ample}
            excess = [pod for pods in self._excess(self._spread(sizes)) for pod in pods]
            short = self._kinds_of(excess).intersection(ample) or (set(ample) if excess else set())
            if excess and all(sizes[kind] == ample[kind] for kind in short):
                short = {kind for kind in ample if sizes[kind] < ample[kind]}
            for kind, size in sizes.items():
                if kind not in short:
                    enough[kind] = size
                elif size < ample[kind]:
                    too_few[kind], enough[kind] = size, max(enough[kind], min(size + 1 + size // 4, ample[kind]))
            best = best if excess else sizes
        return self._spread(best)

    def polished(self, counts: _Counts) -> _Counts:
        tries = POLISH_PODS // len(self._snapshot.pods)
        for slot in reversed(list(counts)):
            step = 1
            while step and counts[slot] and tries > 0:
                tries -= 1
                if any(self._excess(fewer := counts - Counter({slot: step}))):
                    step = 1 if step > 1 else 0
                else:
                    counts, step = fewer, 2 * step
        return counts

    def _excess(self, counts: _Counts) -> Iterator[list[Pod]]:
        """For each loss, the stranded pods of the workloads that more nodes would help."""
        trials = self._trials(counts)
        for target in self._watched:
            pods = self._stranded_by(trials, target)
            over = Counter(pod.shape.workload for pod in pods) - self._allowed[target]
            yield [pod for pod in pods if pod.shape.workload in over]

    def _stranded(self, trials: LossTrials) -> dict[Target, list[Pod]]:
        return {target: self._stranded_by(trials, target) for target in self._watched}

    def _stranded_by(self, trials: LossTrials, target: Target) -> list[Pod]:
        """As in a scenario, a pod that was waiting to begin with does not count."""
        self._progress(1 - 0.9**self._tries)
        return [pod for pod in trials.stranded(target) if key_of(pod) not in self._start.waited]

    def _trials(self, counts: _Counts) -> LossTrials:
        self._tries += 1
        what_if = self._start.forked()
        if patterns := [each for slot, count in _in_order(counts) for each in [self._pattern(slot)] * count]:
            add_nodes(what_if, patterns)
        return LossTrials(what_if.cluster.snapshot())

    def _pattern(self, slot: _Slot) -> Pattern:
        node, like = pattern_for(self._start, slot.like, None, None)
        return Pattern(in_zone(node, slot.zone, self._snapshot.nodes) if slot.zone else node, like)

    def _kinds_of(self, pods: Sequence[Pod]) -> set[str]:
        return {self._kind_of[pod.node] for pod in pods if pod.node in self._kind_of}

    def _spread(self, sizes: dict[str, int]) -> _Counts:
        zones = {kind: self._zones_of(kind) for kind in sizes}
        return Counter(
            _Slot(kind, zones[kind][turn % len(zones[kind])]) for kind, size in sizes.items() for turn in range(size)
        )

    def _zones_of(self, kind: str) -> list[str | None]:
        """Those of its pool. A pool that is all in one zone needs the cluster's others too."""
        if kind not in self._zones:
            own = zones_for(self._start, self._snapshot.node_by_name[kind].pool)
            zones = own if len(own) > 1 else list(dict.fromkeys([*own, *zones_for(self._start, pool="")]))
            self._zones[kind] = [*zones] or [None]
        return self._zones[kind]


def _nodeless(trials: LossTrials, stranded: dict[Target, list[Pod]]) -> int:
    """Pods that wait already take new nodes first, so placing them is progress too."""
    return len(trials.snapshot.pods_by_node[None]) + sum(map(len, stranded.values()))


def _kinds(snapshot: Snapshot) -> dict[str, str]:
    """For each real node, the first that is the same to a pod, its zone aside."""
    keys = sorted(_selected_labels(snapshot) - {HOSTNAME, *ZONE_LABELS})
    first: dict[Hashable, str] = {}

    def likeness(node: Node) -> Hashable:
        size = round(node.allocatable.get(CPU, 0) / 1000), round(node.allocatable.get(MEMORY, 0) / 2**30)
        offered = frozenset(name for name, amount in node.allocatable.items() if amount)
        taints = tuple(taint for taint in node.taints if not taint.key.startswith("node.kubernetes.io/"))
        return node.pool, node.instance_type, size, offered, taints, *map(node.labels.get, keys)

    return {node.name: first.setdefault(likeness(node), node.name) for node in snapshot.nodes if not node.is_virtual}


def _selected_labels(snapshot: Snapshot) -> set[str]:
    keys: set[str] = set()
    for shape in snapshot.ledger.shapes:
        required = shape.spec.affinity.node_affinity.required
        keys.update(shape.spec.node_selector)
        keys.update(each.key for term in (required.terms if required else ()) for each in term.match_expressions)
    return keys
