"""The `rightsize` step."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from capacity.kube.errors import HeadroomError, did_you_mean
from capacity.kube.message import Message, Ref
from capacity.kube.objects.controllers import Autoscaler, Metric
from capacity.kube.units import PublicAmount, counted, format_value, public_amount
from capacity.scheduling.garbage import collection_paused
from planner.rightsizing.advice import advise, edited
from planner.rightsizing.autoscaling import Retarget
from planner.rightsizing.choices import DEFAULTS, Autoscaled, Choices, CpuLimits, MemoryLimits, Profile
from planner.rightsizing.export import why_by_hand
from planner.rightsizing.ranking import freed
from planner.rightsizing.rows import Advice, key_of
from planner.steps.drafts import Draft
from planner.steps.groups import find_groups, groups_in
from planner.steps.record import tally_text
from planner.steps.replicas import edit_pods
from planner.steps.result import StepResult
from planner.steps.step import KindField, Name, Step
from planner.steps.what_if import WhatIf


class RightsizeResult(StepResult, tag="rightsize"):
    workloads: int
    pods: int
    displaced: int
    freed: PublicAmount
    """Requests given up, less those added."""


class Rightsize(Step, frozen=True):
    """Apply the recommended requests and limits. A pod that still fits where it is stays there."""

    key = "rightsize"
    title = "Rightsize"

    namespace: Annotated[Name | None, Meta(title="Namespace", description="All of them, if left out.")] = None
    workload: Annotated[Name | None, Meta(title="Workload", description="All of them, if left out.")] = None
    kind: KindField = None
    only: Annotated[tuple[str, ...], Meta(title="Only", description="Workloads, as shop/Deployment/web.")] = ()
    skip: Annotated[tuple[str, ...], Meta(title="Skip", description="Workloads, as shop/Deployment/web.")] = ()
    profile: Profile = DEFAULTS.profile
    memory_limits: MemoryLimits = DEFAULTS.memory_limits
    cpu_limits: CpuLimits = DEFAULTS.cpu_limits
    autoscaled: Autoscaled = DEFAULTS.autoscaled

    def __post_init__(self) -> None:
        if (self.workload or self.kind) and not self.namespace:
            raise HeadroomError("Give the `namespace` of the workload.")

    @collection_paused()
    def apply(self, what_if: WhatIf) -> RightsizeResult:
        choices = Choices(self.profile, self.memory_limits, self.cpu_limits, self.autoscaled)
        snapshot = what_if.cluster.snapshot()
        advice = advise(snapshot, what_if.context.usage, choices, self._chooser(what_if, list(snapshot.workloads)))
        changed = [each for each in advice if each.edits]
        drafts = list(_drafts(what_if, changed))
        tally, displaced = what_if.update(drafts)
        _retarget(what_if, changed)
        less = freed(changed)
        workloads = len({each.workload for each in changed})
        summary = f"Resized {counted(workloads, 'workload')}, to request {_difference(less)}: {tally_text(tally)}."
        return RightsizeResult(
            summary=Message(summary if changed else "There is nothing to change."),
            warnings=list(_warnings(advice, changed)),
            workloads=workloads,
            pods=len(drafts),
            displaced=displaced,
            freed=public_amount(less),
        )

    def _chooser(self, what_if: WhatIf, workloads: Sequence[Ref]) -> Callable[[Ref], bool]:
        known = {key_of(ref): ref for ref in workloads if what_if.may_see(ref.namespace)}
        for key in (*self.only, *self.skip):
            if key not in known:
                hint = did_you_mean(key, known) or " Write it as shop/Deployment/web."
                raise HeadroomError(f"There is no workload {key!r}.{hint}")
        chosen = {known[key] for key in self.only or known} - {known[key] for key in self.skip}
        if self.namespace:
            chosen &= {group.workload for group in find_groups(what_if, self.namespace, self.workload, self.kind)}
        return chosen.__contains__


def _drafts(what_if: WhatIf, changed: Sequence[Advice]) -> Iterator[Draft]:
    groups = groups_in(what_if, *{advice.namespace for advice in changed})
    for done, advice in enumerate(changed):
        what_if.report(done / len(changed) / 2)
        for holder in advice.holders:
            yield from edit_pods(what_if, groups[holder], partial(edited, edits=advice.edits))


def _retarget(what_if: WhatIf, changed: Sequence[Advice]) -> None:
    if not any(advice.retargets for advice in changed):
        return
    autoscalers = {(each.namespace, each.name): each for each in what_if.cluster.setting.autoscalers}
    for advice in changed:
        for retarget in advice.retargets:
            key = advice.namespace, retarget.autoscaler
            autoscalers[key] = _retargeted(autoscalers[key], retarget)
    what_if.cluster.amend(autoscalers=tuple(autoscalers.values()))


def _retargeted(autoscaler: Autoscaler, retarget: Retarget) -> Autoscaler:
    spec = autoscaler.spec
    if not spec.metrics:
        return replace(autoscaler, spec=replace(spec, target_cpu_utilization=retarget.recommended))
    metrics: list[Metric] = list(spec.metrics)
    field = "container_resource" if retarget.container else "resource"
    source = getattr(metrics[retarget.metric], field)
    source = replace(source, target=replace(source.target, average_utilization=retarget.recommended))
    metrics[retarget.metric] = replace(metrics[retarget.metric], **{field: source})
    return replace(autoscaler, spec=replace(spec, metrics=tuple(metrics)))


def _difference(less: dict[str, int]) -> str:
    cpu, memory = (f"{format_value(name, abs(each))} {'more' if each < 0 else 'less'}" for name, each in less.items())
    return f"{cpu} CPU and {memory} memory"


def _warnings(advice: Sequence[Advice], changed: Sequence[Advice]) -> Iterator[Message]:
    if unmeasured := sum(not each.is_measured for each in advice):
        yield Message(f"There is no usage data for {counted(unmeasured, 'workload')}, left unchanged.")
    if by_hand := sum(bool(why_by_hand(each)) for each in changed):
        yield Message(f"No patch can change {counted(by_hand, 'workload')} of these: see by-hand.yaml in the export.")
