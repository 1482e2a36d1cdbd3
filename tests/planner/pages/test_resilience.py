import pytest

from planner.pages import resilience
from planner.tasks.resilience import DRAINS, LOSSES, REINFORCEMENT
from tests.builders import node, snapshot, workload

NODES = [node(name, zone=f"zone-{name}") for name in "abc"]
FULL = snapshot(NODES, workload("web", "ab", 3), workload("ledger", "c", 3, namespace="secret"))


@pytest.mark.parametrize(
    ("items", "verdict"),
    [
        ([NODES, workload(on="abc", cpu=1)], "Any zone"),
        ([node(), node("n2"), workload()], "Any node"),
        ([node(zone="a"), node("n2", zone="a"), workload()], "but not any zone"),
        ([NODES, workload(on="abc", cpu=3)], "3 of 3 nodes cannot be lost"),
        ([workload(on=[None])], "there is no node to lose"),
    ],
)
def test_the_overview_carries_the_verdict(store, viewer, items, verdict):
    store(snapshot(items))
    assert verdict in viewer.get("/clusters/prod/").text
    assert viewer.get("/clusters/prod/resilience/").status_code == 200


@pytest.mark.parametrize(
    ("names", "labels"),
    [(["a.ec2.internal", "b.ec2.internal"], ["a", "b"]), (["a.east", "a.west"], ["a.east", "a.west"])],
)
def test_bars_are_named_without_a_shared_domain(store, viewer, names, labels):
    store(snapshot([node(name) for name in names], workload(on=names)))
    figure = viewer.get("/clusters/prod/resilience/").text.replace("&quot;", '"').replace(", ", ",")
    assert '["{}","{}"]'.format(*labels) in figure


def test_the_tile_does_not_wait_where_the_pods_are_unknown(store, viewer):
    store(snapshot(NODES, unknown=frozenset({"Pod"})))
    assert "panel=resilience.verdict" not in viewer.get("/clusters/prod/").text


def test_it_is_prepared_after_each_snapshot(store, run_jobs):
    context = store(FULL)
    run_jobs("follow-up", "prepare-losses", "prepare-drains", "prepare-reinforcement")
    assert [each.if_ready(context) is not None for each in (LOSSES, DRAINS, REINFORCEMENT)] == [True, True, False]


def test_a_large_cluster_shows_progress_until_its_job_is_done(store, viewer, run_jobs, monkeypatch):
    monkeypatch.setattr(resilience, "QUICK_PODS", 0)
    store(FULL)
    assert "open to test every loss" in viewer.get("/clusters/prod/").text
    for path, kind, answer in (("", "losses", "3 nodes"), ("additions/", "reinforcement", "2 more nodes")):
        assert "waiting for a worker" in viewer.get(f"/clusters/prod/resilience/{path}").text
        run_jobs(f"compute-{kind}")
        assert answer in viewer.get(f"/clusters/prod/resilience/{path}").text


def test_the_view_is_computed_on_demand_and_names_no_other_tenant(store, limited):
    store(FULL)
    answer = limited.api.get("/api/v1/clusters/prod/resilience/?lose=node")
    assert [(row["name"], row["pending"], len(row["workloads"])) for row in answer.json()["results"]] == [
        ("a", 1, 1),
        ("b", 1, 1),
        ("c", 1, 0),
    ]
    for path in ("", "additions/", "drains/"):
        assert "ledger" not in limited.get(f"/clusters/prod/resilience/{path}").text
