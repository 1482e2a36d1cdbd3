"""The ranking, the `repack` step, and listed types in `add_nodes`."""

import pytest

from capacity.analysis.context import Context
from capacity.analysis.prices import Prices
from capacity.kube.instance_type import InstanceType
from planner.steps.node_types import Choice, rank_types
from planner.steps.step import ScenarioError
from tests.builders import GI, MI, container, pod, snapshot, workload
from tests.plans import apart
from tests.priced import SPOT, busy_cluster, listed, price_list, priced_plan, typed
from tests.scheduling_builders import attach_limit, disk, mounting

OLD = ["n1", "n2", "n3", "n4"]
GPU, ARCH = "nvidia.com/gpu", "kubernetes.io/arch"
NEW = listed("new", 1, 8, 16)


def pool(zones="aaaa", **fields):
    return [typed(name, "old", zone=zone, pool="main", **fields) for name, zone in zip(OLD, zones, strict=True)]


def ranked(items, *types, **choice):
    context = Context(snapshot(items), prices=price_list(listed("old", 1), *types))
    return rank_types(context, "main", Choice(**choice))


EIGHT = workload(on=OLD * 2, cpu=2, memory="1Gi")
DISKS = [[disk(name), workload(name, [name], volumes=mounting(name)), attach_limit(name, 2)] for name in OLD]


@pytest.mark.parametrize(
    ("items", "new", "max_fill", "nodes"),
    [
        pytest.param([pool(), EIGHT], NEW, 1, 2, id="16 cores on 8"),
        pytest.param([pool(), EIGHT], NEW, 0.9, 3, id="three pods fill 7.2 cores"),
        pytest.param([pool(), EIGHT], listed("new", 1, 8, 16, allocatable_cpu=7900), 1, 3, id="reservations"),
        pytest.param([pool(), EIGHT, workload("logs", OLD, "1m", kind="DaemonSet")], NEW, 1, 3, id="a DaemonSet"),
        pytest.param([pool(), EIGHT], listed("new", 1, 8, 16, max_pods=2), 1, 4, id="pod limit"),
        pytest.param([pool("aabc"), EIGHT], NEW, 1, 3, id="each zone keeps its pods"),
        pytest.param([pool(), workload(on=OLD, **apart())], NEW, 1, 4, id="anti-affinity"),
        pytest.param([pool(), DISKS], NEW, 1, 2, id="attach limit"),
        pytest.param([pool(), workload(on=OLD, cpu=4)], listed("new", 1, 4, 8), 0.9, 4, id="a pod past max_fill"),
    ],
)
def test_how_many_nodes_a_type_needs(items, new, max_fill, nodes):
    (row,) = ranked(items, new, types=["new"], max_fill=max_fill).rows
    assert (row.nodes, row.cost.monthly, row.change.monthly) == (nodes, nodes * 730, (nodes - 4) * 730)
    step = {"repack": {"pool": "main", "type": "new", "max_fill": max_fill}}
    result = priced_plan(snapshot(items), price_list(new), step).result
    assert (result.verdict, len(result.added_nodes), result.removed_nodes) == ("yes", nodes, OLD)


def test_the_order_the_fill_and_what_is_stranded():
    rows = ranked([pool(), EIGHT], NEW, listed("huge", 3, 32, 128), max_fill=1).rows
    assert [(row.name, row.cost.monthly, row.current) for row in rows] == [
        ("new", 1460, False),
        ("huge", 2190, False),
        ("old", 2920, True),
    ]
    assert (rows[0].fill["cpu"], rows[0].fill["memory"]) == (1, 0.25)
    assert rows[0].stranded == {"cpu": 0, "memory": 24 * GI}


OTHERS = [listed("arm", 1, 8, 16, architecture="arm64"), listed("t3.big", 1, 8, 16), listed("no-size", 1), NEW]


@pytest.mark.parametrize(
    ("choice", "names"),
    [
        ({}, {"old", "new"}),
        ({"architecture": "any"}, {"old", "new", "arm"}),
        ({"architecture": "arm64"}, {"arm"}),
        ({"types": ["T3*"]}, {"t3.big"}),
        ({"limit": 1}, {"old"}),
    ],
)
def test_which_types_are_ranked(choice, names):
    assert {row.name for row in ranked([pool(), EIGHT], *OTHERS, **choice).rows} == names


