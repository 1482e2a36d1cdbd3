"""Proof that a node's loss is survived, which spares placing its pods.

A pod that is placed takes room on one node. So if the Nth pod in the queue has N other nodes to choose from, one is
still open to it when its turn comes, wherever the scheduler has put those before it.
"""

from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from capacity.kube.admission import Refusal
from capacity.kube.node import HOSTNAME
from capacity.kube.objects.placement import SpreadConstraint
from capacity.kube.pod import Pod, Shape, key_of
from capacity.kube.selectors import selects
from capacity.scheduling import remade
from capacity.scheduling.state.storage import ephemeral_claims, is_bound
from planner.steps.cluster import Cluster


class SafeNodes:
    """To be asked only while the cluster is as its snapshot has it."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._choices: dict[Hashable, int] = {}
        self._unspread: dict[Shape, Shape] = {}

    def is_safe(self, leaving: Sequence[Pod]) -> bool:
        """Given the pods of one node that would have to start elsewhere. False proves nothing."""
        try:
            if not (self._hostnames_differ and self._have_choices(leaving)):
                return False
            self._charge_quotas(leaving)
        except Refusal:
            return False
        return True

    def _have_choices(self, leaving: Sequence[Pod]) -> bool:
        queue = sorted(leaving, key=lambda pod: (-self._readmitted(pod).priority, key_of(pod)))
        # The lost node may be among a pod's choices, hence one more.
        return all(
            self._choices_of(pod) > turn or self._choices_when_alone(pod, leaving) > turn
            for turn, pod in enumerate(queue, start=1)
        )

    def _choices_of(self, pod: Pod) -> int:
        key = (pod.shape, pod.claims, pod.pinned_to, pod.deleted, pod.name if pod.own_labels else None)
        if key not in self._choices:
            self._choices[key] = self._count_choices(pod) if self._is_plain(pod) else 0
        return self._choices[key]

    def _is_plain(self, pod: Pod) -> bool:
        """It is made again, and no other pod's arrival can close more than that pod's node to it, spreads aside."""
        affinity, claims = pod.shape.spec.affinity, self._cluster.scheduler.storage.claims
        known = (claims.get((pod.namespace, name)) for name in pod.claims)
        return not (
            pod.shape.is_bare
            or pod.terminating
            or affinity.pod_affinity.required
            or any(term.topology_key != HOSTNAME for term in affinity.pod_anti_affinity.required)
            or ephemeral_claims(pod)
            or any(claim and not is_bound(claim) for claim in known)
        )

    def _count_choices(self, pod: Pod) -> int:
        shape = self._readmitted(pod)
        if not (spreads := _hard_spreads(shape)):
            return self._count_feasible(pod)
        if shape not in self._unspread:
            self._unspread[shape] = replace(shape, spec=replace(shape.spec, topology_spread_constraints=()))
        unspread = replace(remade(pod), shape=self._unspread[shape])
        return self._in_poorest_domain(unspread, spreads[0]) if len(spreads) == 1 else 0

    def _choices_when_alone(self, pod: Pod, leaving: Sequence[Pod]) -> int:
        """A spread that counts none of the other pods is the same at the pod's turn as when it has just left."""
        scheduler, spreads = self._cluster.scheduler, _hard_spreads(self._readmitted(pod))
        others = [each for each in leaving if each is not pod and each.namespace == pod.namespace]
        is_steady = all(
            spread.node_taints_policy == "Ignore" and not any(selects(spread.label_selector, o.labels) for o in others)
            for spread in spreads
        )
        if not (spreads and is_steady and self._is_plain(pod)):
            return 0
        with scheduler.trial():
            scheduler.evict(pod)
            return self._count_feasible(pod)

    def _count_feasible(self, pod: Pod) -> int:
        successor = replace(remade(pod), shape=self._readmitted(pod))
        return int(np.count_nonzero(self._cluster.scheduler.feasible(successor)))

    def _in_poorest_domain(self, pod: Pod, spread: SpreadConstraint) -> int:
        """A spread always allows its emptiest domain, so the pod needs its choices in each."""
        scheduler = self._cluster.scheduler
        topology = scheduler.nodes.topology(spread.topology_key)
        if spread.min_domains > 1 or spread.max_skew < 1 or not topology.size:
            return 0
        domains = topology.domains[scheduler.feasible(pod)]
        return int(np.bincount(domains, minlength=topology.size)[: topology.size].min())

    def _charge_quotas(self, leaving: Sequence[Pod]) -> None:
        quotas = self._cluster.quotas.scratch()
        for pod in leaving:
            quotas.release(pod)
        for pod in leaving:
            quotas.charge(self._readmitted(pod))

    def _readmitted(self, pod: Pod) -> Shape:
        return self._cluster.admitted(pod.shape, pod.shape)

    @cached_property
    def _hostnames_differ(self) -> bool:
        names = [node.labels[HOSTNAME] for node in self._cluster.setting.nodes if HOSTNAME in node.labels]
        return len(set(names)) == len(names)


def _hard_spreads(shape: Shape) -> list[SpreadConstraint]:
    return [each for each in shape.spec.topology_spread_constraints if each.when_unsatisfiable == "DoNotSchedule"]
