"""Why no node takes a pod: counted over the nodes as the scheduler does, with the nearest miss."""

from collections.abc import Sequence

import msgspec
import numpy as np

from capacity.kube.ledger import Mask
from capacity.kube.message import Message
from capacity.kube.quantity import PODS
from capacity.kube.taints import is_unreachable
from capacity.kube.units import counted, format_value
from capacity.scheduling.filters.resources import short_of
from capacity.scheduling.filters.rule import Rule, Verdict, guarded
from capacity.scheduling.state.cluster import Cluster
from capacity.scheduling.state.nodes import all_of
from capacity.scheduling.state.room import Demand


class Explanation(msgspec.Struct, frozen=True):
    summary: Message
    """For example "0 of 15 nodes fit: 12 short of memory, 3 tainted.", by which pods can be grouped."""
    counts: dict[str, int] = {}
    """Nodes by reason, most first. A node short of two resources counts under both."""
    nearest: str | None = None
    """The node that comes closest."""
    miss: str = ""
    """What is wrong with it, such as "short of memory by 512 MiB"."""

    @property
    def message(self) -> Message:
        return Message(self.summary, f" Nearest: {self.nearest}, {self.miss}.") if self.nearest else self.summary


def explain(cluster: Cluster, demand: Demand, rules: Sequence[Rule]) -> Explanation:
    rulings = [*(rule.judge() for rule in rules), [Verdict(cluster.nodes.in_service, "out of service")]]
    verdicts = [verdict for ruling in rulings for verdict in ruling]
    for verdict in verdicts:
        if isinstance(verdict.otherwise, Message):
            return Explanation(verdict.otherwise)
    total = _size(cluster.nodes.present)
    if not total:
        return Explanation(Message("The cluster has no nodes."))
    counts, passed = _count(cluster.nodes.present, rulings)
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.items())
    summary = Message(f"{passed:,} of {counted(total, 'node')} fit{': ' if reasons else ''}{reasons}.")
    if passed:
        return Explanation(summary, counts)
    nearest = _nearest(cluster, demand, verdicts)
    return Explanation(summary, counts, cluster.nodes[nearest].name, _miss(nearest, demand, verdicts))


def _count(left: Mask, rulings: Sequence[Sequence[Verdict]]) -> tuple[dict[str, int], int]:
    counts: dict[str, int] = {}
    remaining = _size(left)
    for ruling in filter(None, rulings):
        allowed: dict[str, Mask] = {}
        for verdict in ruling:
            reason = str(verdict.otherwise)
            allowed[reason] = allowed.get(reason, left) & verdict.allowed
        refusing = []
        for reason, mask in allowed.items():
            if refused := remaining - _size(mask):
                counts[reason] = counts.get(reason, 0) + refused
                refusing.append(mask)
        if refusing and not (remaining := _size(left := all_of(refusing))):
            break
    return dict(sorted(counts.items(), key=lambda item: -item[1])), remaining


def _size(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _nearest(cluster: Cluster, demand: Demand, verdicts: Sequence[Verdict]) -> int:
    """Of the nodes that evictions could open, if any: the one that breaks fewest rules and lacks least.

    A broken rule counts 1, and a lack of some resource the share of the request that is missing.
    """
    nodes = cluster.nodes.present
    for verdict in (*_reachable(cluster).judge(), *verdicts):
        if not verdict.curable and _size(narrower := nodes & verdict.allowed):
            nodes = narrower
    indexes = nodes.nonzero()[0]
    lacks = {short_of(column.resource) for column, _ in demand.needs}
    closeness = np.zeros(len(indexes))
    for verdict in verdicts:
        if verdict.curable and verdict.otherwise not in lacks:
            closeness += verdict.allowed[indexes]
    for column, amount in demand.needs:
        closeness += np.minimum(column.floats[indexes] / amount, 1.0)
    return int(indexes[closeness.argmax()])


def _reachable(cluster: Cluster) -> Rule:
    """A node that has failed is no near miss."""
    return guarded(cluster, ("unreachable",), None, lambda guard: is_unreachable(guard.taints))


def _miss(node: int, demand: Demand, verdicts: Sequence[Verdict]) -> str:
    faults = {str(verdict.otherwise): "" for verdict in verdicts if not verdict.allowed[node]}
    for column, amount in demand.needs:
        if column.resource != PODS and (reason := short_of(column.resource)) in faults:
            faults[reason] = f" by {format_value(column.resource, amount - column.exact[node])}"
    return " and ".join(reason + extent for reason, extent in faults.items())
