"""Which type of node a pool would cost least on."""

from typing import Annotated

from msgspec import Meta

from capacity.analysis.prices import format_money
from capacity.inventory.contexts import ClusterContext
from capacity.kube.errors import HeadroomError
from capacity.kube.units import format_bytes, format_cores
from capacity.reports.columns import COUNT, FILL, NUMBER, Column, amount_columns, cost_column
from capacity.reports.definition import report
from capacity.reports.meters import meter
from planner.links import builder_link
from planner.steps.limits import MAX_TITLE
from planner.steps.node_types import Choice, Ranking, TypeRow, rank_types
from planner.steps.repack import MAX_FILL, MaxFill
from planner.tasks.node_types import COSTLIEST_POOL, pools_by_cost

MOST_TYPES = 200


def ranking(
    context: ClusterContext, pool: str, types: str, architecture: str, max_fill: float, limit: int = Choice().limit
) -> Ranking:
    choice = Choice(tuple(types.replace(",", " ").split()), architecture, max_fill, limit)
    if choice == Choice() and (not pool or [pool] == pools_by_cost(context)[:1]):
        rankings = COSTLIEST_POOL.get(context)
    else:
        pools = [pool] if pool else pools_by_cost(context)[:1]
        rankings = context.cached(
            (rank_types, pool, choice), lambda: [rank_types(context, each, choice) for each in pools]
        )
    if not rankings:
        raise HeadroomError("The cluster has no pool of machines.")
    return rankings[0]


def scenario_for(row: TypeRow) -> tuple[list[dict[str, object]], str]:
    """Its steps and its name."""
    step = {"pool": row.pool, "type": row.name, "max_fill": row.max_fill}
    return [{"repack": step}], f"{row.pool} on {row.name}"[:MAX_TITLE]


def _size(row: TypeRow) -> str:
    gpus = f", {row.size['gpu']} GPU" if row.size.get("gpu") else ""
    return f"{format_cores(row.size['cpu'])}, {format_bytes(row.size['memory'])}{gpus}"


def _change(row: TypeRow) -> str:
    change = row.change
    return ("+" if change.monthly > 0 else "") + format_money(change.monthly, change.currency)


@report(
    Column(
        "name",
        "Type",
        link=lambda row: builder_link(*scenario_for(row)),
        words=lambda row: f"{row.name} (now)" if row.current else row.name,
    ),
    Column("size.cpu", "Size", NUMBER, words=_size),
    Column("architecture", "Architecture", on_page=False),
    Column("nodes", "Nodes", COUNT),
    cost_column(),
    Column("change.monthly", "Change", NUMBER, words=_change),
    Column("fill.cpu", "CPU fill", FILL, cell=lambda row: meter(row.fill["cpu"], tone="")),
    Column("fill.memory", "Memory fill", FILL, cell=lambda row: meter(row.fill["memory"], tone="")),
    *amount_columns("stranded", "stranded"),
    noun="type",
)
def node_types(
    context: ClusterContext,
    *,
    pool: Annotated[str, Meta(description="By default the one that costs most.")] = "",
    types: Annotated[str, Meta(max_length=1000, description="Names or patterns with commas, such as m6*,c7g.*")] = "",
    architecture: Annotated[str, Meta(description="amd64, arm64 or any. By default the pool's own.")] = "",
    max_fill: MaxFill = MAX_FILL,
    top: Annotated[int, Meta(ge=1, le=MOST_TYPES, description="How many types to pack.")] = Choice().limit,
) -> list[TypeRow]:
    """A pool's pods packed onto each instance type in the cluster and the price list, the cheapest first."""
    return ranking(context, pool, types, architecture, max_fill, top).rows
