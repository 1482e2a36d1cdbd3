"""Runs a scenario on a snapshot."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from capacity.analysis import totals
from capacity.analysis.context import Context
from capacity.analysis.prices import Prices
from capacity.kube.errors import HeadroomError
from capacity.kube.message import Message
from capacity.kube.node import Node, Usage
from capacity.kube.pod import Pod, key_of
from capacity.kube.snapshot import Snapshot
from capacity.kube.units import counted
from capacity.scheduling.garbage import collection_paused
from planner.steps.document import Scenario
from planner.steps.drain import resume_drains
from planner.steps.headline import headline
from planner.steps.result import PodNote, PoolChange, Result, StepResult
from planner.steps.step import ScenarioError, Step
from planner.steps.what_if import WhatIf


class Outcome(NamedTuple):
    result: Result[StepResult]
    snapshot: Snapshot
    """The cluster afterwards, on which every report works."""


def run(
    scenario: Scenario,
    context: Context,
    *,
    may_see: Callable[[str], bool] = lambda namespace: True,
    progress: Callable[[float, str], None] = lambda share, doing: None,
) -> Outcome:
    """Raises `ScenarioError`. `progress` is told the share that is done, and may raise to cancel the run.

    `may_see` keeps steps, and their errors, out of other namespaces. The result is whole, and is redacted when shown.
    """
    what_if = WhatIf(context, may_see, lambda share: None)
    results = []
    for index, step in enumerate(scenario.steps):
        what_if.report = _reporter(progress, step, index, len(scenario.steps))
        what_if.report(0)
        try:
            results.append(_apply(step, what_if))
        except HeadroomError as error:
            raise ScenarioError(str(error), index + 1, step.key) from error
    return _outcome(scenario, what_if, results)


def _reporter(progress: Callable[[float, str], None], step: Step, index: int, steps: int) -> Callable[[float], None]:
    furthest = 0.0

    def report(share: float) -> None:
        nonlocal furthest
        furthest = max(furthest, share)
        progress((index + furthest) / steps, f"Step {index + 1} of {steps}: {step.title}")

    return report


def _apply(step: Step, what_if: WhatIf) -> StepResult:
    if step.is_question:
        return step.apply(what_if)
    waiting = {key_of(pod) for pod in what_if.waiting()}
    stalled = set(what_if.record.stalled)
    result = step.apply(what_if)
    what_if.retry(waiting)
    what_if.is_untouched = False
    if stalled:
        resume_drains(what_if)
    if freed := len(stalled - what_if.record.stalled.keys()):
        note = Message(f"This lets the drain go on, and evict {counted(freed, 'more pod')}.")
        return replace(result, warnings=[*result.warnings, note])
    return result


@collection_paused()
def _outcome(scenario: Scenario, what_if: WhatIf, steps: list[StepResult]) -> Outcome:
    record, before, prices = what_if.record, what_if.context.snapshot, what_if.context.prices
    waiting = what_if.waiting()
    notes = what_if.explained(waiting)
    after = before if what_if.is_untouched else _snapshot_after(what_if, dict(zip(waiting, notes, strict=True)))
    pending = [note for note in notes if (note.namespace, note.name) not in what_if.waited]
    summary = totals.summary(before, prices)
    result: Result[StepResult] = Result(
        name=scenario.name,
        verdict="no" if pending or record.refused or record.lost or record.stalled else "yes",
        headline=Message(),
        before=summary,
        after=summary if after is before else totals.summary(after, prices),
        pools=[] if after is before else _pool_changes(before, after, prices),
        steps=steps,
        moves=list(record.moves.values()),
        pending=pending,
        refused=list(record.refused.values()),
        lost=list(record.lost.values()),
        preempted=list(record.preempted.values()),
        stalled=list(record.stalled.values()),
        still_waiting=[note for note in notes if (note.namespace, note.name) in what_if.waited],
        unverified=list(record.unverified.values()),
        cordoned_nodes=list(dict.fromkeys(record.cordoned_nodes)),
        failed_nodes=list(dict.fromkeys(record.failed_nodes)),
        removed_nodes=record.removed_nodes,
        added_nodes=record.added_nodes,
    )
    return Outcome(replace(result, headline=headline(result, scenario.steps)), after)


def _pool_changes(before: Snapshot, after: Snapshot, prices: Prices) -> list[PoolChange]:
    old, new = ({pool.name: pool for pool in totals.by_pool(each, prices)} for each in (before, after))
    changes = (PoolChange(name, old.get(name), new.get(name)) for name in sorted({*old, *new}))
    return [change for change in changes if change.before != change.after]


def _snapshot_after(what_if: WhatIf, waiting: dict[Pod, PodNote]) -> Snapshot:
    for pod, note in waiting.items():
        what_if.cluster.scheduler.leave_waiting(replace(pod, waiting=str(note.reason)))
    snapshot = what_if.cluster.snapshot()
    has_usage = any(node.usage for node in snapshot.nodes)
    return replace(snapshot, nodes=_with_usage(what_if, snapshot.nodes)) if has_usage else snapshot


def _with_usage(what_if: WhatIf, nodes: tuple[Node, ...]) -> tuple[Node, ...]:
    """A pod takes its usage along. A node's becomes unknown if that of a pod that came or went is."""
    shifts: dict[str, list[tuple[int, Usage | None]]] = defaultdict(list)
    for key, old in what_if.record.originals.items():
        new = what_if.cluster.pod(*key)
        if not (old and new and old.node == new.node):
            for sign, pod in ((-1, old), (1, new)):
                if pod and pod.node:
                    shifts[pod.node].append((sign, pod.usage))
    return tuple(_shifted(node, shifts[node.name]) for node in nodes)


def _shifted(node: Node, shifts: list[tuple[int, Usage | None]]) -> Node:
    if node.usage is None or not shifts:
        return node
    known = [(sign * usage.cpu, sign * usage.memory) for sign, usage in shifts if usage]
    total = Usage(*(max(sum(column), 0) for column in zip(node.usage, *known, strict=True)))
    return replace(node, usage=total if len(known) == len(shifts) else None)
