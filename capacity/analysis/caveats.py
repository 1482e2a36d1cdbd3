"""What a reader must know before trusting a snapshot's totals. No sentence here names anything in a namespace."""

from collections.abc import Iterable, Iterator

import numpy as np

from capacity.analysis.room import real_nodes
from capacity.kube.ledger import CPU_COLUMN, MEMORY_COLUMN, MISSING_NODE, Mask
from capacity.kube.snapshot import Snapshot
from capacity.kube.units import counted

NAMES_SHOWN = 5


def caveats(snapshot: Snapshot) -> list[str]:
    return [*_missing_nodes(snapshot), *_odd_nodes(snapshot), *_unknown_kinds(snapshot), *_partial_usage(snapshot)]


def _missing_nodes(snapshot: Snapshot) -> Iterator[str]:
    if strays := [snapshot.pods[index] for index in np.flatnonzero(snapshot.ledger.pod_node == MISSING_NODE)]:
        names = _some(pod.node or "" for pod in strays)
        yield f"Cluster totals leave out {counted(len(strays), 'pod')} on nodes that the snapshot lacks: {names}."


def _odd_nodes(snapshot: Snapshot) -> Iterator[str]:
    ledger, real = snapshot.ledger, real_nodes(snapshot)
    sized = ledger.allocatable[:, [CPU_COLUMN, MEMORY_COLUMN]].all(axis=1)
    overfull = (ledger.node_requests > ledger.allocatable).any(axis=1)
    kinds: dict[str, Mask] = {
        "Capacity totals leave out virtual nodes": ~real,
        "No allocatable CPU or memory is reported by": real & ~sized,
        "Pods request more than is allocatable on": real & sized & overfull,
    }
    for sentence, nodes in kinds.items():
        if nodes.any():
            yield f"{sentence}: {_some(snapshot.nodes[index].name for index in np.flatnonzero(nodes))}."


def _unknown_kinds(snapshot: Snapshot) -> Iterator[str]:
    if snapshot.unknown:
        yield f"These kinds could not be read, so what depends on them is unknown: {', '.join(snapshot.unknown)}."


def _partial_usage(snapshot: Snapshot) -> Iterator[str]:
    known = snapshot.ledger.node_usage[real_nodes(snapshot), -1] > 0
    if known.any() and not known.all():
        yield f"Usage is known for {known.sum():,} of {counted(len(known), 'node')}, so its total is too low."


def _some(names: Iterable[str]) -> str:
    distinct = sorted(set(names))
    more = len(distinct) - NAMES_SHOWN
    return ", ".join(distinct[:NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
