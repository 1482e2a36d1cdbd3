"""What has happened to pods and nodes so far in a scenario."""

from collections import Counter
from copy import copy
from typing import Literal, TypeAlias

from capacity.kube.message import Message
from capacity.kube.pod import Pod, PodKey, key_of
from capacity.kube.units import counted
from planner.steps.result import Move, PodNote

Fate: TypeAlias = Literal["stayed", "placed", "pending", "refused", "lost", "stalled", "deleted"]
Tally: TypeAlias = Counter[Fate]

_PHRASES: dict[Fate, str] = {
    "stayed": "stayed in place",
    "placed": "placed",
    "deleted": "deleted",
    "pending": "without a node",
    "refused": "refused",
    "lost": "lost",
    "stalled": "not evicted",
}


def tally_text(tally: Tally) -> str:
    """For example "12 pods placed, 3 without a node"."""
    found = [(tally[fate], phrase) for fate, phrase in _PHRASES.items() if tally[fate]]
    if not found:
        return "no pod is affected"
    (count, phrase), *others = found
    return ", ".join([f"{counted(count, 'pod')} {phrase}", *(f"{count:,} {phrase}" for count, phrase in others)])


class Record:
    def __init__(self) -> None:
        self.moves: dict[PodKey, Move] = {}
        """A pod that moves twice is shown once, from where it began, at the time of its last move."""
        self.originals: dict[PodKey, Pod | None] = {}
        """Each pod that was touched, as it was before the scenario. None for a new one."""
        self.refused: dict[PodKey, PodNote] = {}
        self.lost: dict[PodKey, PodNote] = {}
        self.preempted: dict[PodKey, PodNote] = {}
        self.stalled: dict[PodKey, PodNote] = {}
        self.unverified: dict[tuple[str, str, Message], PodNote] = {}
        self.cordoned_nodes: list[str] = []
        self.failed_nodes: list[str] = []
        self.removed_nodes: list[str] = []
        self.added_nodes: list[str] = []

    def forked(self) -> "Record":
        other = Record()
        vars(other).update({name: copy(value) for name, value in vars(self).items()})
        return other

    def note(self, pod: Pod, reason: Message) -> PodNote:
        workload, origin = pod.shape.workload, self.originals.get(key_of(pod), pod)
        return PodNote(
            workload.namespace, pod.name, reason, workload.kind, workload.name, origin.node if origin else None
        )

    def doubt(self, note: PodNote) -> None:
        self.unverified[note.namespace, note.name, note.reason] = note

    def left(self, pod: Pod) -> None:
        """The pod is gone from its node, or from the queue."""
        key = key_of(pod)
        self.originals.setdefault(key, pod)
        self.moves.pop(key, None)

    def arrived(self, pod: Pod) -> None:
        namespace, name = key = key_of(pod)
        original = self.originals.setdefault(key, None)
        origin = original.node if original else None
        if pod.node and pod.node != origin:
            self.moves[key] = Move(namespace, name, origin, pod.node, pod.shape.workload.name)
