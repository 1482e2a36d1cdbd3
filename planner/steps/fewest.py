"""`count: auto`: the fewest new nodes that take the pods that wait."""

from collections.abc import Callable, Sequence, Set
from itertools import cycle, islice
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from capacity.kube.message import Message
from capacity.kube.pod import Pod, PodKey, key_of
from capacity.kube.quantity import PODS
from capacity.kube.units import counted
from planner.steps.drain import stalled_pods
from planner.steps.limits import MAX_NEW_NODES
from planner.steps.new_nodes import Pattern
from planner.steps.result import PodNote
from planner.steps.what_if import WhatIf

Adder: TypeAlias = Callable[[WhatIf, Sequence[Pattern]], tuple[list[str], int]]

_GUESSES = 4
"""They are usually right. After these, the gap is halved."""


class _Attempt(NamedTuple):
    patterns: list[Pattern]
    what_if: WhatIf
    left: list[Pod]
    """The needy pods, and any that gave way to them, that still have no node or cannot leave a drained one."""
    useful: list[Pattern]
    """Those of the nodes that got a pod."""

    @property
    def nodes(self) -> int:
        return len(self.patterns)


def fewest_nodes(
    what_if: WhatIf, patterns: Sequence[Pattern], needy: Set[PodKey], add: Adder
) -> tuple[list[Pattern], list[PodNote]]:
    """A pattern for each node to add, and the pods that no number would help. `what_if` is left as it is.

    Each count is tried by placing the pods: doubling until nothing more is gained, then narrowing the gap.
    """
    most = MAX_NEW_NODES - len(what_if.record.added_nodes)
    if not needy or not most:
        return [], []
    tries = iter(range(1, 100))

    def attempt(chosen: Sequence[Pattern]) -> _Attempt:
        what_if.report(1 - 0.85 ** next(tries))
        return _attempt(what_if, list(chosen), needy, add)

    def in_turn(count: int) -> list[Pattern]:
        return list(islice(cycle(patterns), count))

    pods = [pod for pod in (*what_if.waiting(), *stalled_pods(what_if)) if key_of(pod) in needy]
    short, best = None, attempt(in_turn(min(max(_estimate(pods, patterns[0]), len(patterns)), most)))
    while best.left and best.nodes < most:
        doubled = attempt(in_turn(min(2 * best.nodes, most)))
        if len(doubled.left) >= len(best.left):
            break
        short, best = best, doubled
    notes = best.what_if.explained([pod for pod in best.left if not pod.node])
    beyond_help = [replace(note, reason=Message(with_added(best.nodes), note.reason)) for note in notes]
    beyond_help += [best.what_if.record.stalled[key_of(pod)] for pod in best.left if pod.node]
    if len(best.left) >= len(needy):
        return [], beyond_help
    best = _narrowed(short, best, len(needy), lambda count: attempt(in_turn(count)))
    # Zones get nodes in turn, but the pods may need them in only one.
    if 0 < len(best.useful) < best.nodes and len((lean := attempt(best.useful)).left) <= len(best.left):
        best = _narrowed(None, lean, len(needy), lambda count: attempt(lean.patterns[:count]))
    return best.patterns, beyond_help


def with_added(count: int) -> str:
    """Goes before a reason that counts more nodes than are added in the end."""
    return f"With {counted(count, 'node')} added, " if count else ""


def _narrowed(short: _Attempt | None, best: _Attempt, needy: int, attempt: Callable[[int], _Attempt]) -> _Attempt:
    """Until `best` does as well with just one node more than an attempt that fell `short`."""
    guesses = _GUESSES
    while best.nodes - (too_few := short.nodes if short else 0) > 1:
        count = _guess(short, best, needy) if guesses > 0 else (too_few + best.nodes) // 2
        guesses -= 1
        found = attempt(min(max(count, too_few + 1), best.nodes - 1))
        short, best = (short, found) if len(found.left) <= len(best.left) else (found, best)
    return best


def _guess(short: _Attempt | None, best: _Attempt, needy: int) -> int:
    """As if each further node took as many pods as those so far."""
    if short is None or len(short.left) >= needy:
        return len(best.useful)
    return -(-short.nodes * (needy - len(best.left)) // (needy - len(short.left)))


def _attempt(what_if: WhatIf, patterns: list[Pattern], needy: Set[PodKey], add: Adder) -> _Attempt:
    trial = what_if.forked()
    trial.report = lambda _: None
    names, _ = add(trial, patterns)
    new = set(names)
    left = [
        pod
        for pod in (*trial.waiting(), *stalled_pods(trial))
        if key_of(pod) in needy or (key_of(pod) not in trial.waited and pod.pinned_to not in new)
    ]
    used = {pod.node for pod in trial.cluster.pods_on(names) if key_of(pod) in needy}
    return _Attempt(patterns, trial, left, [each for each, name in zip(patterns, names, strict=True) if name in used])


def _estimate(pods: Sequence[Pod], pattern: Pattern) -> int:
    """By sums alone, over the pods that are no larger than the node."""
    room = pattern.node.allocatable
    asked = [pod.shape.requests | {PODS: 1} for pod in pods]
    fitting = [each for each in asked if all(amount <= room.get(name, 0) for name, amount in each.items())]
    return max(
        (-(-sum(each.get(name, 0) for each in fitting) // size) for name, size in room.items() if size), default=1
    )
