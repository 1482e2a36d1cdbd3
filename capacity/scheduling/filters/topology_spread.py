"""With the pod added, its domain may be at most `maxSkew` ahead of the emptiest one."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from capacity.kube.ledger import Ints, Mask
from capacity.kube.objects.placement import SpreadConstraint
from capacity.kube.pod import Pod
from capacity.scheduling.filters.node_affinity import wanted_nodes
from capacity.scheduling.filters.rule import Rule, Verdict
from capacity.scheduling.filters.taints import taints
from capacity.scheduling.state.cluster import Cluster
from capacity.scheduling.state.nodes import all_of
from capacity.scheduling.state.queries import NO_PODS, spread_query
from capacity.scheduling.state.topology import Tally, Topology


class Scope(NamedTuple):
    """Where a constraint counts pods, and the domains that it compares. Full and cordoned nodes are among them."""

    topology: Topology
    domains: Ints


def topology_spread(cluster: Cluster, pod: Pod) -> Rule | None:
    constraints = pod.shape.spec.topology_spread_constraints
    if not constraints or not (hard := [each for each in constraints if each.when_unsatisfiable == "DoNotSchedule"]):
        return None
    keys = tuple([each.topology_key for each in hard])
    spreads = [(each, scope_of(cluster, pod, each, keys), *counted_by(cluster, pod, each)) for each in hard]
    labelled = with_keys(cluster, keys)
    unlabelled = [] if labelled is cluster.nodes.everywhere else [Verdict(labelled, "without its topology label")]

    def judge() -> list[Verdict]:
        return unlabelled + [
            Verdict(_within_skew(constraint, scope(), pods, itself), "against its topology spread", True)
            for constraint, scope, pods, itself in spreads
        ]

    return Rule(judge, lambda: [pods for _, _, pods, _ in spreads])


def _within_skew(constraint: SpreadConstraint, scope: Scope, pods: Tally, counts_itself: bool) -> Mask:
    counts = pods.by_domain(scope.topology)
    fewest = 0.0
    if len(scope.domains) >= max(constraint.min_domains, 1):
        compared = counts[scope.domains]
        fewest = compared.item(compared.argmin())
    within: Mask = counts <= fewest + constraint.max_skew - counts_itself
    return within[scope.topology.domains]


def counted_by(cluster: Cluster, pod: Pod, constraint: SpreadConstraint) -> tuple[Tally, bool]:
    """The pods that the constraint counts, and whether the newcomer would be one."""
    cohort = cluster.census.cohort(pod)
    query = spread_query(constraint.label_selector, constraint.match_label_keys, cohort.namespace, cohort.labels)
    selection = cluster.census.select(query)
    # An empty selector counts no running pod, yet matches the newcomer.
    counts_itself = selection in cohort.selections or (query is NO_PODS and constraint.label_selector is not None)
    return selection.pods, counts_itself


def with_keys(cluster: Cluster, keys: tuple[str, ...]) -> Mask:
    nodes = cluster.nodes

    def compute() -> Mask:
        labelled = all_of([nodes.everywhere, *(nodes.topology(key).has_key for key in keys)])
        return nodes.everywhere if labelled.all() else labelled

    return nodes.lasting((with_keys, keys), compute)


def scope_of(cluster: Cluster, pod: Pod, constraint: SpreadConstraint, keys: tuple[str, ...]) -> Callable[[], Scope]:
    """Only nodes with all of `keys` take part."""
    nodes, key = cluster.nodes, constraint.topology_key
    wanted = wanted_nodes(cluster, pod) if constraint.node_affinity_policy == "Honor" else nodes.everywhere
    tolerated = taints(cluster, pod).judge if constraint.node_taints_policy == "Honor" else None

    def compute() -> Scope:
        eligible = with_keys(cluster, keys) & wanted
        for verdict in tolerated() if tolerated else ():
            eligible &= verdict.allowed
        topology = nodes.counting(key, eligible)
        return Scope(topology, np.bincount(topology.domains[topology.counted & nodes.present]).nonzero()[0])

    # The masks are remembered, and the function keeps this one alive, so its identity is a sound key.
    return nodes.lasting((scope_of, key, keys, id(wanted), tolerated), lambda: nodes.current(compute))
