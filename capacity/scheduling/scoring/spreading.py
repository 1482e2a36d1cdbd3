"""Soft topology spread: the pod's own constraints or, if it has none, the scheduler's defaults."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from math import log

import numpy as np

from capacity.kube.ledger import Ints
from capacity.kube.node import HOSTNAME, ZONE_LABELS
from capacity.kube.objects.meta import Labels, LabelSelector
from capacity.kube.objects.placement import SpreadConstraint
from capacity.kube.pod import Pod
from capacity.kube.selectors import has_labels
from capacity.scheduling.filters.node_affinity import wanted_nodes
from capacity.scheduling.filters.topology_spread import Scope, counted_by, scope_of, with_keys
from capacity.scheduling.scoring.scorer import Preference
from capacity.scheduling.state.cluster import Cluster
from capacity.scheduling.state.queries import NO_PODS, spread_query
from capacity.scheduling.state.topology import Floats, Tally

DEFAULT_CONSTRAINTS = (
    SpreadConstraint(3, HOSTNAME, "ScheduleAnyway"),
    SpreadConstraint(5, ZONE_LABELS[0], "ScheduleAnyway"),
)

_Counts = list[tuple[Tally, Callable[[], Scope], bool]]
"""For each constraint: the pods that it counts, where, and whether that is by host."""


class Layout:
    """The side of some constraints that has only to do with nodes. Those without all of `keys` score 0."""

    def __init__(self, cluster: Cluster, pod: Pod, soft: Sequence[SpreadConstraint], keys: tuple[str, ...]) -> None:
        nodes, labelled = cluster.nodes, with_keys(cluster, keys)
        self._scopes = [(scope_of(cluster, pod, each, keys), each.topology_key == HOSTNAME) for each in soft]
        self._labelled, self._all_labelled = labelled, labelled is nodes.everywhere
        slack = [nodes.topology(each.topology_key).has_key * (each.max_skew - 1.0) for each in soft]
        # The half makes cutting off the fraction the same as rounding.
        self._slack: Floats = np.sum(slack, axis=0) + 0.5
        self._plain = labelled & (self._slack == self._slack[labelled].min(initial=np.inf))

    def preference(self, tallies: Sequence[Tally]) -> Preference:
        """`tallies` has the pods that each constraint counts."""
        counts = [(pods, *self._scopes[number]) for number, pods in enumerate(tallies)]
        score = self._score if self._all_labelled else self._score_labelled
        return Preference(partial(score, counts), partial(self._is_least_crowded, counts))

    def _is_least_crowded(self, counts: _Counts, node: int, nodes: Ints) -> bool:
        if not self._plain.item(node):
            return False
        for pods, scope, _ in counts:
            if pods.nodes and not pods.has_fewest(scope().topology, node, nodes):
                return False
        return True

    def _score_labelled(self, counts: _Counts, nodes: Ints) -> Floats:
        scores, scored = np.zeros(len(nodes)), self._labelled[nodes]
        if scored.any():
            scores[scored] = self._score(counts, nodes[scored])
        return scores

    def _score(self, counts: _Counts, nodes: Ints) -> Floats:
        """Each pod in the node's domain weighs log(domains + 2), and a larger `maxSkew` waters that down."""
        crowding = self._slack.copy()
        for pods, scope, by_host in counts:
            if pods.nodes:
                topology = scope().topology
                size = len(nodes) if by_host else len(np.bincount(topology.domains[nodes]).nonzero()[0])
                pods.weigh(topology, log(size + 2), crowding)
        rounded = crowding[nodes].astype(np.int64)
        least, most = rounded.item(rounded.argmin()), rounded.item(rounded.argmax())
        return _scores_by_crowding(least, most)[rounded - least]


@lru_cache(maxsize=256)
def _scores_by_crowding(least: int, most: int) -> Floats:
    """From `least` up. Few different pairs ever come up, and looking a score up is quicker than working it out."""
    scores = np.arange(most, least - 1, -1) * 100 // most if most else [100]
    return np.array(scores, np.float64)


def spreading(cluster: Cluster, pod: Pod) -> Preference | None:
    constraints = pod.shape.spec.topology_spread_constraints
    if not constraints:
        return _default_spreading(cluster, pod)
    soft = [each for each in constraints if each.when_unsatisfiable == "ScheduleAnyway"]
    if not soft:
        return None
    keys = tuple([each.topology_key for each in soft])
    likeness = tuple([(each.max_skew, scope_of(cluster, pod, each, keys)) for each in soft])
    layout = cluster.nodes.lasting((Layout, likeness), lambda: Layout(cluster, pod, soft, keys))
    return layout.preference([counted_by(cluster, pod, each)[0] for each in soft])


def _default_spreading(cluster: Cluster, pod: Pod) -> Preference | None:
    query = spread_query(_default_selector(cluster, pod), (), pod.shape.workload.namespace, {})
    if query is NO_PODS:
        return None
    pods = cluster.census.select(query).pods
    likeness = id(wanted_nodes(cluster, pod))
    layout = cluster.nodes.lasting((Layout, likeness), lambda: Layout(cluster, pod, DEFAULT_CONSTRAINTS, ()))
    return layout.preference((pods, pods))


def _default_selector(cluster: Cluster, pod: Pod) -> LabelSelector | None:
    """A pod is spread among those that its controller and all of its Services select."""
    if not cluster.start.services:
        return pod.shape.siblings
    services, labels = cluster.nodes.lasting(_services, lambda: _services(cluster)), pod.labels
    candidates = (each for pair in labels.items() for each in services.get((pod.namespace, *pair), ()))
    served = {key: value for each in candidates if has_labels(each, labels) for key, value in each.items()}
    siblings = pod.shape.siblings or LabelSelector()
    return LabelSelector(served | siblings.match_labels, siblings.match_expressions)


def _services(cluster: Cluster) -> dict[tuple[str, str, str], list[Labels]]:
    """Their selectors, each under its namespace and one of its labels."""
    selectors = defaultdict(list)
    for service in cluster.start.services:
        if selector := service.spec.selector:
            selectors[service.namespace, *min(selector.items())].append(selector)
    return selectors
