"""A volume's zone and region labels must be the node's, unless the node has none."""

from __future__ import annotations

from capacity.kube.ledger import Mask
from capacity.kube.objects.meta import Requirement
from capacity.kube.pod import Pod
from capacity.scheduling.filters.rule import Rule, Verdict
from capacity.scheduling.filters.volume_binding import AWAY_FROM_VOLUME
from capacity.scheduling.state.cluster import Cluster
from capacity.scheduling.state.nodes import NodeTable, all_of
from capacity.scheduling.state.storage import has_claims

_CURRENT_LABELS = {
    f"{prefix}.kubernetes.io/{level}": f"topology.kubernetes.io/{level}"
    for prefix in ("topology", "failure-domain.beta")
    for level in ("zone", "region")
}


def volume_zone(cluster: Cluster, pod: Pod) -> Rule | None:
    if not has_claims(pod):
        return None

    def judge() -> list[Verdict]:
        return [
            Verdict(_within(cluster.nodes, key, places), AWAY_FROM_VOLUME)
            for claim in cluster.storage.claims_of(pod)
            if (volume := cluster.storage.volume_of(claim))
            for key, places in volume.metadata.labels.items()
            if key in _CURRENT_LABELS and places
        ]

    return Rule(judge)


def _within(nodes: NodeTable, key: str, places: str) -> Mask:
    """A regional disk lists its zones with `__` between. A node without the old label is judged by the current one."""

    def compute() -> Mask:
        values = tuple(places.split("__"))
        unlabelled = all_of([~nodes.topology(label).has_key for label in _CURRENT_LABELS])
        by_current = ~nodes.topology(key).has_key & nodes.meeting(Requirement(_CURRENT_LABELS[key], "In", values))
        return unlabelled | by_current | nodes.meeting(Requirement(key, "In", values))

    return nodes.lasting((_within, key, places), compute)
