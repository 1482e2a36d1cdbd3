"""The ranking of instance types for the pool that costs most, prepared for each snapshot."""

from collections import Counter

from capacity.inventory.contexts import ClusterContext
from capacity.inventory.jobs.run import ProgressListener
from capacity.inventory.prepared import Prepared
from planner.steps.node_types import Choice, Ranking, rank_types


def pools_by_cost(context: ClusterContext) -> list[str]:
    costs: Counter[str] = Counter()
    for node in context.snapshot.nodes:
        if not node.is_virtual:
            costs[node.pool] += context.prices.monthly(node) or 0
    return [pool for pool, _ in costs.most_common()]


def _compute(context: ClusterContext, progress: ProgressListener) -> list[Ranking]:
    return [rank_types(context, pool, Choice()) for pool in pools_by_cost(context)[:1]]


COSTLIEST_POOL = Prepared("node-types", list[Ranking], _compute, title="Ranking node types", slow=True)
"""Empty where the cluster has no pool of machines."""
