"""Packs parcels onto as few equal, empty nodes as one pass can.

It starts with the nodes that the sums call for. The largest parcels go first, each to the node whose free room is most
like it, and a node is added whenever one fits nowhere.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from capacity.kube.ledger import CEILING, Ints, matrix, sum_rows
from capacity.kube.quantity import CPU, MEMORY, PODS, Amount
from planner.packing.parcels import VOLUME_SLOTS, Batch


class Packed(NamedTuple):
    nodes: int
    places: list[list[int]]
    """For each batch, the node of each parcel."""
    stranded: Amount
    """What would still be free if the nodes were filled up with more of the average parcel."""


class Cargo:
    """What is to be packed in one zone. `room` is what a node offers, and `limit` how much of that may be filled."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        self.batches = batches
        self.resources = list(dict.fromkeys([CPU, MEMORY, PODS, *(name for each in batches for name in each.size)]))
        self._sizes = matrix([each.size for each in batches], self.resources)
        self._counts = np.array([len(each.parcels) for each in batches], np.int64)
        self._fewest_apart = max(map(_nodes_to_keep_apart, batches))
        self.total: Amount = dict(zip(self.resources, (self._counts @ self._sizes).tolist(), strict=True))

    def too_large(self, room: Amount) -> tuple[Batch, str] | None:
        """A batch that no such node can hold, and the resource that it lacks."""
        over = np.argwhere(self._sizes > self._row(room))
        return (self.batches[over[0, 0]], self.resources[over[0, 1]]) if len(over) else None

    def fewest(self, limit: Amount) -> int:
        """No packing needs fewer nodes."""
        row = np.maximum(self._row(limit), 1)
        return max(int((-(-(self._counts @ np.minimum(self._sizes, row)) // row)).max()), self._fewest_apart)

    def pack(self, limit: Amount) -> Packed:
        row = np.maximum(self._row(limit), 1)
        # A parcel past the limit gets a node's whole share of that resource.
        sizes = np.minimum(self._sizes, row)
        shares = sizes / row
        fleet = _Fleet(row, self.fewest(limit), int(self._counts.sum()))
        places: list[list[int]] = [[] for _ in self.batches]
        for index in np.argsort(-shares.max(axis=1), kind="stable").tolist():
            places[index] = fleet.place(self.batches[index], sizes[index, :, None], shares[index] / row)
        return Packed(fleet.nodes, places, self._stranded(sum_rows(fleet.free[:, : fleet.nodes].T), sizes))

    def _stranded(self, free: Ints, sizes: Ints) -> Amount:
        packed = self._counts @ sizes
        growth = (free[packed > 0] / packed[packed > 0]).min()
        left = dict(zip(self.resources, np.maximum(free - growth * packed, 0).tolist(), strict=True))
        return {name: round(left[name]) for name in (CPU, MEMORY)}

    def _row(self, amount: Amount) -> Ints:
        unlimited = {name: CEILING for name in self.resources if name.startswith(VOLUME_SLOTS)}
        row: Ints = matrix([unlimited | amount], self.resources)[0]
        return row


def _nodes_to_keep_apart(batch: Batch) -> int:
    own = [most + 1 for mark, most in batch.habits.limits if mark in batch.habits.marks]
    return -(-len(batch.parcels) // min(own)) if own else 1


class _Fleet:
    def __init__(self, room: Ints, nodes: int, most: int) -> None:
        self.nodes = nodes
        self.free: Ints = np.repeat(room[:, None], nodes + most, axis=1)
        self._marks: dict[Hashable, Ints] = defaultdict(lambda: np.zeros(nodes + most, np.int64))

    def place(self, batch: Batch, size: Ints, weights: np.typing.NDArray[np.float64]) -> list[int]:
        """In rounds, in each of which a node takes one parcel."""
        places: list[int] = []
        while wanted := len(batch.parcels) - len(places):
            free = self.free[:, : self.nodes]
            fits = (free >= size).all(axis=0)
            for mark, most in batch.habits.limits:
                fits &= self._marks[mark][: self.nodes] <= most
            chosen = np.flatnonzero(fits)
            if len(chosen) > wanted:
                chosen = chosen[(weights @ free)[chosen].argpartition(-wanted)[-wanted:]]
            elif not len(chosen):
                chosen, self.nodes = np.array([self.nodes]), self.nodes + 1
            self.free[:, chosen] -= size
            for mark in batch.habits.marks:
                self._marks[mark][chosen] += 1
            places += chosen.tolist()
        return places
