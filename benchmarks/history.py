"""A simulated year of syncs and usage: `python -m benchmarks.history [NODES]`.

A few snapshots and one day of usage are made for real, and their rows are copied over the year. Rows are compressed
apart, so a copy takes as much room as another would. The real thinning runs as the year goes by. The baseline for a
chart or a diff is reading one stored snapshot.
"""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from benchmarks import clusters
from benchmarks.measure import Timed, headroom, print_table, scratch_installation, sizes, timed
from benchmarks.usage import stored_days
from capacity.cli import set_up
from capacity.kube.node import Usage
from capacity.kube.snapshot import Snapshot
from capacity.kube.usage import day as days
from capacity.kube.usage.samples import day_number

if TYPE_CHECKING:
    from capacity.inventory.models import Cluster, StoredSnapshot

DAY = timedelta(days=1)
END = clusters.TAKEN_AT
VARIANTS = 3


def variant(snapshot: Snapshot, seed: int) -> Snapshot:
    """With metrics for every pod, and without a tenth of the pods, which changes about half of the workloads."""
    random = np.random.default_rng(seed)
    pods = (
        replace(pod, usage=Usage(int(random.lognormal(4.5, 1)), int(random.lognormal(12.5, 1)) * 1024))
        for pod in snapshot.pods
        if random.random() < 0.9
    )
    return replace(snapshot, pods=tuple(pods))


def sync_times(ago: int) -> list[datetime]:
    """Every five minutes in the last days. Before, more than thinning keeps, but not all that it would remove."""
    syncs = 288 if ago < 3 else 36 if ago < 15 else 2
    return [END - ago * DAY - step * DAY / syncs for step in range(syncs, 0, -1)]


def fill(cluster: "Cluster", snapshot: Snapshot) -> None:
    from capacity.inventory import snapshots
    from capacity.inventory.history import retention
    from capacity.inventory.jobs import Job, State
    from capacity.inventory.jobs.runner import run_in_worker
    from capacity.inventory.usage import store as usage_store

    usage = days.load(next(iter(stored_days(snapshot).values())))
    originals = [snapshots.store(cluster, variant(snapshot, seed), source="sync") for seed in range(VARIANTS)]
    while job := Job.objects.filter(state=State.QUEUED).first():
        run_in_worker(job.pk)
    prepared, turns = list(originals[-1].results.values("name", "revision", "value")), count()
    for ago in reversed(range(365)):
        now = END - ago * DAY
        for at in sync_times(ago):
            copied = copy(originals[next(turns) % VARIANTS], at)
            for result in prepared:
                copied.results.create(**result)
            if at.minute == 0:
                retention.thin(cluster, at)
        cluster.usage_days.create(day=now.date(), document=days.dump(replace(usage, number=day_number(now))))
        usage_store.thin(cluster)
    retention.thin(cluster, END)


def copy(original: "StoredSnapshot", at: datetime) -> "StoredSnapshot":
    from django.db import transaction

    from capacity.inventory.history import rollups

    fields = {name: getattr(original, name) for name in ("source", "nodes", "pods", "size", "document")}
    with transaction.atomic():
        copied = original.cluster.snapshots.create(taken_at=at, **fields)
        rollups.save(copied, original.rollup)
    return copied


def storage(cluster: "Cluster") -> list[tuple[str, int, float]]:
    from django.db.models import Count, Sum
    from django.db.models.functions import Length

    from capacity.inventory.models import PreparedResult, StoredRollup

    tables = {
        "Snapshots": (cluster.snapshots, Length("document")),
        "Rollups and outlines": (StoredRollup.objects, Length("figures") + Length("outline")),
        "Daily peaks": (cluster.daily_peaks, Length("figures")),
        "Usage": (cluster.usage_days, Length("document")),
        "Prepared results": (PreparedResult.objects, Length("value")),
    }
    sums = {name: rows.aggregate(rows=Count("pk"), room=Sum(size, default=0)) for name, (rows, size) in tables.items()}
    return [(name, each["rows"], each["room"] / 1e6) for name, each in sums.items()]


def timings(cluster: "Cluster", snapshot: Snapshot) -> Iterator[list[object]]:
    from benchmarks.everything.pages import signed_in
    from capacity.accounts.models import Team
    from capacity.inventory import snapshots
    from capacity.inventory.contexts import context_for

    def afresh(ask: Callable[[], object]) -> Timed[object]:
        """With nothing remembered but the newest snapshot, which every page needs."""
        snapshots.inputs_changed(cluster)
        context_for(cluster).snapshot.require_pods()
        return timed(ask, repeat=1)

    client, namespaces = signed_in(), list(snapshot.namespace_labels)
    Team.objects.create(name="twenty", namespaces=namespaces[:20])
    baseline = timed(lambda: snapshots.load(snapshots.find(cluster))).cpu_seconds
    charts = ["", "from=14d", "from=2d", f"pool={snapshot.nodes[0].pool}", f"namespace={namespaces[0]}"]
    charts += ["team=twenty", "team=twenty&from=14d"]
    questions = [*(f"history/?{each}" for each in charts), "diff/", "diff/?from=300d&to=101d"]
    for url in (f"{root}/clusters/{cluster}/{each}" for each in questions for root in ("", "/api/v1")):
        ask = partial(client.get, url)
        if ask().status_code != 200:
            raise SystemExit(f"{url} failed.")
        first, again = sorted((afresh(ask) for _ in range(3)), key=lambda run: run.cpu_seconds)[1], timed(ask)
        yield [
            url,
            first.seconds * 1000,
            first.cpu_seconds * 1000,
            first.cpu_seconds / baseline,
            again.cpu_seconds * 1000,
        ]


def main() -> None:
    (nodes,) = sizes([1000])
    with scratch_installation() as folder:
        headroom("token", "first")
        set_up()
        from capacity.inventory.models import Cluster

        cluster, snapshot = Cluster.objects.create(name="year"), clusters.snapshot(nodes)
        fill(cluster, snapshot)
        on_disk = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
        rows = [*storage(cluster), ("The data folder", "", on_disk / 1e6)]
        print_table(f"A year at {nodes:,} nodes (target: under 2,000 MB at 1,000)", ["What", "Rows", "MB"], rows)
        print_table(
            "Charts and diffs (targets: 200 and 300 ms; the median of three)",
            ["Address", "First ms", "First CPU ms", "× reading a snapshot", "Again, CPU ms"],
            timings(cluster, snapshot),
        )


if __name__ == "__main__":
    main()
