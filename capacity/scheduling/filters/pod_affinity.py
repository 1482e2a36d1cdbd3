"""Each of the node's domains must hold a pod that matches all of the required affinity terms at once."""

from __future__ import annotations

from capacity.kube.pod import Pod
from capacity.scheduling.filters.rule import Rule, Verdict
from capacity.scheduling.state.cluster import Cluster
from capacity.scheduling.state.queries import term_query

_OTHERWISE = "against its pod affinity"


def pod_affinity(cluster: Cluster, pod: Pod) -> Rule | None:
    terms = pod.shape.spec.affinity.pod_affinity.required
    if not terms:
        return None
    cohort = cluster.census.cohort(pod)
    wanted = cluster.census.select(*(term_query(term, cohort.namespace, cohort.labels) for term in terms))
    topologies = [cluster.nodes.topology(term.topology_key) for term in terms]
    wants_its_own_kind = wanted in cohort.selections

    def judge() -> list[Verdict]:
        if wants_its_own_kind and not any(wanted.pods.by_domain(each)[: each.size].any() for each in topologies):
            # The first of a group that wants to be together has nobody to join.
            return [Verdict(each.has_key, _OTHERWISE) for each in topologies]
        return [Verdict(~wanted.pods.absent(each), _OTHERWISE) for each in topologies]

    return Rule(judge, lambda: [wanted.pods])
