"""The `grow` step."""

from collections import Counter
from collections.abc import Collection, Sequence
from heapq import heapify, heapreplace
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from capacity.kube.message import Message
from capacity.kube.node import POOL_LABELS, TYPE_LABELS, Node
from capacity.kube.pod import Pod
from capacity.kube.quantity import PODS
from capacity.kube.units import counted
from planner.steps.groups import Group, groups_in
from planner.steps.limits import MAX_FACTOR, MAX_NEW_PODS
from planner.steps.node_choice import require_known
from planner.steps.record import Tally, tally_text
from planner.steps.replicas import missing, model_of
from planner.steps.result import StepResult
from planner.steps.step import Name, Step
from planner.steps.what_if import WhatIf

_GOLDEN = 0.6180339887


class GrowResult(StepResult, tag="grow"):
    pods: int


class Grow(Step, frozen=True):
    """Add replicas to a pool's workloads, in proportion, until its requests have grown by a factor."""

    key = "grow"
    title = "Grow a pool's load"

    pool: Annotated[Name, Meta(title="Pool", description="The new pods are for this pool.")]
    factor: Annotated[float, Meta(ge=1, le=MAX_FACTOR, title="Factor", description="Such as 1.25 for a quarter more.")]

    def apply(self, what_if: WhatIf) -> GrowResult:
        require_known("pool", [self.pool], {node.pool for node in what_if.cluster.nodes.values()})
        growth = Growth(what_if, self.pool)
        turns = growth.turns(self.factor)
        tally = growth.apply(what_if, turns)
        added = f"Added {counted(len(turns), 'pod')} to {self.pool}: {tally_text(tally)}."
        return GrowResult(summary=Message(added if turns else f"Nothing in {self.pool} grows."), pods=len(turns))


class Growth:
    """The order in which a pool's workloads get further replicas. More growth only ever adds to less."""

    def __init__(self, what_if: WhatIf, pool: str) -> None:
        self.nodes = [node for node in what_if.cluster.nodes.values() if node.pool == pool and not node.is_virtual]
        names = {node.name for node in self.nodes}
        pods = what_if.cluster.pods_on(names)
        self.allocatable: Counter[str] = sum((Counter(node.allocatable) for node in self.nodes), Counter())
        self.requests = requests_of(pods)
        self.fullest = max(
            self.allocatable, key=lambda name: self.requests[name] / self.allocatable[name], default=PODS
        )
        self._selector = _selector(pool, self.nodes)
        self._members = [
            (group, here)
            for group in groups_in(what_if, *filter(what_if.may_see, {pod.namespace for pod in pods})).values()
            if (here := [pod for pod in group.pods if pod.node in names and _can_multiply(pod)])
        ]

    def turns(self, factor: float) -> list[int]:
        """Whose turn each new pod is. A workload with N pods here has N turns while the load doubles."""
        sizes = [requests_of(here[:1])[self.fullest] for _, here in self._members]
        # Staggered, or all single replicas would double at the same moment.
        queue = [((index * _GOLDEN + 0.5) % 1 / len(here), index) for index, (_, here) in enumerate(self._members)]
        heapify(queue)
        turns: list[int] = []
        wanted = round(self.requests[self.fullest] * (factor - 1), 6) if any(sizes) else 0
        while wanted > 0 and len(turns) <= MAX_NEW_PODS:
            due, index = queue[0]
            heapreplace(queue, (due + 1 / len(self._members[index][1]), index))
            turns.append(index)
            wanted -= sizes[index]
        return turns

    def apply(self, what_if: WhatIf, turns: Sequence[int]) -> Tally:
        """To the what-if that it was made from, or to a fork of that."""
        what_if.allow_new_pods(len(turns))
        drafts = []
        for index, more in sorted(Counter(turns).items()):
            group, here = self._members[index]
            model = model_of(what_if, group._replace(pods=here))
            spec = replace(model.shape.spec, node_selector=model.shape.spec.node_selector | self._selector)
            drafts += missing(
                what_if, group, len(group.pods) + more, model._replace(shape=replace(model.shape, spec=spec))
            )
            _add_replicas(what_if, group, more)
        return what_if.create(drafts)


def requests_of(pods: Collection[Pod]) -> Counter[str]:
    """With the pod slots that they take."""
    total = Counter({PODS: len(pods)})
    for shape, count in Counter(pod.shape for pod in pods).items():
        total.update({name: amount * count for name, amount in shape.requests.items() if name != PODS})
    return total


def _can_multiply(pod: Pod) -> bool:
    return not (pod.shape.stays_with_node or pod.shape.is_bare)


def _add_replicas(what_if: WhatIf, group: Group, more: int) -> None:
    if group.controller and group.controller.replicas is not None:
        what_if.cluster.set_controller(replace(group.controller, replicas=group.controller.replicas + more))


def _selector(pool: str, nodes: Sequence[Node]) -> dict[str, str]:
    """Left to spill over, each pool would count on the same spare room in the others."""
    keys = (key for key in (*POOL_LABELS, *TYPE_LABELS) if all(node.labels.get(key) == pool for node in nodes))
    return {key: pool} if (key := next(keys, None)) else {}
