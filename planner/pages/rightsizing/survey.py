"""The advice that a viewer has before them, and what it comes to."""

from functools import cached_property
from typing import NamedTuple

from capacity.kube.units import format_value
from planner.pages.rightsizing.plot import Point, farthest_off
from planner.rightsizing.bounds import RESOURCES
from planner.rightsizing.ranking import by_risk, by_waste, freed, requested
from planner.rightsizing.rows import Advice, Recommendation


class Shift(NamedTuple):
    amount: str
    is_rise: bool
    share: float | None


class Survey:
    """Kept between requests, as ticking, searching and paging change none of it."""

    def __init__(self, seen: list[Advice], namespace: str) -> None:
        self.namespaces = sorted({each.namespace for each in seen} | {namespace} - {""})
        self.has_usage = any(each.is_measured for each in seen)
        self.advice = [each for each in seen if namespace in ("", each.namespace)]
        self.changing = [each for each in self.advice if each.edits]

    @cached_property
    def by_waste(self) -> list[Advice]:
        return by_waste(self.advice)

    @cached_property
    def by_risk(self) -> list[Advice]:
        return by_risk(self.advice)

    @cached_property
    def unmeasured(self) -> int:
        return sum(not each.is_measured for each in self.advice)

    @cached_property
    def at_risk(self) -> int:
        return sum(each.risk is not None for each in self.advice)

    @cached_property
    def measured_containers(self) -> int:
        return sum(bool(row.days) for row in self._containers)

    @cached_property
    def points(self) -> dict[str, list[Point]]:
        return {name: farthest_off(self._containers, name) for name in RESOURCES}

    @cached_property
    def shifts(self) -> list[Shift]:
        """Of CPU and of memory, were everything resized."""
        whole = requested(self.advice)
        return [
            Shift(format_value(name, abs(less)), less < 0, abs(less) / whole[name] if whole[name] else None)
            for name, less in freed(self.advice).items()
        ]

    @property
    def _containers(self) -> list[Recommendation]:
        return [row for advice in self.advice for row in advice.containers]
