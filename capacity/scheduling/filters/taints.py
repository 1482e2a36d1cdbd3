"""Every NoSchedule and NoExecute taint must be tolerated."""

from __future__ import annotations

from capacity.kube.pod import Pod
from capacity.kube.taints import is_unreachable, repelling
from capacity.scheduling.filters.rule import Rule, guarded
from capacity.scheduling.state.cluster import Cluster
from capacity.scheduling.state.nodes import Guard

_TAINTED, _UNREACHABLE = 1, 2


def taints(cluster: Cluster, pod: Pod) -> Rule:
    tolerations = pod.shape.spec.tolerations

    def fault(guard: Guard) -> int:
        """A reader would not think of a node that has failed as tainted."""
        found = repelling(guard.taints, tolerations)
        return _UNREACHABLE if is_unreachable(found) else _TAINTED if found else 0

    return guarded(cluster, ("tainted", "unreachable"), tolerations, fault)
