"""The changes that can be made to a cluster, each of which can be undone. Nothing here asks whether one is allowed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from capacity.kube.ledger import Ints, Mask
from capacity.kube.node import Node
from capacity.kube.objects.placement import Taint
from capacity.kube.objects.storage import Claim
from capacity.kube.pod import Pod, PodKey, key_of
from capacity.kube.snapshot import Snapshot
from capacity.kube.taints import CORDON, UNREACHABLE
from capacity.scheduling.state.attachments import Attachments, has_volumes
from capacity.scheduling.state.census import Census, Cohort
from capacity.scheduling.state.journal import Journal
from capacity.scheduling.state.nodes import NodeTable
from capacity.scheduling.state.provisioning import Provisioner
from capacity.scheduling.state.room import Demand, Room
from capacity.scheduling.state.storage import Storage, has_claims


class Cluster:
    """Nodes are known by their index in `snapshot.nodes`, and pods by identity."""

    def __init__(self, snapshot: Snapshot) -> None:
        ledger = snapshot.ledger
        places = ledger.pod_node.tolist()
        self.start = snapshot
        self.unknown = frozenset(snapshot.unknown)
        self.index = ledger.node_index
        self.nodes = NodeTable(snapshot.nodes)
        self.room = Room(ledger)
        self.census = Census(snapshot.pods, places, snapshot.namespace_labels)
        self.clock = 0
        """Goes up with every change, and with every undo."""
        self.changed_at: Ints = np.zeros(len(snapshot.nodes), np.int64)
        """The clock when a pod last came to each node or left it."""
        self._journal = Journal()
        self.storage = Storage(snapshot, self._journal)
        self.provisioner = Provisioner(self.storage, self.nodes)
        self._attachments: Attachments | None = None
        self._residents: list[set[Pod]] = [set() for _ in snapshot.nodes]
        self._nodeless: dict[PodKey, Pod] = {}
        """Those that wait, and those on a node that the snapshot lacks."""
        for pod, node in zip(snapshot.pods, places, strict=True):
            if node >= 0:
                self._residents[node].add(pod)
            else:
                self._nodeless[key_of(pod)] = pod

    def pods_on(self, node: int) -> list[Pod]:
        return _by_name(self._residents[node])

    @property
    def waiting(self) -> list[Pod]:
        return _by_name(pod for pod in self._nodeless.values() if pod.node is None)

    def free(self, resource: str) -> Ints:
        """What each node has left, never below 0. The array stays up to date, and must not be written to."""
        return self.room.column(resource).free

    def bind(self, pod: Pod, node: int) -> Pod:
        """Puts the pod on the node, binds its claims there, and returns it as it now runs."""
        if has_claims(pod):
            self.provisioner.bind(self.storage.claims_of(pod), node)
        if self._nodeless and (key := key_of(pod)) in self._nodeless:
            self._journal.put(self._nodeless, key, None)
        bound = replace(pod, node=self.start.nodes[node].name, phase="Running", ready=True, waiting="")
        self._move(bound, node, 1)
        return bound

    def evict(self, pod: Pod) -> None:
        """Deletes a pod, running or waiting, with its ephemeral volumes."""
        node = self.index.get(pod.node or "")
        if node is None:
            self._journal.put(self._nodeless, key_of(pod), None)
        else:
            self._move(pod, node, -1)
        if pod.shape.spec.volumes:
            self.storage.release(pod)

    def leave_waiting(self, pod: Pod) -> None:
        """Keeps a pod that has no node, in place of any that waits under its name."""
        self._journal.put(self._nodeless, key_of(pod), pod)

    def add_claim(self, claim: Claim) -> None:
        self.storage.put_claim(claim)
        self.clock += 1

    def taint(self, node: int, *taints: Taint) -> None:
        """A taint replaces one of the same key and effect. No pod is evicted."""
        replaced = {(taint.key, taint.effect) for taint in taints}
        kept = tuple(taint for taint in self.nodes[node].taints if (taint.key, taint.effect) not in replaced)
        self._change(node, replace(self.nodes[node], taints=kept + taints))

    def cordon(self, node: int) -> None:
        self._change(node, replace(self.nodes[node], cordoned=True))
        self.taint(node, CORDON)

    def fail(self, node: int) -> None:
        """Marks the node as the control plane does one that it cannot reach. No pod is evicted."""
        self._change(node, replace(self.nodes[node], ready=False))
        self.taint(node, *UNREACHABLE)

    def restore(self, node: int) -> None:
        """Gives the node back the cordon, taints and readiness that it had in the snapshot."""
        self._change(node, self.start.nodes[node])

    def bar(self, node: int) -> None:
        """Keeps every pod off the node, even one that tolerates all taints. It stays a domain for spreading."""
        self._change(node, self.nodes[node], in_service=_without(self.nodes.in_service, node))

    def remove(self, node: int) -> list[Pod]:
        """Deletes the node, and returns the pods that went with it."""
        pods = self.pods_on(node)
        for pod in pods:
            self.evict(pod)
        self._change(node, self.nodes[node], _without(self.nodes.present, node), _without(self.nodes.in_service, node))
        return pods

    def checkpoint(self) -> int:
        return self._journal.checkpoint()

    def undo(self, checkpoint: int) -> None:
        """Takes back all that was done since. The pods that were there then are the very same objects again."""
        self._journal.rewind(checkpoint)
        self.clock += 1

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Undoes whatever is done inside it."""
        checkpoint = self.checkpoint()
        try:
            yield
        finally:
            self.undo(checkpoint)

    def snapshot(self) -> Snapshot:
        nodes = tuple(node for node, present in zip(self.nodes, self.nodes.present, strict=True) if present)
        removed = self.index.keys() - {node.name for node in nodes}
        pods = [*self._nodeless.values(), *(pod for residents in self._residents for pod in residents)]
        return replace(
            self.start,
            nodes=nodes,
            pods=tuple(_by_name(pods)),
            claims=tuple(claim for _, claim in sorted(self.storage.claims.items())),
            volumes=tuple(volume for _, volume in sorted(self.storage.volumes.items())),
            csi_nodes=tuple(each for each in self.start.csi_nodes if each.name not in removed),
        )

    @property
    def attachments(self) -> Attachments:
        if self._attachments is None:
            self._attachments = Attachments(self.storage, len(self.nodes))
            for node, residents in enumerate(self._residents):
                for pod in residents:
                    if has_volumes(pod):
                        self._attachments.add(pod, node)
        return self._attachments

    def _move(self, pod: Pod, node: int, sign: int) -> None:
        """To the node for 1, and off it for -1."""
        demand, cohort = self.room.demand(pod.shape), self.census.cohort(pod)
        self._count(pod, node, demand, cohort, sign)
        self._journal.note(self._count, pod, node, demand, cohort, -sign)

    def _count(self, pod: Pod, node: int, demand: Demand, cohort: Cohort, sign: int) -> None:
        self.room.take(demand.takes, node, sign)
        if sign > 0:
            self._residents[node].add(pod)
            self.census.add(cohort, node)
        else:
            self._residents[node].remove(pod)
            self.census.remove(cohort, node)
        if self._attachments and has_volumes(pod):
            (self._attachments.add if sign > 0 else self._attachments.remove)(pod, node)
        self.clock = self.changed_at[node] = self.clock + 1

    def _change(self, index: int, node: Node, present: Mask | None = None, in_service: Mask | None = None) -> None:
        nodes = self.nodes
        self._journal.note(nodes.set, index, nodes[index], nodes.present, nodes.in_service)
        nodes.set(
            index,
            node,
            nodes.present if present is None else present,
            nodes.in_service if in_service is None else in_service,
        )
        self.clock += 1


def _by_name(pods: Iterable[Pod]) -> list[Pod]:
    """In the order of `key_of`, without making a pair for each pod."""
    return sorted(sorted(pods, key=attrgetter("name")), key=lambda pod: pod.shape.workload.namespace)


def _without(mask: Mask, node: int) -> Mask:
    mask = mask.copy()
    mask[node] = False
    return mask
