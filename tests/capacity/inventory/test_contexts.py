import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from capacity.inventory import memo, snapshots
from capacity.inventory.clusters import check_name, find_cluster
from capacity.inventory.contexts import context_for
from capacity.inventory.models import Cluster
from capacity.kube.errors import HeadroomError
from tests.builders import NOW, node, pod, snapshot


def test_latest_is_by_when_it_was_taken(store):
    store(snapshot(node("today")))
    older = store(snapshot(node("yesterday"), taken_at=NOW - timedelta(days=1)))
    assert list(context_for(older.cluster).snapshot.node_by_name) == ["today"]
    assert list(context_for(older.cluster, older.stored.pk).snapshot.node_by_name) == ["yesterday"]


def test_snapshot_of_another_cluster_is_not_found(store):
    prod, staging = store(snapshot(node())), store(snapshot(node()), "staging")
    for wrong_id in (staging.stored.pk, 10**30):
        with pytest.raises(snapshots.NoSnapshot):
            context_for(prod.cluster, wrong_id)


def test_values_last_until_usage_or_prices_change(store):
    first = store(snapshot(node(), pod()))
    assert first.cached("key", lambda: 1) == context_for(first.cluster).cached("key", lambda: 2) == 1
    snapshots.inputs_changed(Cluster.objects.get())
    assert context_for(Cluster.objects.get()).cached("key", lambda: 3) == 3


def test_memory_holds_few_snapshots_of_a_cluster_whatever_others_do(store):
    quiet, oldest = store(snapshot(node()), "quiet"), store(snapshot(node()))
    for context in (quiet, oldest):
        context.cached("key", lambda: "remembered")
    for _ in range(memo.SNAPSHOTS_PER_CLUSTER):
        assert store(snapshot(node())).snapshot
    assert context_for(oldest.cluster, oldest.stored.pk).cached("key", lambda: "forgotten") == "forgotten"
    assert context_for(quiet.cluster).cached("key", lambda: "forgotten") == "remembered"


@pytest.mark.parametrize(("minutes", "found"), [(5, "forgotten"), (-5, "remembered")], ids=["later", "earlier"])
def test_only_a_later_snapshot_displaces_the_one_in_memory(store, minutes, found):
    first = store(snapshot(node()))
    first.cached("key", lambda: "remembered")
    assert store(snapshot(node(), taken_at=NOW + timedelta(minutes=minutes))).snapshot
    assert context_for(first.cluster, first.stored.pk).cached("key", lambda: "forgotten") == found


def test_a_context_that_reads_nothing_displaces_nothing(store, monkeypatch):
    other, used = store(snapshot(node()), "other"), store(snapshot(node()))
    memo.forget_all()
    monkeypatch.setattr(memo, "MAX_PODS", 1000)
    context_for(used.cluster).cached("key", lambda: "remembered")
    context_for(other.cluster)
    assert context_for(used.cluster).cached("key", lambda: "forgotten") == "remembered"


def test_threads_compute_a_value_once():
    values, calls = memo.Memo(2), []
    with ThreadPoolExecutor(4) as pool:
        for _ in range(4):
            pool.submit(values.get, "key", lambda: calls.append(time.sleep(0.05)))
    assert len(calls) == 1


@pytest.mark.parametrize(
    ("names", "asked", "found"),
    [
        pytest.param(["prod"], None, "prod", id="the only one"),
        pytest.param(["demo", "prod"], None, "prod", id="the demo gives way"),
        pytest.param(["demo"], None, "demo", id="only the demo"),
        pytest.param(["prod", "staging"], "staging", "staging", id="named"),
        pytest.param(["prod", "staging"], None, "--cluster: prod, staging", id="ambiguous"),
        pytest.param(["prod"], "prd", "Did you mean 'prod'", id="misspelt"),
        pytest.param([], None, "headroom sync", id="none"),
    ],
)
def test_find_cluster(db, names, asked, found):
    Cluster.objects.bulk_create(Cluster(name=name, demo=name == "demo") for name in names)
    if found in names:
        assert find_cluster(asked).name == found
    else:
        with pytest.raises(HeadroomError, match=found):
            find_cluster(asked)


@pytest.mark.parametrize("name", ["", "a/b", "..", "prod\n", "-x", "<b>", "x" * 64])
def test_name_that_would_not_fit_an_address(name):
    with pytest.raises(HeadroomError):
        check_name(name)