@pytest.mark.parametrize(
    ("items", "new", "reason"),
    [
        ([pool(), EIGHT], listed("new", 1, 1, 16), "It has too little CPU for shop/web."),
        (
            [pool(extra={GPU: "1"}), workload(containers=[container(limits={GPU: "1"})])],
            NEW,
            "It has too little nvidia.com/gpu for shop/web.",
        ),
        (
            [pool(labels={ARCH: "amd64"}), workload(nodeSelector={ARCH: "amd64"})],
            listed("new", 1, 8, 16, architecture="arm64"),
            "The node selector or affinity of shop/web rules it out.",
        ),
    ],
)
def test_a_type_that_cannot_take_the_pods(items, new, reason):
    assert [(each.name, str(each.reason)) for each in ranked(items, new, architecture="any").unfit] == [("new", reason)]
    with pytest.raises(ScenarioError, match=reason):
        priced_plan(snapshot(items), price_list(new), {"repack": {"pool": "main", "type": "new"}})


def test_a_held_node_stays_and_is_paid_for():
    ranking = ranked([pool(), EIGHT, pod("bare", "n4")], NEW, types=["new"], max_fill=1)
    assert ([each.name for each in ranking.kept], ranking.rows[0].cost.monthly) == (["n4"], 3 * 730)


def test_a_spot_pool_is_ranked_at_spot_prices():
    types = listed("new", 1, 8, 16, spot_price=0.5), listed("never-spot", 0.1, 8, 16)
    rows = ranked([pool(labels=SPOT), EIGHT], *types, max_fill=1).rows
    assert [(row.name, str(row.cost)) for row in rows] == [("new", "$730"), ("old", "~$2,920")]


def test_with_no_list_the_clusters_own_types_are_ranked():
    cluster = snapshot(pool(), typed("b", "big", 16, "16Gi", pool="other"), EIGHT)
    assert [row.name for row in rank_types(Context(cluster), "main", Choice(max_fill=1)).rows] == ["big", "old"]


@pytest.mark.parametrize("seed", range(20))
def test_each_row_comes_true_as_a_scenario(seed):
    cluster = busy_cluster(seed)
    prices = price_list(listed("old", 1), NEW, listed("wide", 3, 32, 32), listed("deep", 2, 6, 48))
    rows = rank_types(Context(cluster, prices=prices), "main", Choice()).rows
    assert len(rows) == 4
    for row in rows:
        result = priced_plan(cluster, prices, {"repack": {"pool": "main", "type": row.name}}).result
        assert (result.verdict, result.preempted) == ("yes", [])
        assert (len(result.added_nodes), result.after.cost - result.before.cost) == (row.nodes, row.change)


@pytest.mark.parametrize(("step", "in_pool"), [({"pool": "main"}, "main"), ({"pool": "gpu"}, "gpu"), ({}, "g.big")])
def test_adding_nodes_of_a_listed_type(step, in_pool):
    prices = price_list(InstanceType("g.big", 2, cpu=8000, memory=32 * GI, gpus=1, architecture="arm64"))
    result, after = priced_plan(snapshot(pool()), prices, {"add_nodes": {"type": "g.big", **step}})
    added = after.node_by_name[result.added_nodes[0]]
    assert (added.pool, added.labels[ARCH], prices.monthly(added)) == (in_pool, "arm64", 146_000)
    # As GKE documents it: 90m of 8 cores, and 3.56 GiB of 32 with 100 MiB for eviction.
    memory = pytest.approx(28.44 * GI - 100 * MI, abs=1)
    assert added.allocatable == {"cpu": 7910, "memory": memory, "pods": 110, GPU: 1}


@pytest.mark.parametrize(
    ("prices", "problem"),
    [
        (Prices(), "A price list adds more types"),
        (price_list(listed("neu", 1)), "Did you mean 'neu'"),
        (price_list(listed("new", 1)), "gives no size for new"),
    ],
)
def test_a_type_that_cannot_be_added(prices, problem):
    with pytest.raises(ScenarioError, match=problem):
        priced_plan(snapshot(pool()), prices, {"add_nodes": {"type": "new"}})


@pytest.mark.parametrize("count", range(1, 10))
def test_volumes_with_no_attach_limit_do_not_change_what_is_stranded(count):
    """Each pod takes half of a node's CPU and a quarter of its memory, and two share a node."""
    names = [f"app-{number}" for number in range(2 * count)]
    pods = [[disk(name), workload(name, ["n1"], cpu=4, memory="4Gi", volumes=mounting(name))] for name in names]
    (row,) = ranked([pool(cpu=100, memory="100Gi"), pods], NEW, types=["new"], max_fill=1).rows
    assert (row.nodes, row.stranded) == (count, {"cpu": 0, "memory": count * 8 * GI})
