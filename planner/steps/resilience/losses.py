"""Losing each node, and each zone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec

from capacity.kube.message import Message, Ref
from capacity.kube.pod import Pod, key_of
from capacity.kube.snapshot import Snapshot
from capacity.scheduling.garbage import collection_paused
from planner.steps.fail import lose
from planner.steps.record import Record
from planner.steps.resilience.rehearsal import Rehearsal
from planner.steps.resilience.safe_nodes import SafeNodes
from planner.steps.result import PodNote

Lose = Literal["node", "zone"]
Fate = Literal["pending", "refused", "lost"]
Progress = Callable[[float], None]


class Target(NamedTuple):
    lose: Lose
    name: str


class Hit(msgspec.Struct, gc=False):
    """Pods of one workload that do not come back."""

    namespace: str
    kind: str
    workload: str
    fate: Fate
    pods: int
    left: int
    """How many of the workload's pods have a node afterwards."""
    reason: Message

    @property
    def ref(self) -> Ref:
        return Ref(self.namespace, self.kind, self.workload)


class Loss(msgspec.Struct, kw_only=True):
    lose: Lose
    name: str
    pool: str | None
    survived: bool
    """As the `fail` step's verdict: no pod is pending, refused or lost."""
    nodes: int
    pods: int
    """Those that have to start elsewhere."""
    pending: int
    refused: int
    lost: int
    preempted: int
    down: int
    """Workloads that are left with no replica at all."""
    interruptions: int
    """Other workloads that had every replica there, and are down until a replacement has started."""
    workloads: list[Hit]
    interrupted: list[Ref]

    @property
    def target(self) -> Target:
        return Target(self.lose, self.name)


def targets(snapshot: Snapshot) -> dict[Target, list[str]]:
    """With the nodes that go. A virtual node is left out, as its provider makes another."""
    zones: dict[Target, list[str]] = defaultdict(list)
    for node in snapshot.nodes:
        if node.zone:
            zones[Target("zone", node.zone)].append(node.name)
    nodes = {Target("node", node.name): [node.name] for node in snapshot.nodes if not node.is_virtual}
    return dict(sorted(zones.items())) | nodes


@collection_paused()
def every_loss(snapshot: Snapshot, progress: Progress = lambda share: None) -> list[Loss]:
    """Zones first."""
    trials, losses, done = LossTrials(snapshot), [], 0
    work = sum(map(len, trials.targets.values()))
    for target, names in trials.targets.items():
        progress(done / work)
        losses.append(trials.loss(target))
        done += len(names)
    return losses


@collection_paused()
def survives_any_node(snapshot: Snapshot, pool: str | None = None) -> bool:
    """Whether every pod finds a node again, whichever one node of the pool, or of the cluster, is lost."""
    trials = LossTrials(snapshot)
    names = [node.name for node in snapshot.nodes if pool in (None, node.pool) and not node.is_virtual]
    # The fullest are the likeliest to settle it.
    names.sort(key=lambda name: -snapshot.ledger.node_requests[snapshot.ledger.node_index[name], 0])
    return not any(trials.stranded(Target("node", name)) for name in names)


class LossTrials:
    """Each starts from the same snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self._rehearsal = snapshot, Rehearsal(snapshot)
        self._safe_nodes = SafeNodes(self._rehearsal.cluster)
        self.targets = targets(snapshot)

    def stranded(self, target: Target) -> list[Pod]:
        """The pods that would be pending, as they run now."""
        with self._lost(target) as (record, pending):
            return [record.originals[key_of(pod)] or pod for pod in pending]

    def loss(self, target: Target) -> Loss:
        names = self.targets[target]
        with self._lost(target) as (record, pending):
            notes: dict[Fate, Sequence[PodNote]] = {
                "pending": self._explained(pending),
                "refused": list(record.refused.values()),
                "lost": list(record.lost.values()),
            }
        displaced = _running(pod for name in names for pod in self.snapshot.pods_by_node[name])
        hits = list(self._hits(notes))
        down = {hit.ref for hit in hits if not hit.left}
        interrupted = [ref for ref, count in displaced.items() if count == self._replicas[ref] and ref not in down]
        return Loss(
            lose=target.lose,
            name=target.name,
            pool=self.snapshot.node_by_name[target.name].pool if target.lose == "node" else None,
            survived=not hits,
            nodes=len(names),
            pods=displaced.total(),
            pending=len(pending),
            refused=len(record.refused),
            lost=len(record.lost),
            preempted=len(record.preempted),
            down=len(down),
            workloads=hits,
            interruptions=len(interrupted),
            interrupted=interrupted,
        )

    @contextmanager
    def _lost(self, target: Target) -> Iterator[tuple[Record, list[Pod]]]:
        """What became of the pods, and those that are pending."""
        rehearsal = self._rehearsal
        if target.lose == "node":
            leaving = [pod for pod in self.snapshot.pods_by_node[target.name] if not pod.shape.stays_with_node]
            if self._safe_nodes.is_safe(leaving):
                yield Record(), []
                return
        with rehearsal.trial():
            lose(rehearsal, self.targets[target])
            yield rehearsal.record, rehearsal.pending()

    def _explained(self, pending: Sequence[Pod]) -> list[PodNote]:
        """A note for each pod, in which the first of its workload speaks for it."""
        first = {pod.shape.workload: pod for pod in reversed(pending)}
        notes = dict(zip(first, self._rehearsal.explained(list(first.values())), strict=True))
        return [notes[pod.shape.workload] for pod in pending]

    def _hits(self, notes: dict[Fate, Sequence[PodNote]]) -> Iterator[Hit]:
        groups: dict[tuple[Ref, Fate], list[PodNote]] = defaultdict(list)
        missing: Counter[Ref] = Counter()
        for fate, some in notes.items():
            for note in some:
                ref = Ref(note.namespace, note.kind, note.workload)
                groups[ref, fate].append(note)
                missing[ref] += 1
        for (ref, fate), some in groups.items():
            left = max(self._replicas[ref] - missing[ref], 0)
            yield Hit(ref.namespace, ref.kind, ref.name, fate, len(some), left, some[0].reason)

    @cached_property
    def _replicas(self) -> Counter[Ref]:
        return _running(pod for name in self.snapshot.node_by_name for pod in self.snapshot.pods_by_node[name])


def _running(pods: Iterable[Pod]) -> Counter[Ref]:
    """By workload, without those that every node has."""
    replicas: Counter[Ref] = Counter()
    for shape, count in Counter(pod.shape for pod in pods if pod.deleted is None).items():
        if not shape.stays_with_node:
            replicas[shape.workload] += count
    return replicas
