"""The `drain` step."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from capacity.kube.disruption import Budgets, is_healthy
from capacity.kube.message import Message, Ref
from capacity.kube.pod import Pod, key_of
from capacity.kube.units import counted
from planner.steps.node_choice import NodeChoice, nodes_text
from planner.steps.record import Tally, tally_text
from planner.steps.result import PodNote, StepResult
from planner.steps.what_if import WhatIf

_PODS_A_REPORT = 1000


class DrainResult(StepResult, tag="drain"):
    nodes: list[str]
    finishes: Literal["yes", "waiting", "never"]
    waits_for: list[Ref]
    """The budgets that let some pod go only once an earlier one's replacement is ready."""
    stalled: list[PodNote]


class Drain(NodeChoice, frozen=True):
    """Cordon nodes and evict their pods, as far as disruption budgets allow. The nodes stay, and count in a spread."""

    key = "drain"
    title = "Drain nodes"

    def apply(self, what_if: WhatIf) -> DrainResult:
        names = self.chosen(what_if.cluster.nodes.values())
        evictions = Evictions(what_if, Budgets(what_if.cluster.snapshot()))
        what_if.cluster.cordon(names)
        what_if.record.cordoned_nodes += names
        pods = [pod for pod in what_if.cluster.pods_on(names) if not pod.shape.stays_with_node]
        stalled = evictions.evict(pods)
        waits_for = evictions.waits_for()
        summary = f"Drained {nodes_text(names)}: {tally_text(evictions.tally)}."
        if stalled:
            summary = f"The drain of {nodes_text(names)} never finishes: {tally_text(evictions.tally)}."
        elif waits_for:
            summary += f" It waits for {counted(len(waits_for), 'disruption budget')} as replacements become ready."
        return DrainResult(
            summary=Message(summary),
            warnings=list(_warnings(what_if, pods)),
            nodes=names,
            finishes="never" if stalled else "waiting" if waits_for else "yes",
            waits_for=waits_for,
            stalled=stalled,
        )


def stalled_pods(what_if: WhatIf) -> list[Pod]:
    """Those that a drain still waits to evict."""
    cluster = what_if.cluster
    pods = (cluster.pod(*key) for key in what_if.record.stalled)
    return [pod for pod in pods if pod and pod.node in cluster.closed]


def resume_drains(what_if: WhatIf) -> None:
    """A drain keeps trying, so it goes on once a later step gives a budget room."""
    if pods := stalled_pods(what_if):
        for pod in pods:
            del what_if.record.stalled[key_of(pod)]
        Evictions(what_if, Budgets(what_if.cluster.snapshot())).evict(pods)


def _warnings(what_if: WhatIf, pods: Sequence[Pod]) -> Iterator[Message]:
    if "PodDisruptionBudget" in what_if.cluster.setting.unknown:
        yield Message("Disruption budgets could not be read, so one may still stall this drain.")
    if scratch := sum(any(volume.empty_dir for volume in pod.shape.spec.volumes) for pod in pods):
        yield Message(f"It deletes the emptyDir data of {counted(scratch, 'pod')}.")


class Evictions:
    """A replacement that gets a node is taken to become ready, which gives its budget back what the eviction took."""

    def __init__(self, what_if: WhatIf, budgets: Budgets) -> None:
        self._what_if = what_if
        self._budgets = budgets
        self._allowed_at_first: dict[Ref, int] = {}
        self._taken: Counter[Ref] = Counter()
        self.tally: Tally = Counter()

    def evict(self, pods: Sequence[Pod]) -> list[PodNote]:
        """Returns the pods that can never go."""
        left = sorted(pods, key=lambda pod: (-pod.shape.priority, key_of(pod)))
        # One at a time where that works, so that each move is valid with all later pods still in place.
        while len(still := self._move_each(left, len(pods))) < len(left):
            left = still
        while len(still := self._evict_together(left)) < len(left):
            left = still
        record = self._what_if.record
        stalled = {key_of(pod): record.note(pod, why) for pod in left if (why := self._budgets.obstacle(pod))}
        record.stalled |= stalled
        self.tally["stalled"] = len(stalled)
        return list(stalled.values())

    def waits_for(self) -> list[Ref]:
        return sorted(budget for budget, taken in self._taken.items() if taken > self._allowed_at_first[budget])

    def _move_each(self, pods: Sequence[Pod], total: int) -> list[Pod]:
        left = []
        for number, pod in enumerate(pods):
            if number % _PODS_A_REPORT == 0:
                self._what_if.report(self.tally["placed"] / total)
            if self._budgets.obstacle(pod) is None and self._what_if.move(pod):
                self._spend(pod)
                self._budgets.count_healthy(pod, 1)
                self.tally["placed"] += 1
            else:
                left.append(pod)
        return left

    def _evict_together(self, pods: Sequence[Pod]) -> list[Pod]:
        """For those that need preemption, or get no node at all."""
        going, left = [], []
        for pod in pods:
            if self._budgets.obstacle(pod):
                left.append(pod)
            else:
                self._spend(pod)
                going.append(pod)
        self.tally += self._what_if.displace(going)
        for pod in going:
            if (successor := self._what_if.cluster.pod(*key_of(pod))) and successor.node:
                self._budgets.count_healthy(pod, 1)
        return left

    def _spend(self, pod: Pod) -> None:
        for budget in self._budgets.covering(pod):
            self._allowed_at_first.setdefault(budget, self._budgets.standing(budget).allowed)
            self._taken[budget] += is_healthy(pod)
        if is_healthy(pod):
            self._budgets.count_healthy(pod, -1)
