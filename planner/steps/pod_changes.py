"""The one place where a scenario's pods are deleted, made anew, admitted and placed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from capacity.kube.admission import Refusal
from capacity.kube.ledger import Mask
from capacity.kube.message import Message
from capacity.kube.pod import Pod, PodKey, key_of
from capacity.kube.snapshot import Snapshot
from capacity.scheduling import Outcome, Simulation, remade, replacement, schedule, unverified
from capacity.scheduling.garbage import collection_paused
from planner.steps.cluster import Cluster
from planner.steps.drafts import Draft
from planner.steps.record import Record, Tally
from planner.steps.staying import can_stay, grown

BATCH = 20_000
"""How many pods are placed between two reports of progress."""


class PodChanges:
    def __init__(self, snapshot: Snapshot, report: Callable[[float], None]) -> None:
        self.cluster = Cluster(snapshot)
        self.record = Record()
        self.report = report
        """A long step calls it with the share that it has done. It raises if the run is cancelled."""
        self.waited = frozenset(map(key_of, snapshot.pods_by_node[None]))
        """The pods that had no node before the scenario."""
        self.room_made = False
        """Whether anything that may help those has happened since they were last tried."""
        self._retried_at: tuple[Simulation, int] | None = None

    @collection_paused()
    def create(self, drafts: Sequence[Draft]) -> Tally:
        for draft in drafts:
            if namesake := self.cluster.pod(*key_of(draft.pod)):
                # A StatefulSet's pod is made once the terminating one of its name is gone.
                self._evict(namesake)
            self.record.originals.setdefault(key_of(draft.pod), None)
        return self._admit_and_place(drafts)

    def delete(self, pods: Sequence[Pod]) -> Tally:
        """For good."""
        for pod in pods:
            self._evict(pod)
            self.record.stalled.pop(key_of(pod), None)
        self.room_made |= bool(pods)
        return Tally({"deleted": len(pods)})

    @collection_paused()
    def displace(self, pods: Sequence[Pod]) -> Tally:
        """Deletes them all at once, and places what their controllers make in their stead."""
        for pod in pods:
            self._evict(pod)
        return self._replace(pods)

    @collection_paused()
    def remove_nodes(self, names: Sequence[str]) -> Tally:
        """DaemonSet and static pods go with them, also those that wait for one."""
        gone = set(names)
        pods = self.cluster.pods_on(names)
        pods += [pod for pod in self.waiting() if pod.shape.stays_with_node and pod.pinned_to in gone]
        for pod in pods:
            self._evict(pod)
        self.cluster.remove(names)
        self.record.removed_nodes += names
        return self._replace([pod for pod in pods if not pod.shape.stays_with_node])

    def move(self, pod: Pod, to: str | None = None) -> bool:
        """Makes one pod anew, on the node named or else where the scheduler would, without preemption.

        If that cannot be done, nothing changes.
        """
        scheduler, quotas = self.cluster.scheduler, self.cluster.quotas
        if (draft := _made_anew(pod)) is None:
            return False
        try:
            new = self._exchanged(pod, draft)
        except Refusal:
            return False
        checkpoint = scheduler.checkpoint()
        scheduler.evict(pod)
        node = scheduler.choose(new, among=scheduler.nodes.named(to) if to else self.cluster.open_nodes())
        if node is None:
            scheduler.undo(checkpoint)
            quotas.release(new)
            quotas.restore(pod)
            return False
        self._left(pod)
        self._arrived([scheduler.bind(new, node)])
        return True

    @collection_paused()
    def update(self, drafts: Sequence[Draft]) -> tuple[Tally, int]:
        """Replaces the pods of those names, as a rollout does. Also gives how many could not stay where they were.

        Where the new pod is refused, the old one runs on.
        """
        scheduler = self.cluster.scheduler
        pairs = [(old, draft) for draft in drafts if (old := self.cluster.pod(*key_of(draft.pod)))]
        stayed, queue, displaced = [], [], 0
        # Those that shrink go first, as they make room for those that grow.
        for old, draft in sorted(pairs, key=lambda pair: bool(grown(pair[0].shape, pair[1].pod.shape))):
            pin = old.node if old.shape.is_static else draft.pod.pinned_to
            fresh = replace(remade(draft.pod), pinned_to=pin, usage=old.usage)
            try:
                new = self._exchanged(old, draft._replace(pod=fresh))
            except Refusal as refusal:
                self._refuse(old, refusal)
                continue
            scheduler.evict(old)
            self._left(old)
            node = scheduler.index.get(old.node or "")
            if node is not None and can_stay(scheduler, old, new, node):
                stayed.append(scheduler.bind(new, node))
            else:
                queue.append(new)
                self.record.stalled.pop(key_of(old), None)
                displaced += old.node is not None
        self._arrived(stayed)
        self.room_made |= bool(pairs)
        refused = len(pairs) - len(stayed) - len(queue)
        return self._place(queue) + Tally({"stayed": len(stayed), "refused": refused}), displaced

    def waiting(self) -> list[Pod]:
        return self.cluster.scheduler.waiting

    def retry(self, keys: Collection[PodKey]) -> Tally:
        """Gives those of these pods that still wait another try.

        Those that waited before the scenario come last, and take nothing from a running pod.
        """
        scheduler = self.cluster.scheduler
        if not self.room_made and self._retried_at == (scheduler, scheduler.clock):
            return Tally()
        pods = [pod for pod in self.waiting() if key_of(pod) in keys and not pod.terminating]
        tally = self._place([pod for pod in pods if key_of(pod) not in self.waited])
        if self.room_made:
            self.room_made = False
            old = [pod for pod in pods if key_of(pod) in self.waited]
            tally["placed"] += self._place(old, preempt=False)["placed"]
        self._retried_at = scheduler, scheduler.clock
        return tally

    def _evict(self, pod: Pod) -> None:
        self.cluster.scheduler.evict(pod)
        self.cluster.quotas.release(pod)
        self._left(pod)

    def _left(self, pod: Pod) -> None:
        self.cluster.strike(pod)
        self.record.left(pod)

    def _arrived(self, pods: Sequence[Pod]) -> None:
        """On a node, or in the queue."""
        cluster, record = self.cluster, self.record
        cluster.enrol(pods)
        for pod in pods:
            record.arrived(pod)
            for doubt in (*cluster.admission.doubts(pod.shape), *unverified(cluster.scheduler, pod)):
                record.doubt(record.note(pod, doubt))

    def _replace(self, gone: Sequence[Pod]) -> Tally:
        drafts = [draft for pod in sorted(gone, key=key_of) if (draft := self._successor(pod))]
        lost = sum(pod.shape.is_bare and not pod.terminating for pod in gone)
        return self._admit_and_place(drafts) + Tally({"lost": lost})

    def _successor(self, pod: Pod) -> Draft | None:
        if draft := _made_anew(pod):
            return draft
        if not pod.terminating:
            self.record.lost[key_of(pod)] = self.record.note(pod, Message("It has no controller to make it again."))
        return None

    def _admitted(self, draft: Draft) -> Pod:
        """Raises `Refusal`."""
        pod = draft.pod
        shape = self.cluster.admitted(pod.shape, draft.like)
        for claim in draft.claims:
            self.cluster.add_claim(claim)
        self.cluster.quotas.charge(shape)
        return pod if shape is pod.shape else replace(pod, shape=shape)

    def _admitted_or_noted(self, draft: Draft) -> Pod | None:
        try:
            return self._admitted(draft)
        except Refusal as refusal:
            self._refuse(draft.pod, refusal)
            return None

    def _exchanged(self, old: Pod, draft: Draft) -> Pod:
        """Admits the draft with the old pod's share of the quotas. Raises `Refusal`, and then the old pod keeps it."""
        self.cluster.quotas.release(old)
        try:
            return self._admitted(draft)
        except Refusal:
            self.cluster.quotas.restore(old)
            raise

    def _refuse(self, pod: Pod, refusal: Refusal) -> None:
        self.record.refused[key_of(pod)] = self.record.note(pod, refusal.reason)

    def _admit_and_place(self, drafts: Sequence[Draft]) -> Tally:
        pods = [pod for draft in drafts if (pod := self._admitted_or_noted(draft))]
        return self._place(pods) + Tally({"refused": len(drafts) - len(pods)})

    def _place(self, pods: Sequence[Pod], preempt: bool = True) -> Tally:
        if not pods:
            return Tally()
        pending = self._schedule([pod for pod in pods if pod.shape.stays_with_node], None, preempt)
        others = sorted((pod for pod in pods if not pod.shape.stays_with_node), key=lambda pod: -pod.shape.priority)
        among = self.cluster.open_nodes()
        for start in range(0, len(others), BATCH):
            self.report(start / len(others))
            pending += self._schedule(others[start : start + BATCH], among, preempt)
        if len(others) > BATCH:
            pending = self._schedule(pending, among, preempt)
        unplaced = len({*map(key_of, pending)}.intersection(map(key_of, pods)))
        return Tally({"placed": len(pods) - unplaced, "pending": unplaced})

    def _schedule(self, pods: Sequence[Pod], among: Mask | None, preempt: bool) -> list[Pod]:
        outcome = schedule(self.cluster.scheduler, pods, among=among, preempt=preempt, remake=self._remake_victim)
        for victim, by in outcome.preempted:
            reason = Message("It gave way to ", by.ref, f" on {victim.node}.")
            self.record.preempted[key_of(victim)] = self.record.note(victim, reason)
        self._arrived([*_victims_first(outcome), *outcome.pending])
        return outcome.pending

    def _remake_victim(self, victim: Pod) -> Pod | None:
        self.cluster.quotas.release(victim)
        self._left(victim)
        draft = self._successor(victim)
        return self._admitted_or_noted(draft) if draft else None


def _made_anew(pod: Pod) -> Draft | None:
    """Only a StatefulSet waits for a terminating pod to go before it makes the next."""
    owner = pod.shape.controller
    fresh = remade(pod) if owner and owner.kind == "StatefulSet" else replacement(pod)
    if fresh is None:
        return None
    return Draft(fresh if fresh.shape is pod.shape else replace(fresh, shape=pod.shape), pod.shape)


def _victims_first(outcome: Outcome) -> list[Pod]:
    """Whoever replays the moves has to take a victim off its node before the pod that it gave way to can go there."""
    if not outcome.preempted:
        return outcome.placed
    placed = {key_of(pod): pod for pod in outcome.placed}
    victims: dict[PodKey, list[PodKey]] = defaultdict(list)
    for victim, by in outcome.preempted:
        victims[key_of(by)].append(key_of(victim))

    def in_order(key: PodKey) -> list[Pod]:
        pod = placed.pop(key, None)
        return [*(each for victim in victims[key] for each in in_order(victim)), pod] if pod else []

    return [each for pod in outcome.placed for each in in_order(key_of(pod))]
