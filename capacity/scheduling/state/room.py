"""What is left of each resource on each node."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from capacity.kube import accounting
from capacity.kube.accounting import Footprint
from capacity.kube.ledger import CEILING, Ints, Ledger, Mask
from capacity.kube.objects.pods import Container, Resources
from capacity.kube.pod import Shape
from capacity.kube.quantity import CPU, MEMORY, PODS, Amount, ResourceList

T = TypeVar("T", np.bool_, np.float64)

SCORED_CPU, SCORED_MEMORY = "scored cpu", "scored memory"
"""Two more columns, for scoring alone, in which a container with no request counts as a small one."""
_ASSUMED: ResourceList = {CPU: "100m", MEMORY: "200Mi"}
_FEW_CHANGES = 4


class Column:
    """`exact` goes below 0 on an over-full node and cannot overflow. `free` and `floats` follow it, down to 0."""

    __slots__ = ("cells", "exact", "float_cells", "floats", "free", "resource")

    def __init__(self, resource: str, exact: list[int]) -> None:
        self.resource = resource
        self.exact = exact
        self.free: Ints = np.array([max(value, 0) for value in exact], np.int64)
        self.floats = self.free.astype(np.float64)
        self.cells, self.float_cells = self.free.data, self.floats.data
        """One value is read or written quicker through these."""


class Demand(msgspec.Struct, frozen=True, eq=False, gc=False):
    """What one pod takes. Shapes that ask for the same share one."""

    needs: tuple[tuple[Column, int], ...]
    """What must be free: a pod slot, and each resource that is requested above 0."""
    takes: tuple[tuple[Column, int], ...]
    """Those and the scored columns."""
    cpu: int
    memory: int
    scored_cpu: int
    scored_memory: int


class Room:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._columns: dict[str, Column] = {}
        self._by_footprint: dict[Footprint, Demand] = {}
        self._by_amount: dict[tuple[tuple[str, int], ...], Demand] = {}
        self._watchers: list[set[int]] = []
        self.fits = self.remembering(_fits_all, _fits_one)
        names = (*ledger.resources, SCORED_CPU, SCORED_MEMORY)
        allocatable = np.hstack([ledger.allocatable, ledger.allocatable[:, :2]])
        used = ledger.by_node(ledger.by_shape(_amount, names))
        for name, offered, taken in zip(names, allocatable.T, used.T, strict=True):
            exact = (offered - taken).tolist()
            for node in np.flatnonzero(taken >= CEILING):
                amounts = (_amount(ledger.shapes[shape]) for shape in ledger.pod_shape[ledger.pod_node == node])
                exact[node] = int(offered[node]) - sum(_capped(amount.get(name, 0)) for amount in amounts)
            self._columns[name] = Column(name, exact)

    def column(self, resource: str) -> Column:
        if resource not in self._columns:
            self._columns[resource] = Column(resource, [0] * len(self._ledger.nodes))
        return self._columns[resource]

    def demand(self, shape: Shape) -> Demand:
        demand = self._by_footprint.get(shape.footprint)
        if demand is None:
            amount = _amount(shape)
            key = tuple(amount.items())
            if key not in self._by_amount:
                self._by_amount[key] = self._make_demand(amount)
            demand = self._by_footprint[shape.footprint] = self._by_amount[key]
        return demand

    def _make_demand(self, amount: Amount) -> Demand:
        takes = tuple([(self.column(name), _capped(value)) for name, value in amount.items()])
        cpu, memory = _capped(amount.get(CPU, 0)), _capped(amount.get(MEMORY, 0))
        return Demand(takes[:-2], takes, cpu, memory, takes[-2][1], takes[-1][1])

    def take(self, takes: Iterable[tuple[Column, int]], node: int, copies: int) -> None:
        """Negative `copies` give the room back."""
        for column, amount in takes:
            left = column.exact[node] = column.exact[node] - amount * copies
            column.cells[node] = column.float_cells[node] = left if left > 0 else 0
        for changed in self._watchers:
            changed.add(node)

    def remembering(
        self, of_all: Callable[[Demand], NDArray[T]], of_one: Callable[[Demand, int], float]
    ) -> Callable[[Demand], NDArray[T]]:
        """Stands in for `of_all`. From one replica to the next only one node changes, and `of_one` redoes just that."""
        changed: set[int] = set()
        self._watchers.append(changed)
        last: Demand | None = None
        values: NDArray[T]

        def of(demand: Demand) -> NDArray[T]:
            nonlocal last, values
            if demand is not last or len(changed) > _FEW_CHANGES:
                last, values = demand, of_all(demand)
            else:
                for node in changed:
                    values[node] = of_one(demand, node)
            changed.clear()
            return values

        return of


def _fits_all(demand: Demand) -> Mask:
    (column, amount), *others = demand.needs
    fits: Mask = column.free >= amount
    for column, amount in others:
        fits &= column.free >= amount
    return fits


def _fits_one(demand: Demand, node: int) -> bool:
    for column, amount in demand.needs:
        if column.exact[node] < amount:
            return False
    return True


def _capped(value: int) -> int:
    """Allocatable stops at the ceiling, so a request above it fits nowhere."""
    return value if value <= CEILING else CEILING + 1


def _amount(shape: Shape) -> Amount:
    """The requests and a pod slot, then the two scored columns."""
    scored = _scored_requests(shape)
    return shape.requests | {PODS: 1, SCORED_CPU: scored.get(CPU, 0), SCORED_MEMORY: scored.get(MEMORY, 0)}


def _scored_requests(shape: Shape) -> Amount:
    spec = shape.spec
    for container in spec.containers + spec.init_containers:
        if CPU not in container.resources.requests or MEMORY not in container.resources.requests:
            assumed = replace(
                spec,
                containers=tuple(map(_with_assumed, spec.containers)),
                init_containers=tuple(map(_with_assumed, spec.init_containers)),
            )
            return accounting.effective(assumed, "requests", shape.resize)
    return shape.requests


def _with_assumed(container: Container) -> Container:
    return replace(container, resources=Resources(_ASSUMED | container.resources.requests))
