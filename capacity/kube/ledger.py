"""A snapshot's amounts as NumPy columns: a row for each node, shape or pod, and a column for each resource."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from capacity.kube.node import Node, Usage
from capacity.kube.pod import Pod, Shape
from capacity.kube.quantity import CPU, MEMORY, PODS, Amount

Ints: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

CPU_COLUMN, MEMORY_COLUMN, PODS_COLUMN = 0, 1, 2
WAITING, MISSING_NODE = -1, -2
"""In `pod_node`: the pod has no node, or one that the snapshot lacks."""
CEILING = 2**61
"""Two exbibytes. Values and sums stop here, so that nothing that a pod or virtual node claims can overflow."""


class Ledger:
    def __init__(self, nodes: Sequence[Node], pods: Sequence[Pod]) -> None:
        self.nodes, self._pods = nodes, pods
        self.node_index = {node.name: index for index, node in enumerate(nodes)}
        pod_shapes = [pod.shape for pod in pods]
        self.shape_index = {shape: index for index, shape in enumerate(dict.fromkeys(pod_shapes))}
        self.shapes = tuple(self.shape_index)
        self.pod_shape: Ints = np.fromiter(map(self.shape_index.__getitem__, pod_shapes), np.int64, len(pods))
        places: dict[str | None, int] = {None: WAITING}
        places.update(self.node_index.items())
        self.pod_node: Ints = np.array([places.get(pod.node, MISSING_NODE) for pod in pods], np.int64)

    @cached_property
    def _sizes(self) -> tuple[list[Shape], Ints]:
        """A shape of each footprint, and which of these each shape is like."""
        footprints = [shape.footprint for shape in self.shapes]
        examples = dict(zip(footprints, self.shapes, strict=True))
        places = {footprint: place for place, footprint in enumerate(examples)}
        return list(examples.values()), np.fromiter(map(places.__getitem__, footprints), np.int64, len(footprints))

    def by_shape(self, amount: Callable[[Shape], Amount], resources: Sequence[str]) -> Ints:
        """A row for each shape, of an amount that depends only on its footprint."""
        examples, places = self._sizes
        return matrix(list(map(amount, examples)), resources)[places]

    @cached_property
    def resources(self) -> tuple[str, ...]:
        """The columns: CPU, memory and pods, then by name whatever else a node offers or a pod asks for."""
        names = {name for node in self.nodes for name, value in node.allocatable.items() if value}
        names.update(name for shape in self._sizes[0] for name in (*shape.requests, *shape.limits))
        return (CPU, MEMORY, PODS, *sorted(names - {CPU, MEMORY, PODS}))

    @cached_property
    def allocatable(self) -> Ints:
        return matrix([node.allocatable for node in self.nodes], self.resources)

    @cached_property
    def shape_requests(self) -> Ints:
        """Every pod takes one of `pods`, so that column counts pods in any sum."""
        requests = self.by_shape(lambda shape: shape.requests, self.resources)
        requests[:, PODS_COLUMN] = 1
        return requests

    @cached_property
    def shape_limits(self) -> Ints:
        return self.by_shape(lambda shape: shape.limits, self.resources)

    @cached_property
    def shape_unlimited(self) -> Ints:
        """Two columns, for CPU and memory: 1 where it has no ceiling."""
        return self.by_shape(lambda shape: dict.fromkeys(shape.unlimited, 1), (CPU, MEMORY))

    @cached_property
    def shape_stays(self) -> Mask:
        """Whether its pods go with their node."""
        return np.array([shape.stays_with_node for shape in self.shapes], np.bool_)

    @cached_property
    def pod_usage(self) -> Ints:
        return usage_rows([pod.usage for pod in self._pods])

    @cached_property
    def node_usage(self) -> Ints:
        """What each node reports or else what its pods do, and whether either is known."""
        reported = usage_rows([node.usage for node in self.nodes])
        if reported[:, -1].all():
            return reported
        return np.where(reported[:, -1:] > 0, reported, sum_by(self.pod_node, self.pod_usage, len(reported)))

    @cached_property
    def node_unlimited(self) -> Ints:
        return self.by_node(self.shape_unlimited)

    @cached_property
    def node_requests(self) -> Ints:
        return self.by_node(self.shape_requests)

    @cached_property
    def node_limits(self) -> Ints:
        return self.by_node(self.shape_limits)

    def by_node(self, per_shape: Ints) -> Ints:
        """Sums rows that are given for each shape over each node's pods."""
        return sum_by(self.pod_node, per_shape[self.pod_shape], len(self.nodes))

    def amount(self, row: Ints) -> Amount:
        return dict(zip(self.resources, row.tolist(), strict=True))


def matrix(amounts: Sequence[Amount], resources: Sequence[str]) -> Ints:
    rows = np.empty((len(amounts), len(resources)), np.int64)
    for column, name in enumerate(resources):
        values = [amount.get(name, 0) for amount in amounts]
        rows[:, column] = values if max(values, default=0) <= CEILING else [min(each, CEILING) for each in values]
    return rows


def usage_rows(usages: Sequence[Usage | None]) -> Ints:
    """CPU, memory, and 1 where they are known."""
    rows, known = np.zeros((len(usages), 3), np.int64), np.fromiter(map(bool, usages), np.bool_, len(usages))
    rows[known, :2] = np.fromiter(chain.from_iterable(filter(None, usages)), np.int64).reshape(-1, 2)
    rows[:, 2] = known
    return rows


def sum_by(groups: Ints, rows: Ints, count: int) -> Ints:
    """The sum of the rows in each of `count` groups. Rows of a negative group are left out."""
    # Those go to one more group, which is dropped: that is quicker than copying the others.
    groups = np.where(groups < 0, count, groups)
    sums = np.zeros((rows.shape[1], count + 1), np.int64)
    for column, total in zip(rows.T, sums, strict=True):
        np.add.at(total, groups, column)
        if int(column.max(initial=0)) * len(column) > CEILING:
            total[np.bincount(groups, column.astype(np.float64), count + 1) >= CEILING] = CEILING
    return np.ascontiguousarray(sums.T[:count])


def sum_rows(rows: Ints) -> Ints:
    total: Ints = sum_by(np.zeros(len(rows), np.int64), rows, 1)[0]
    return total
