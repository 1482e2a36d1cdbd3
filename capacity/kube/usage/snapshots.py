"""What a snapshot gives to the usage history, and what it takes from it."""

import numpy as np
from msgspec.structs import replace

from capacity.kube.ledger import sum_by
from capacity.kube.message import Ref
from capacity.kube.node import Usage
from capacity.kube.pod import Shape
from capacity.kube.quantity import MEMORY
from capacity.kube.snapshot import Snapshot
from capacity.kube.usage.history import History, Measure
from capacity.kube.usage.samples import DAY, HOUR, Floats, Kill, Series, day_number

RECENT_HOURS = 24


def workloads_in(snapshot: Snapshot) -> set[Ref]:
    shapes = {pod.shape for pod in snapshot.pods + snapshot.finished_pods}
    return {shape.workload for shape in shapes} | {controller.workload for controller in snapshot.controllers}


def kills_in(snapshot: Snapshot) -> list[Kill]:
    taken_at = int(snapshot.taken_at.timestamp())
    return [
        Kill(at or pod.started or taken_at, Series.of(pod.shape.workload, name), _memory_limit(pod.shape, name))
        for pod in snapshot.pods + snapshot.finished_pods
        for name, at in pod.oom_kills
    ]


def _memory_limit(shape: Shape, container: str) -> int:
    return next((each.limits.get(MEMORY, 0) for each in shape.spec.all_containers if each.name == container), 0)


def has_usage(snapshot: Snapshot) -> bool:
    return any(pod.usage for pod in snapshot.pods)


def recent_days(snapshot: Snapshot) -> range:
    today = day_number(snapshot.taken_at)
    return range(today - 1, today + 1)


def with_recent_usage(snapshot: Snapshot, recent: History) -> Snapshot:
    """Each running pod gets what a replica used in the last hour with data, if that is within a day."""
    hour = (int(snapshot.taken_at.timestamp()) - recent.span.start * DAY) // HOUR
    levels = np.stack([_latest(each, hour, len(recent.series)) for each in (recent.cpu, recent.memory)], axis=1)
    pod_shapes = [pod.shape for pod in snapshot.pods]
    shapes = list(dict.fromkeys(pod_shapes))
    found = [
        (number, row)
        for number, shape in enumerate(shapes)
        for each in shape.spec.running_containers
        if (row := recent.row(shape.workload, each.name)) is not None
    ]
    owners, rows = np.array(found, np.int64).reshape(-1, 2).T
    known = np.isfinite(levels[rows].sum(axis=1))
    if not known.any():
        return snapshot
    amounts = np.column_stack([levels[rows[known]].round(), np.ones(known.sum())]).astype(np.int64)
    sums = zip(shapes, *sum_by(owners[known], amounts, len(shapes)).T.tolist(), strict=True)
    usages = {shape: Usage(cpu, memory) for shape, cpu, memory, parts in sums if parts}
    pods = [
        replace(pod, usage=usage) if pod.node and pod.phase != "Pending" else pod
        for pod, usage in zip(snapshot.pods, map(usages.get, pod_shapes), strict=True)
    ]
    return replace(snapshot, pods=tuple(pods))


def _latest(measure: Measure, hour: int, count: int) -> Floats:
    rows = np.arange(count)
    newest_first = measure.hourly_means(rows)[:, : hour + 1][:, ::-1][:, : RECENT_HOURS + 1]
    latest: Floats = newest_first[rows, np.isfinite(newest_first).argmax(axis=1)]
    return latest
