"""A cordoned node takes only pods that tolerate being there."""

from capacity.kube.pod import Pod
from capacity.kube.taints import CORDON, is_tolerated
from capacity.scheduling.filters.rule import Rule, guarded
from capacity.scheduling.state.cluster import Cluster


def cordon(cluster: Cluster, pod: Pod) -> Rule:
    tolerations = pod.shape.spec.tolerations
    return guarded(
        cluster, ("cordoned",), tolerations, lambda guard: guard.cordoned and not is_tolerated(CORDON, tolerations)
    )
