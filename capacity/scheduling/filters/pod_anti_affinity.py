"""A node's domain may hold no pod that the newcomer shuns, and none that shuns the newcomer."""

from __future__ import annotations

from capacity.kube.pod import Pod
from capacity.scheduling.filters.rule import Rule, Verdict
from capacity.scheduling.state.cluster import Cluster
from capacity.scheduling.state.queries import term_query
from capacity.scheduling.state.topology import Tally

_SHUNNED = "against another pod's anti-affinity"


def own_anti_affinity(cluster: Cluster, pod: Pod) -> Rule | None:
    terms = pod.shape.spec.affinity.pod_anti_affinity.required
    if not terms:
        return None
    cohort = cluster.census.cohort(pod)
    shunned = [
        (
            cluster.census.select(term_query(term, cohort.namespace, cohort.labels)).pods,
            cluster.nodes.topology(term.topology_key),
        )
        for term in terms
    ]
    return Rule(
        lambda: [Verdict(pods.absent(topology), "against its anti-affinity", True) for pods, topology in shunned],
        lambda: [pods for pods, _ in shunned],
    )


def others_anti_affinity(cluster: Cluster, pod: Pod) -> Rule:
    """Even a pod that nobody shuns now may be shunned by one that comes later."""
    cohort = cluster.census.cohort(pod)

    def judge() -> list[Verdict]:
        verdicts = []
        for selection in cohort.selections:
            for key, pods in selection.repelled_by.items():
                verdicts.append(Verdict(pods.absent(cluster.nodes.topology(key)), _SHUNNED, True))
        return verdicts

    def rivals() -> list[Tally]:
        return [pods for selection in cohort.selections for pods in selection.repelled_by.values()]

    return Rule(judge, rivals)
