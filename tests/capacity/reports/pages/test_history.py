"""The history and diff views and pages, and going from snapshot to snapshot."""

import json
from datetime import timedelta

import pytest

from capacity.accounts.models import AuditEntry, Team
from capacity.accounts.tokens import issue_token
from capacity.analysis.prices import Rates
from capacity.inventory import snapshots
from capacity.inventory.history import retention
from capacity.inventory.models import Cluster, StoredRollup
from capacity.inventory.prices.store import set_rates
from capacity.inventory.usage import store as usage_store
from tests.builders import MI, NOW, node, obj, snapshot, workload
from tests.cast import bearer
from tests.usage_builders import samples
from tests.walk import text_of, words

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
API, PAGES = "/api/v1/clusters/prod", "/clusters/prod"


def shop(replicas, at=NOW, nodes=2, **options):
    """Each replica of web requests a core in the pool main. db requests 2 cores in the pool side."""
    pools = [node("n1", 16, "64Gi", pool="main"), *(node(f"s{index}", pool="side") for index in range(1, nodes))]
    web = workload("web", ["n1"] * replicas, 1, "1Gi", limits={"memory": "4Gi"})
    return snapshot(pools, web, workload("db", ["s1"], 2, namespace="data"), taken_at=at, **options)


@pytest.fixture
def ids(store):
    """Of days with 1, 2, 3 and, after two days with none, 6 replicas and a third node. They come out of order."""
    days = {4: shop(2, NOW - 4 * DAY), 0: shop(6, nodes=3), 5: shop(1, NOW - 5 * DAY), 3: shop(3, NOW - 3 * DAY)}
    return {ago: store(each).stored.pk for ago, each in days.items()}


def rows(client, question):
    reply = client.api.get(f"{API}/{question}")
    assert reply.status_code == 200, reply.content
    return reply.json()["results"]


def cores(client, question=""):
    return [row["requests"]["cpu"] for row in rows(client, f"history/?{question}")]


def test_history_of_each_subject_and_period(viewer, ids):
    Team.objects.create(name="all", namespaces=["shop", "data"])
    expected = {
        "": [3, 4, 5, 8],
        "pool=side": [2, 2, 2, 2],
        "namespace=shop": [1, 2, 3, 6],
        "team=all": [3, 4, 5, 8],
        "team=none": [],
        "namespace=shop,data,shop": [3, 4, 5, 8],
        "from=4d&to=2026-11-28": [4, 5],
        f"snapshot={ids[4]}&to=2030-01-01": [3, 4],
    }
    assert {question: cores(viewer, question) for question in expected} == expected
    *earlier, last = rows(viewer, "history/")
    assert [row["after_gap"] for row in (*earlier, last)] == [False, False, False, True]
    assert (last["allocatable"]["cpu"], last["overcommit"]["memory"], last["usage"]) == (24, 24 / 80, None)


def test_a_long_period_has_daily_peaks(viewer, store):
    for replicas, at in [(1, NOW - 20 * DAY), (9, NOW - 20 * DAY + HOUR), (2, NOW - 20 * DAY + 2 * HOUR), (3, NOW)]:
        store(shop(replicas, at))
    assert cores(viewer) == [11, 5]
    assert cores(viewer, "every=snapshot") == [3, 11, 4, 5]
    assert cores(viewer, "to=19d") == [3, 11, 4]


def test_unknown_pods_are_not_drawn_as_none(viewer, store):
    store(snapshot(node(), unknown=["Pod"]))
    (row,) = rows(viewer, "history/")
    assert (row["allocatable"]["cpu"], row["requests"], row["pods"]) == (4, None, None)


