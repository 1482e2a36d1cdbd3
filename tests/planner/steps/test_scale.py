import pytest

from planner.steps.step import ScenarioError
from tests.builders import case_items, container, node, obj, pod, workload
from tests.plans import moves, names, outcome, plan


def scale(**settings):
    return {"scale": {"namespace": "shop", "workload": "web", **settings}}


@pytest.mark.parametrize(("before", "factor", "after"), [(10, 1.1, 11), (3, 1.5, 5), (4, 0.5, 2), (2, 0, 0), (2, 3, 6)])
def test_a_factor_rounds_up(before, factor, after):
    assert plan([node(), workload(on=["n1"] * before)], scale(factor=factor)).after.pods == after


def test_a_namespace_scales_but_for_its_daemons_jobs_and_bare_pods():
    others = [workload("agent", kind="DaemonSet"), workload("once", kind="Job"), pod("bare"), workload(namespace="b")]
    result = plan([node(), workload(), workload("db", kind="StatefulSet"), others], scale(workload=None, factor=2))
    assert sorted(moves(result)) == [("db-1", None, "n1"), ("web-new-1", None, "n1")]


def test_replicas_copy_the_newest_running_pod_and_else_the_template():
    items = workload(on=["n1", "n1", None], cpu=1)
    for item, day, cpu in zip(items[2:], (2, 1, 3), ("100m", "200m", "300m"), strict=True):
        item["metadata"]["creationTimestamp"] = f"2026-11-0{day}T00:00:00Z"
        item["spec"]["containers"] = [container("app", 1), container("proxy", cpu)]
    for cluster, replicas, expected in ((items, 4, 1100), (items[:2], 1, 1000)):
        _, after = outcome([node(cpu=16), cluster], scale(replicas=replicas))
        assert [each.shape.requests["cpu"] for each in after.pods if each.name == "web-new-1"] == [expected]


def test_a_quota_and_a_lack_of_room_are_different_answers():
    quota = obj("ResourceQuota", "q", spec={"hard": {"pods": "6"}}, status={"used": {"pods": "1"}})
    result, after = outcome([node(), workload(cpu=1), quota], scale(replicas=9))
    assert (len(result.moves), len(result.pending), len(result.refused)) == (3, 2, 3)
    assert str(result.headline).startswith("No: 2 pods would have no node and 3 pods would be refused. For shop/web: ")
    assert after.quotas[0].status.used == {"pods": "6"}


def test_scaling_down_takes_the_unplaced_and_then_the_crowded():
    _, after = outcome([node(), node("n2"), workload(on=["n1", None, "n1", "n2"])], scale(replicas=2))
    assert sorted(each.node for each in after.pods) == ["n1", "n2"]


def test_a_stateful_set_gets_new_claims_and_finds_its_old_ones_again():
    db = "scale: {namespace: shop, workload: db, replicas: %d}"
    cluster = case_items("reported/zonal-volumes")
    result = plan(cluster, "drain: {nodes: [b1]}", db % 2, "add_nodes: {like: b1}", db % 0, db % 2, "fail: {zone: a}")
    assert names(result.pending) == ["db-0", "db-1"]


def test_new_claims_count_against_a_quota():
    quota = obj("ResourceQuota", "disks", spec={"hard": {"requests.storage": "35Gi"}})
    result = plan([case_items("reported/zonal-volumes"), quota], scale(workload="db", replicas=3))
    assert (names(result.moves), names(result.refused)) == (["db-1"], ["db-2"])


@pytest.mark.parametrize(
    ("victim", "verdict", "made", "lost"),
    [
        pytest.param(
            workload("batch", cpu=2), "yes", [("batch-0", "n1", "n2"), ("web-new-1", None, "n1")], [], id="moved first"
        ),
        pytest.param(pod("batch-0", cpu=2), "no", [("web-new-1", None, "n1")], ["batch-0"], id="bare, so lost"),
    ],
)
def test_preemption(victim, verdict, made, lost):
    urgent = [obj("PriorityClass", "high", value=9), workload(on=[], cpu=3, priorityClassName="high")]
    result = plan([node(), node("n2", cpu=2), victim, urgent], scale(replicas=1))
    assert (result.verdict, moves(result), names(result.lost)) == (verdict, made, lost)
    assert [str(note.reason) for note in result.preempted] == ["It gave way to shop/web-new-1 on n1."]


def test_an_autoscaler_that_would_undo_it_is_pointed_out():
    hpa = obj(
        "HorizontalPodAutoscaler", "h", spec={"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "maxReplicas": 3}
    )
    within, beyond = plan([node(), workload(), hpa], scale(replicas=3), scale(replicas=4)).steps
    assert (within.warnings, str(beyond.warnings[0])) == (
        [],
        "The autoscaler of shop/web keeps it between 1 and 3 replicas.",
    )


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (scale(workload="agent", replicas=2), "agent is a DaemonSet, which has no replica count"),
        (scale(workload=None, replicas=100_000), "past the limit of 150,000"),
    ],
)
def test_errors(step, words):
    with pytest.raises(ScenarioError, match=words):
        plan([node(), workload(), workload("api"), workload("agent", kind="DaemonSet")], step)


def test_replicas_of_a_template_that_names_a_node_all_go_there():
    result = plan([node(cpu=2), node("n2"), workload(cpu=1, nodeName="n1")], scale(replicas=3))
    assert (moves(result), names(result.pending)) == ([("web-new-1", None, "n1")], ["web-new-2"])


@pytest.mark.parametrize(("replicas", "ordinals"), [(1, [0]), (2, [0, 1]), (3, [0, 1, 2]), (4, [0, 1, 2, 3])])
def test_a_stateful_set_ends_with_its_first_ordinals_whatever_gaps_it_had(replicas, ordinals):
    items = [each for each in workload("db", kind="StatefulSet", on=["n1"] * 4) if each["metadata"]["name"] != "db-1"]
    _, after = outcome([node(cpu=16), items], scale(workload="db", replicas=replicas))
    assert [each.name for each in after.pods] == [f"db-{ordinal}" for ordinal in ordinals]
