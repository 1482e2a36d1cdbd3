"""How much a pool can take before pods stop fitting or a node's loss is not survived, found by growing its load."""

from collections.abc import Callable, Iterable, Sequence, Set
from functools import cached_property
from heapq import nlargest
from itertools import cycle, islice
from math import ceil

from msgspec.structs import replace

from capacity.analysis.forecast.outlook import Ceiling, Symptom
from capacity.kube.message import Ref
from capacity.kube.pod import Pod, key_of
from capacity.kube.quantity import CPU, MEMORY, PODS
from capacity.kube.snapshot import Snapshot
from capacity.scheduling.garbage import collection_paused
from planner.steps.add_nodes import AddNodes, add_nodes, join_nodes
from planner.steps.fail import lose
from planner.steps.grow import Growth, requests_of
from planner.steps.limits import MAX_NEW_NODES, MAX_NEW_PODS
from planner.steps.new_nodes import Pattern
from planner.steps.resilience.rehearsal import Rehearsal

LOSSES_TRIED = 8
"""In a pool of over five times as many nodes, only so many are lost by each of five measures of their load."""
PRECISION = 0.01
"""Of the pool's pods, or of its nodes."""
_MOST_PODS = MAX_NEW_PODS // 3


class PoolTrials:
    """Quotas are set aside: no node helps a pod that one refuses, and they have forecasts of their own."""

    def __init__(self, snapshot: Snapshot, pool: str, tick: Callable[[], None] = lambda: None) -> None:
        self._start, self._pool, self._tick = Rehearsal(replace(snapshot, quotas=())), pool, tick
        self.growth = Growth(self._start, pool)
        self._beyond_help: set[tuple[Ref, str | None]] = set()

    @collection_paused()
    def ceiling(self) -> Ceiling:
        growth, already = self.growth, self._symptom(self._start)
        fill = best = self._fill(self._start)
        if already == "pending":
            return Ceiling(fill, already, reached=True)
        turns = growth.turns(1.05 / fill)[:_MOST_PODS] if fill else []
        fine, too_many, found = 0, len(turns) + 1, None
        while too_many - fine > max(PRECISION * (growth.requests[PODS] + fine), 1):
            grown = self._grown(turns[: (count := (fine + too_many) // 2)])
            if symptom := self._symptom(grown, losing=not already):
                too_many, found = count, symptom
            else:
                fine, best = count, self._fill(grown)
        return Ceiling(best if found else 1, already or found or "full", reached=bool(already))

    @collection_paused()
    def nodes_for(self, factor: float) -> int | None:
        """The fewest to add for the load times the factor. None if that is beyond what can be simulated."""
        turns, size = self.growth.turns(factor), len(self.growth.nodes)
        if len(turns) > _MOST_PODS:
            return None
        grown = self._grown(turns)

        def suffice(count: int) -> bool:
            trial = grown.forked()
            if count:
                add_nodes(trial, list(islice(cycle(self._patterns), count)))
            return self._symptom(trial) is None

        # By sums alone, which is a little too few as a rule.
        guess = max(ceil(size * (self._fill(self._start) * factor - 1)), 0)
        too_few, enough, stride = -1, guess, max(size // 16, 1)
        while enough <= MAX_NEW_NODES and not suffice(enough):
            too_few, enough, stride = enough, enough + stride, 2 * stride
            if enough > 4 * (guess + size) + len(turns) + len(self._start.waited):
                return None
        if enough > MAX_NEW_NODES:
            return None
        while enough - too_few > max(PRECISION * size, 1):
            middle = (too_few + enough) // 2
            too_few, enough = (too_few, middle) if suffice(middle) else (middle, enough)
        return enough

    def _grown(self, turns: Sequence[int]) -> Rehearsal:
        trial = self._start.forked()
        self.growth.apply(trial, turns)
        return trial

    def _members(self, trial: Rehearsal) -> list[str]:
        return [name for name, node in trial.cluster.nodes.items() if node.pool == self._pool and not node.is_virtual]

    def _fill(self, trial: Rehearsal) -> float:
        requests = requests_of(trial.cluster.pods_on(self._members(trial)))
        return max((requests[name] / room for name, room in self.growth.allocatable.items()), default=0)

    def _symptom(self, trial: Rehearsal, *, losing: bool = True) -> Symptom | None:
        self._tick()
        spares = _Spares(trial, self._patterns)
        if self._would_help(spares, _unplaceable(trial), lost=None):
            return "pending"
        for name in self._hardest_to_lose(trial) if losing else ():
            with trial.trial():
                lose(trial, [name])
                stranded = trial.pending()
            if self._would_help(spares, stranded, lost=name):
                return "node_loss"
        return None

    def _would_help(self, spares: "_Spares", pods: Sequence[Pod], lost: str | None) -> bool:
        suspects = {pod.shape.workload for pod in pods if not pod.shape.stays_with_node}
        workloads = {each for each in suspects if (each, lost) not in self._beyond_help}
        if workloads and spares.take_any(workloads, lost):
            return True
        self._beyond_help.update((each, lost) for each in workloads)
        return False

    def _hardest_to_lose(self, trial: Rehearsal) -> list[str]:
        """Those with the most to move, and those with the largest pods."""
        loads = {name: _load(trial.cluster.pods_on([name])) for name in self._members(trial)}
        count = LOSSES_TRIED if len(loads) > 5 * LOSSES_TRIED else len(loads)
        hardest = (nlargest(count, loads, key=lambda name: loads[name][measure]) for measure in range(5))
        return list(dict.fromkeys(name for names in hardest for name in names))

    @cached_property
    def _patterns(self) -> list[Pattern]:
        return AddNodes(pool=self._pool).patterns(self._start)


class _Spares:
    """A trial's cluster with an empty node in each of the pool's zones, on which nothing is placed."""

    def __init__(self, trial: Rehearsal, patterns: Sequence[Pattern]) -> None:
        self._trial, self._patterns = trial, patterns

    def take_any(self, workloads: Set[Ref], lost: str | None) -> bool:
        """Whether they would take a pod of these workloads that has no node, once the node named is lost."""
        enlarged, spares = self._enlarged
        with enlarged.trial():
            if lost:
                lose(enlarged, [lost])
            left = _one_of_each(enlarged.pending() if lost else _unplaceable(self._trial))
            feasible = enlarged.cluster.scheduler.feasible
            return any(feasible(pod)[spares].any() for pod in left if pod.shape.workload in workloads)

    @cached_property
    def _enlarged(self) -> tuple[Rehearsal, list[int]]:
        enlarged = self._trial.forked()
        names = join_nodes(enlarged, self._patterns)
        enlarged.cluster.closed = frozenset(names)
        return enlarged, [enlarged.cluster.scheduler.index[name] for name in names]


def _unplaceable(trial: Rehearsal) -> list[Pod]:
    """A snapshot can catch a pod in the moment before it is scheduled."""
    waiting = _one_of_each(pod for pod in trial.waiting() if not pod.terminating)
    feasible = trial.cluster.scheduler.feasible
    return [pod for pod in waiting if key_of(pod) not in trial.waited or not feasible(pod).any()]


def _one_of_each(pods: Iterable[Pod]) -> list[Pod]:
    return list({(pod.shape, pod.claims, pod.pinned_to): pod for pod in pods}.values())


def _load(pods: Sequence[Pod]) -> tuple[int, ...]:
    moving = [pod.shape.requests for pod in pods if not pod.shape.stays_with_node]
    cpu, memory = ([each.get(name, 0) for each in moving] for name in (CPU, MEMORY))
    return sum(cpu), sum(memory), len(moving), max(cpu, default=0), max(memory, default=0)
