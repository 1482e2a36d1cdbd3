"""What a filter is."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TypeAlias

import msgspec

from capacity.kube.ledger import Mask
from capacity.kube.message import Message
from capacity.kube.pod import Pod
from capacity.scheduling.state.census import Marker
from capacity.scheduling.state.cluster import Cluster
from capacity.scheduling.state.nodes import Guard
from capacity.scheduling.state.topology import Tally


class Verdict(msgspec.Struct, gc=False):
    allowed: Mask
    otherwise: str | Message
    """Words that follow a count of nodes ("12 tainted"), or a `Message` where no node is to blame."""
    curable: bool = False
    """Whether evicting pods could change it."""


class Rule(msgspec.Struct):
    """A filter as it applies to one pod and its replicas."""

    judge: Callable[[], Sequence[Verdict]]
    """Judges all nodes as the cluster stands at the time of the call."""
    tallies: Callable[[], Sequence[Tally]] | None = None
    """The tallies of other pods that it reads."""
    feels: Callable[[Pod], bool] | None = None
    """Whether another pod's presence can change the verdicts, other than by its requests or through those tallies."""
    allowed: Callable[[], Mask] | None = None
    """A quicker way to the nodes that pass all of its verdicts."""


Filter: TypeAlias = Callable[[Cluster, Pod], Rule | None]
"""Does the work that depends only on the pod. None means that the filter has nothing against it."""


def fixed(*verdicts: Verdict) -> Rule:
    return Rule(lambda: verdicts)


def guarded(cluster: Cluster, reasons: tuple[str, ...], key: Hashable, fault: Callable[[Guard], int]) -> Rule:
    """A rule about taints and cordons, which all pods with the same `key` share.

    `fault` gives 0 for a node that passes, or else the number of its reason, from 1.
    """

    def make() -> Rule:
        faults, numbered = cluster.nodes.by_guard(fault), list(enumerate(reasons, 1))
        return Rule(cluster.nodes.current(lambda: [Verdict(faults() != number, why) for number, why in numbered]))

    return cluster.nodes.lasting((reasons, key), make)


def exclusive(
    cluster: Cluster, pod: Pod, marker: Marker, clash: Callable[[str, str], bool], otherwise: str
) -> Rule | None:
    """A rule against sharing a node with a pod that holds the same thing in a manner that clashes."""
    wanted = marker(pod.shape)
    if not wanted:
        return None
    held = [(manner, cluster.census.holders(marker, thing)) for thing, manner in wanted]

    def rivals() -> list[Tally]:
        return [tally for manner, holders in held for other, tally in holders.items() if clash(manner, other)]

    def judge() -> list[Verdict]:
        return [Verdict(tally.absent(cluster.nodes.each), otherwise, curable=True) for tally in rivals()]

    return Rule(judge, rivals)