def test_whatever_reads_rollups_copes_with_unknown_pods(admin, store):
    for ago in range(20, -1, -1):
        at = NOW - ago * DAY
        store(shop(20 - ago // 2, at) if ago % 5 else snapshot(node(pool="main"), unknown=["Pod"], taken_at=at))
    for address in (
        "/metrics",
        f"{API}/forecast/",
        f"{API}/forecast/?snapshot={snapshots.find(Cluster.objects.get()).pk - 1}",
    ):
        assert admin.api.get(address).status_code == 200
    assert admin.get(f"{PAGES}/history/").status_code == 200
    assert "are unknown" in text_of(admin.get(f"{PAGES}/diff/"))


@pytest.mark.parametrize(
    "question",
    [
        "history/?from=soon",
        "history/?from=1d&to=2d",
        "history/?to=9999-12-31",
        "history/?pool=main&namespace=shop",
        "history/?every=week",
        "diff/?from=0001-01-01",
        "diff/?to=yesterday",
    ],
)
def test_a_wrong_question_is_refused(viewer, ids, question):
    assert viewer.api.get(f"{API}/{question}").status_code == 400
    assert "Traceback" not in (page := text_of(viewer.get(f"{PAGES}/{question}")))
    assert "That cannot be shown" in page or "cannot be compared" in page


def test_usage_that_comes_later_enters_the_history(viewer, ids):
    assert rows(viewer, "history/")[-1]["usage"] is None
    cluster = Cluster.objects.get()
    usage_store.add(cluster, [samples(250, 100 * MI, days=1)])
    snapshots.inputs_changed(cluster)
    assert rows(viewer, "history/?every=day")[-1]["usage"] == {"cpu": 1.5, "memory": 600 * MI}


def test_new_prices_apply_to_the_past_and_leave_other_peaks_be(viewer, store):
    then = NOW - 30 * DAY
    for replicas, at in [(5, then), (1, then + HOUR), (1, NOW)]:
        cluster = store(shop(replicas, at, nodes=2), source="sync").cluster
    retention.thin(cluster, NOW)
    set_rates(cluster, Rates(core=0.001, gib=0, gpu=0))
    store(shop(1, NOW + HOUR, nodes=3))
    old, today = rows(viewer, "history/")
    assert (old["cost"]["monthly"], old["requests"]["cpu"]) == (pytest.approx(20 * 0.73), 7)
    assert today["cost"]["monthly"] == pytest.approx(24 * 0.73)


def test_the_diff_is_of_the_last_two_unless_asked(viewer, ids, headroom):
    def change(question):
        return [(row["name"], row["replicas"]["cpu"]) for row in rows(viewer, f"diff/?{question}")]

    assert change("") == [("web", 3)]
    assert change(f"snapshot={ids[3]}") == change("to=2026-11-27") == [("web", 1)]
    assert change(f"from={ids[5]}") == change("from=1w") == [("web", 5)]
    assert change(f"from={ids[0]}&to={ids[4]}") == [("web", -4)]
    assert change(f"to={ids[5]}") == change("pool=side") == []
    assert [(row["change"], row["name"]) for row in rows(viewer, "diff-nodes/")] == [("added", "s2")]
    assert json.loads(headroom("report", "diff", "--from", "1w", "-o", "json").stdout) == rows(viewer, "diff/?from=1w")
    assert viewer.api.get(f"{API}/diff/?from=99999").status_code == 404


def test_an_outline_from_another_version_is_made_again(viewer, ids):
    StoredRollup.objects.update(outline=StoredRollup.objects.first().figures)
    assert rows(viewer, "diff/")[0]["requests"]["cpu"] == 3


def test_a_scenarios_before_and_after_is_the_same_diff(planner, ids, monkeypatch):
    monkeypatch.setattr("planner.running.PATIENCE", 600)
    steps = [{"scale": {"namespace": "shop", "workload": "web", "replicas": 8}}, {"remove": {"nodes": ["s2"]}}]
    saved = planner.api.post("/api/v1/scenarios/", {"name": "More", "steps": steps}, format="json")
    run = planner.api.post(f"{saved['Location']}runs/").json()
    assert [(row["name"], row["replicas"]["cpu"]) for row in rows(planner, f"diff/?after={run['id']}")] == [("web", 2)]
    assert rows(planner, f"diff-nodes/?after={run['id']}")[0]["change"] == "removed"
    assert "+2 cores" in text_of(planner.get(f"{run['page']}?panel=changes.requests"))
    page = text_of(planner.get(f"{PAGES}/diff/?after={run['id']}"))
    assert f'href="{PAGES}/nodes/s2/?snapshot={ids[0]}"' in page


def test_a_limited_viewers_waterfall_still_adds_up(limited, store):
    store(snapshot(node(cpu=16), workload(cpu=1), taken_at=NOW - DAY))
    store(snapshot(node(cpu=16), workload(on=["n1"] * 2, cpu=1), workload("hush", cpu=5, namespace="hush")))
    page = text_of(limited.get(f"{PAGES}/diff/"))
    assert "by namespace: shop +1 core, Other tenants +5 cores, Net change +6 cores" in page
    assert "hush" not in page


def test_a_limited_viewer_has_no_history_of_others(limited, ids):
    Team.objects.create(name="all", namespaces=["shop", "data"])
    assert cores(limited, "namespace=shop") == [1, 2, 3, 6]
    assert cores(limited, "team=all") == []
    for names in ("data", "shop,data"):
        assert limited.api.get(f"{API}/history/?namespace={names}").status_code == 400


def test_a_member_has_the_history_of_their_team(sign_in, ids):
    member = sign_in("member")
    member.user.teams.add(Team.objects.create(name="all", namespaces=["shop", "data"]))
    Team.objects.create(name="rivals", namespaces=["shop"])
    page = member.get(f"{PAGES}/history/?team=all")
    assert "CPU requests went from 3 cores to 8 cores" in words(page)
    assert "rivals" not in text_of(page)
    assert cores(member, "namespace=shop,data") == [3, 4, 5, 8]
    assert "Nothing is recorded" in words(member.get(f"{PAGES}/history/?team=rivals"))
    assert "history/?team=all" in text_of(member.get(f"{PAGES}/teams/all/?panel=teams.over_time"))

    narrow = bearer(issue_token(member.user, "ci", namespaces=["shop"])[1])
    assert "CPU requests went from 1 core to 6 cores" in words(narrow.get(f"{PAGES}/history/?team=all"))


def test_an_old_label_gives_no_view_of_later_times(sign_in, store):
    member = sign_in("member")
    member.user.teams.add(Team.objects.create(name="retail", selector="team=retail"))
    old, new = (
        store(
            snapshot(node(), obj("Namespace", "shop", labels={"team": team}), workload(cpu=cpu), taken_at=at)
        ).stored.pk
        for team, cpu, at in [("retail", 1, NOW - DAY), ("other", 2, NOW)]
    )
    assert cores(member, f"namespace=shop&snapshot={old}&to=2030-01-01") == [1]
    assert member.api.get(f"{API}/diff/?snapshot={old}&from={old}&to={new}").status_code == 400


@pytest.mark.parametrize(
    ("asked", "ago"),
    [("step=earlier", 4), ("step=later", 0), ("step=1d", 4), ("step=1w", 5), ("at=2026-11-30T08:00", 3)],
)
def test_going_to_another_snapshot_stays_on_the_page(viewer, ids, asked, ago):
    reply = viewer.get(f"{PAGES}/snapshots/go/?snapshot={ids[3]}&next={PAGES}/nodes/%3Fpool%3Dside&{asked}")
    assert reply["Location"] == f"{PAGES}/nodes/?pool=side&snapshot={ids[ago]}"


def test_going_never_leaves_the_cluster(viewer, ids):
    reply = viewer.get(f"{PAGES}/snapshots/go/?step=earlier&next=//elsewhere.example/")
    assert reply["Location"] == f"{PAGES}/?snapshot={ids[3]}"


def test_planners_pin(planner, viewer, ids):
    def pinned():
        return [row["id"] for row in rows(viewer, "snapshots/?pinned=true")]

    api, form = f"{API}/snapshots/{ids[4]}/pin/", f"{PAGES}/snapshots/pin/?snapshot={ids[3]}"
    assert (viewer.api.put(api).status_code, viewer.post(form).status_code, pinned()) == (403, 403, [])
    assert (planner.api.put(api).status_code, planner.post(form).status_code) == (204, 302)
    assert pinned() == [ids[3], ids[4]]
    planner.api.delete(api)
    planner.post(form, {"unpin": ""})
    assert pinned() == []
    assert AuditEntry.objects.filter(action__contains="pinned a snapshot").count() == 4
    assert planner.api.put(f"{API}/snapshots/{10**30}/pin/").status_code == 404


def test_admins_say_how_long_daily_data_is_kept(admin, planner, ids):
    def save(client, days):
        status = client.post(f"{PAGES}/snapshots/retention/", {"keep_days": days}).status_code
        return status, Cluster.objects.get().keep_days

    assert save(planner, 30) == (403, None)
    assert save(admin, 400) == (302, 400)
    assert save(admin, 1) == save(admin, "long") == (200, 400)
    assert save(admin, "") == (302, None)


@pytest.mark.parametrize("page", ["history", "diff"])
def test_one_snapshot_says_how_to_get_another(viewer, prod, page):
    assert "There is no earlier snapshot" in text_of(viewer.get(f"{PAGES}/{page}/"))
