import json

import pytest

from planner.models import SavedScenario
from tests.builders import node, pod, snapshot, workload
from tests.savings_cluster import roomy

PAGE = "/clusters/prod/savings/"


@pytest.fixture
def _prepared(store, run_jobs):
    store(roomy())
    run_jobs()


def test_it_shows_progress_until_the_plan_is_prepared(store, run_jobs, viewer):
    store(roomy())
    assert "Working out which nodes can go" in viewer.get(PAGE).text
    tile = "?panel=savings.savings_tile"
    assert f'hx-get="{tile}" hx-trigger="every' in viewer.get("/clusters/prod/").text
    assert viewer.get(f"/clusters/prod/{tile}").status_code == 204
    run_jobs()
    assert "<strong>4 nodes</strong> can do the work of 6" in viewer.get(PAGE).text
    assert "a month, with 4 nodes of 6" in viewer.get(f"/clusters/prod/{tile}").text
    assert tile not in viewer.get("/clusters/prod/").text


def test_the_api_computes_it_on_demand(store, viewer):
    store(roomy())
    answer = viewer.api.get("/api/v1/clusters/prod/savings/").json()
    # A node is 4 cores at 0.031611 and 8 GiB at 0.004237, for 730 hours: 117.05.
    assert (answer["nodes_kept"], answer["fewest_nodes"], answer["saving"]["monthly"]) == (4, 4, 234.1)


@pytest.mark.usefixtures("_prepared")
@pytest.mark.parametrize("path", [PAGE, "/api/v1/clusters/prod/blockers/"])
def test_a_blocker_is_only_named_to_those_who_may_see_it(viewer, limited, path):
    assert "hushapp" in viewer.get(path).text
    assert "hush" not in limited.get(path).text


@pytest.mark.usefixtures("_prepared")
def test_only_a_planner_may_save_it(viewer, planner):
    assert "Save as a scenario" not in viewer.get(PAGE).text
    assert viewer.post(f"{PAGE}save/").status_code == 403
    assert planner.post(f"{PAGE}save/").status_code == 302
    (saved,) = SavedScenario.objects.all()
    assert (saved.document["steps"], saved.runs.get().verdict) == ([{"consolidate": {}}], "yes")


@pytest.mark.parametrize(
    ("items", "stay"),
    [
        pytest.param([node(), pod()], "1 node</strong> stays", id="one node, held"),
        pytest.param([node(), node("n2"), workload(on=["n1", "n2"], cpu=3)], "2 nodes</strong> stay", id="full"),
        pytest.param([pod(on=None)], "0 nodes</strong> stay", id="no nodes"),
    ],
)
def test_with_nothing_to_remove_there_is_no_script(store, run_jobs, viewer, items, stay):
    store(snapshot(items))
    run_jobs()
    text = viewer.get(PAGE).text
    assert f"No node can safely go, so <strong>{stay}" in text
    assert ("kubectl script" in text, viewer.get(f"{PAGE}script/").status_code) == (False, 404)


def test_nodes_that_only_look_empty_are_neither_saved_nor_called_safe(store, run_jobs, viewer):
    store(snapshot(node(), node("n2"), node("n3"), unknown=["Pod"]))
    run_jobs()
    for address in (
        PAGE,
        "/clusters/prod/resilience/",
        "/api/v1/clusters/prod/savings/",
        "/api/v1/clusters/prod/resilience/",
    ):
        reply = viewer.get(address)
        assert (reply.status_code, "every node looks empty" in reply.text) == (400, True), address
    assert "can be lost" not in viewer.get("/clusters/prod/").text


@pytest.mark.usefixtures("_prepared")
def test_a_result_tells_what_consolidating_would_save_without_the_steps_before(viewer):
    def result(*steps):
        return viewer.post(
            "/clusters/prod/scenarios/run/", {"scenario": json.dumps({"steps": steps})}, follow=True
        ).text

    earlier = {"add_nodes": {"like": "n1", "count": 1}}
    assert "a month, as 2 nodes can go today" in result(earlier, {"consolidate": {}})
    assert "consolidating alone" not in result({"consolidate": {}})
    assert "consolidating alone" not in result(earlier, {"consolidate": {"spare": 0}})
