"""A node needs a pod slot, and enough of each resource that the pod requests above 0."""

from __future__ import annotations

from functools import lru_cache, partial

from capacity.kube.pod import Pod
from capacity.kube.quantity import PODS
from capacity.kube.units import resource_label
from capacity.scheduling.filters.rule import Rule, Verdict
from capacity.scheduling.state.cluster import Cluster
from capacity.scheduling.state.room import Demand, Room


def resources(cluster: Cluster, pod: Pod) -> Rule:
    demand = cluster.room.demand(pod.shape)
    return cluster.nodes.lasting(demand, lambda: _rule(cluster.room, demand))


def _rule(room: Room, demand: Demand) -> Rule:
    def judge() -> list[Verdict]:
        return [Verdict(column.free >= amount, short_of(column.resource), True) for column, amount in demand.needs]

    return Rule(judge, allowed=partial(room.fits, demand))


@lru_cache(maxsize=256)
def short_of(resource: str) -> str:
    return "out of pod slots" if resource == PODS else f"short of {resource_label(resource)}"
