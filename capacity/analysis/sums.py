"""Sums over any grouping of a snapshot's pods or nodes: on arrays first, then as amounts in cores and bytes."""

from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from capacity.analysis import room
from capacity.analysis.stranded import stranded
from capacity.kube.ledger import PODS_COLUMN, WAITING, Ints, Mask, sum_by
from capacity.kube.node import Usage
from capacity.kube.quantity import CPU, MEMORY, PODS
from capacity.kube.snapshot import Snapshot
from capacity.kube.units import PublicAmount, public_value

Ratios: TypeAlias = dict[str, float | None]
"""Resource names to a share of allocatable, which is None where nothing is allocatable."""
Fields: TypeAlias = dict[str, list[Any]]
"""Field names of a row, each with its value for every group."""


class Sums:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.ledger = snapshot.ledger

    def of_pods(self, groups: Ints, count: int) -> Fields:
        """The fields of `PodTotals`. `groups` has each pod's group, or a negative number to leave it out."""
        shapes = self.ledger.pod_shape
        asked = self.ledger.shape_requests[shapes]
        requests = sum_by(groups, asked, count)
        on_real_node = np.isin(self.ledger.pod_node, np.flatnonzero(room.real_nodes(self.snapshot)))
        return {
            "pods": requests[:, PODS_COLUMN].tolist(),
            "pending": np.bincount(groups[self._waiting & (groups >= 0)], minlength=count).tolist(),
            "requests": self.amounts(requests),
            "pending_requests": self.amounts(sum_by(groups[self._waiting], asked[self._waiting], count)),
            "held": self.amounts(sum_by(np.where(on_real_node, groups, -1), asked, count)),
            "limits": self.amounts(sum_by(groups, self.ledger.shape_limits[shapes], count)),
            "usage": _usages(sum_by(groups, self.ledger.pod_usage, count)),
            "unlimited": _unlimited(sum_by(groups, self.ledger.shape_unlimited[shapes], count)),
        }

    def of_nodes(self, groups: Ints, count: int) -> Fields:
        """The fields of `NodeTotals`. `groups` has each node's group, or a negative number to leave it out."""
        ledger = self.ledger
        allocatable, requests, limits = (
            sum_by(groups, rows, count) for rows in (ledger.allocatable, ledger.node_requests, ledger.node_limits)
        )
        # A virtual node is neither full nor empty.
        capacity = sum_by(groups, ledger.allocatable * room.real_nodes(self.snapshot)[:, None], count)
        return {
            "pods": requests[:, PODS_COLUMN].tolist(),
            "allocatable": self.amounts(allocatable, slots=True),
            "requests": self.amounts(requests),
            "limits": self.amounts(limits),
            "usage": _usages(sum_by(groups, ledger.node_usage, count)),
            "unlimited": _unlimited(sum_by(groups, ledger.node_unlimited, count)),
            "fill": self._ratios(requests, capacity),
            "overcommit": self._ratios(limits, capacity),
            "free": self.amounts(sum_by(groups, room.free(self.snapshot), count), slots=True),
            "stranded": self.amounts(sum_by(groups, stranded(self.snapshot), count)),
        }

    def amounts(self, rows: Ints, *, slots: bool = False) -> list[PublicAmount]:
        """CPU and memory always, the rest where not zero. Pod slots are room, but nothing that a pod requests."""
        amounts: list[PublicAmount] = [{} for _ in range(len(rows))]
        for resource, values in zip(self.ledger.resources, rows.T.tolist(), strict=True):
            if slots or resource != PODS:
                always, unit = resource in (CPU, MEMORY), public_value(resource, 1)
                for amount, value in zip(amounts, values, strict=True):
                    if always or value:
                        amount[resource] = value if unit == 1 else public_value(resource, value)
        return amounts

    def _ratios(self, parts: Ints, wholes: Ints) -> list[Ratios]:
        ratios: list[Ratios] = [{} for _ in range(len(parts))]
        for resource, column, bases in zip(self.ledger.resources, parts.T.tolist(), wholes.T.tolist(), strict=True):
            always = resource in (CPU, MEMORY)
            for ratio, part, whole in zip(ratios, column, bases, strict=True):
                if always or part:
                    ratio[resource] = part / whole if whole else None
        return ratios

    @cached_property
    def _waiting(self) -> Mask:
        return np.equal(self.ledger.pod_node, WAITING)


def _usages(rows: Ints) -> list[PublicAmount | None]:
    return [public_usage(Usage(cpu, memory)) if known else None for cpu, memory, known in rows.tolist()]


def public_usage(usage: Usage) -> PublicAmount:
    return {CPU: public_value(CPU, usage.cpu), MEMORY: usage.memory}


def _unlimited(rows: Ints) -> list[dict[str, int]]:
    return [{CPU: cpu, MEMORY: memory} for cpu, memory in rows.tolist()]


def each_group(fields: Fields) -> list[dict[str, Any]]:
    """The keyword arguments of each group's row."""
    return [dict(zip(fields, values, strict=True)) for values in zip(*fields.values(), strict=True)]
