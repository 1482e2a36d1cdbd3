"""Preferred affinity and anti-affinity between pods: the newcomer's, and that of the pods that run."""

from __future__ import annotations

from itertools import chain
from operator import attrgetter

import numpy as np

from capacity.kube.ledger import Ints
from capacity.kube.pod import Pod
from capacity.scheduling.scoring.scorer import Preference
from capacity.scheduling.state.cluster import Cluster
from capacity.scheduling.state.queries import preferred_terms, term_query
from capacity.scheduling.state.topology import Floats

_weighed_by = attrgetter("weighed_by")


def preferred_pods(cluster: Cluster, pod: Pod) -> Preference:
    cohort = cluster.census.cohort(pod)
    own = [
        ((term.topology_key, weight), cluster.census.select(term_query(term, cohort.namespace, cohort.labels)).pods)
        for term, weight in preferred_terms(pod.shape.spec.affinity)
    ]

    def score(nodes: Ints) -> Floats | None:
        if not own and not any(map(_weighed_by, cohort.selections)):
            return None
        total = np.zeros(len(cluster.nodes))
        for (key, weight), pods in chain(own, *(each.weighed_by.items() for each in cohort.selections)):
            pods.weigh(cluster.nodes.topology(key), weight, total)
        total = total[nodes]
        least, most = total.item(total.argmin()), total.item(total.argmax())
        scores: Floats = np.floor(100 * ((total - least) / max(most - least, 1)))
        return scores

    return Preference(score, lambda _node, _nodes: not own and not any(map(_weighed_by, cohort.selections)))
