"""The `repack` step."""

from typing import Annotated

from msgspec import Meta

from capacity.kube.errors import HeadroomError
from capacity.kube.message import Message
from capacity.kube.pod import PodKey, key_of
from capacity.kube.units import counted
from planner.packing.goal import Goal
from planner.steps.add_nodes import join_nodes
from planner.steps.limits import MAX_NEW_NODES
from planner.steps.new_nodes import Pattern, machine_of_type
from planner.steps.pool_move import PoolMove
from planner.steps.record import tally_text
from planner.steps.result import StepResult
from planner.steps.step import Name, Step
from planner.steps.what_if import WhatIf

MAX_FILL = Goal().max_fill
MaxFill = Annotated[
    float, Meta(ge=0.1, le=1, title="Highest fill", description="The share of CPU and memory that may be requested.")
]
_PODS_A_REPORT = 500


class RepackResult(StepResult, tag="repack"):
    count: int
    replaced: int
    kept: list[str]
    """The pool's nodes that something holds."""


class Repack(Step, frozen=True):
    """Move a pool onto as few nodes of one type as its pods can be packed on. Each pod stays in its zone."""

    key = "repack"
    title = "Change a pool's node type"

    pool: Annotated[Name, Meta(title="Pool", description="The pool whose nodes are replaced.")]
    type: Annotated[Name, Meta(title="Instance type", description="One in the cluster, or in the price list.")]
    max_fill: MaxFill = MAX_FILL

    def apply(self, what_if: WhatIf) -> RepackResult:
        move = PoolMove(what_if, self.pool)
        patterns, places = self._packed(what_if, move)
        old = [node.name for node in move.replaced]
        names = join_nodes(what_if, patterns)
        what_if.cluster.cordon(old)
        what_if.record.cordoned_nodes += old
        moved = _move_all(what_if, {key: names[place] for key, place in places.items()})
        tally = what_if.remove_nodes(old)
        tally["placed"] += moved
        summary = (
            f"Replaced {counted(len(old), 'node')} of {self.pool} with {len(names):,} × {self.type}: "
            f"{tally_text(tally)}."
        )
        warnings = [
            Message(f"It leaves {counted(len(move.kept), 'node')} in place, such as {name}. ", reason)
            for name, reason in list(move.kept.items())[:1]
        ]
        return RepackResult(
            summary=Message(summary), warnings=warnings, count=len(names), replaced=len(old), kept=list(move.kept)
        )

    def _packed(self, what_if: WhatIf, move: PoolMove) -> tuple[list[Pattern], dict[PodKey, int]]:
        """A pattern for each new node, and each pod's place among them."""
        move.require_replaced()
        sites = move.sites(machine_of_type(what_if, self.type, move.typical))
        if objection := move.objection(sites):
            raise HeadroomError(f"{self.pool} cannot run on {self.type}. {objection.text(what_if.may_see)}")
        patterns: list[Pattern] = []
        places: dict[PodKey, int] = {}
        for site in sites:
            what_if.report(0)
            packed = site.cargo.pack(move.limit(site, self.max_fill))
            for batch, nodes in zip(site.cargo.batches, packed.places, strict=True):
                for parcel, node in zip(batch.parcels, nodes, strict=True):
                    places |= {key_of(pod): len(patterns) + node for pod in parcel}
            patterns += [site.pattern] * packed.nodes
        if (total := len(what_if.record.added_nodes) + len(patterns)) > MAX_NEW_NODES:
            raise HeadroomError(f"The scenario adds {total:,} nodes, past the limit of {MAX_NEW_NODES:,}.")
        return patterns, places


def _move_all(what_if: WhatIf, places: dict[PodKey, str]) -> int:
    """The scheduler's rules check each move. One that has to wait for another is tried again."""
    left, moved = sorted(places), 0
    while left:
        stuck = []
        for number, key in enumerate(left):
            if number % _PODS_A_REPORT == 0:
                what_if.report(moved / len(places))
            if (pod := what_if.cluster.pod(*key)) and what_if.move(pod, places[key]):
                moved += 1
            else:
                stuck.append(key)
        left = stuck if len(stuck) < len(left) else []
    return moved
