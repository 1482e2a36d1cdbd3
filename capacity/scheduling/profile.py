"""The rules and preferences that apply to a pod, worked out once for all the pods that are like it."""

from collections.abc import Hashable, Iterable

import numpy as np

from capacity.kube.ledger import Mask
from capacity.kube.pod import Pod
from capacity.scheduling.filters import NODE_FILTERS, POD_FILTERS
from capacity.scheduling.filters.resources import resources
from capacity.scheduling.filters.rule import Rule
from capacity.scheduling.scoring import NODE_SCORERS, POD_SCORERS
from capacity.scheduling.scoring.scorer import Preference, Scorer
from capacity.scheduling.state.cluster import Cluster
from capacity.scheduling.state.nodes import all_of


def node_rules_key(pod: Pod) -> Hashable:
    """All that `NODE_FILTERS` and `NODE_SCORERS` read of a pod."""
    spec = pod.shape.spec
    pin = pod.pinned_to or spec.node_name
    return spec.tolerations, spec.affinity.node_affinity, spec.scheduling_gates, pin, *spec.node_selector.items()


class NodeRules:
    """A cluster has thousands of shapes, but few different ways of choosing nodes."""

    def __init__(self, cluster: Cluster, pod: Pod) -> None:
        self.rules = [rule for each in NODE_FILTERS if (rule := each(cluster, pod))]
        self.preferences = _preferences(NODE_SCORERS, cluster, pod)
        self.allowed = cluster.nodes.current(
            lambda: all_of([cluster.nodes.in_service, *(v.allowed for rule in self.rules for v in rule.judge())])
        )


class Profile:
    __slots__ = ("_cluster", "_node_rules", "_pod", "_preferences", "_rules", "demand")

    def __init__(self, cluster: Cluster, pod: Pod) -> None:
        cluster.census.wake(cluster.census.cohort(pod))
        self._cluster, self._pod = cluster, pod
        self._node_rules = cluster.nodes.lasting(node_rules_key(pod), lambda: NodeRules(cluster, pod))
        self._rules = [rule for each in POD_FILTERS if (rule := each(cluster, pod))]
        self._preferences: list[tuple[Preference, int]] | None = None
        self.demand = cluster.room.demand(pod.shape)

    @property
    def wants_company(self) -> bool:
        return bool(self._pod.shape.spec.affinity.pod_affinity.required)

    def preferences(self) -> list[tuple[Preference, int]]:
        if self._preferences is None:
            self._preferences = self._node_rules.preferences + _preferences(POD_SCORERS, self._cluster, self._pod)
        return self._preferences

    def feasible(self, among: Mask | None = None) -> Mask:
        allowed = self._node_rules.allowed().copy() if among is None else self._node_rules.allowed() & among
        for rule in self._rules:
            if rule.allowed:
                allowed &= rule.allowed()
            else:
                for verdict in rule.judge():
                    allowed &= verdict.allowed
        return allowed

    @property
    def rules(self) -> list[Rule]:
        """In the scheduler's order."""
        return self._node_rules.rules + self._rules

    def standing(self) -> Hashable:
        """Equal for the profiles on which all rules now give the same verdicts."""
        room = resources(self._cluster, self._pod)
        verdicts = [verdict for rule in self._rules if rule is not room for verdict in rule.judge()]
        return (
            self._node_rules,
            self.demand,
            *[(v.otherwise, v.curable, np.packbits(v.allowed).tobytes()) for v in verdicts],
        )

    def feels(self, other: Pod) -> bool:
        """Whether the other pod matters to this one by more than its requests."""
        fed = self._cluster.census.cohort(other).tallies
        return any(
            (rule.tallies and any(tally in fed for tally in rule.tallies())) or (rule.feels and rule.feels(other))
            for rule in self._rules
        )


def _preferences(scorers: Iterable[tuple[Scorer, int]], cluster: Cluster, pod: Pod) -> list[tuple[Preference, int]]:
    return [(preference, weight) for scorer, weight in scorers if (preference := scorer(cluster, pod))]
