"""The `policy` step."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from capacity.analysis.quotas.defaults import DefaultedValue, defaulted_values
from capacity.analysis.quotas.proposal import Proposal, propose
from capacity.analysis.quotas.ranges import item_rows
from capacity.kube.admission import Refusal
from capacity.kube.admission.quotas import Quotas
from capacity.kube.errors import HeadroomError
from capacity.kube.message import Message, Ref
from capacity.kube.objects.policies import LimitRange, Quota
from capacity.kube.pod import Pod, key_of
from capacity.kube.units import counted
from planner.steps.applying import apply_object
from planner.steps.drafts import Draft
from planner.steps.groups import Group, find_groups
from planner.steps.manifests import Manifest, Plain, read_manifests
from planner.steps.record import Tally, tally_text
from planner.steps.replicas import edit_pods, model_of
from planner.steps.result import StepResult
from planner.steps.step import Name, Step
from planner.steps.what_if import WhatIf


class Tried(Struct):
    namespace: str
    manifests: list[Plain]


class PolicyResult(StepResult, tag="policy"):
    tried: Tried | None
    """None for a viewer who may not see the namespace."""
    defaulted: list[DefaultedValue]
    """What a LimitRange gives the pods whose requests or limits change."""
    displaced: int
    """How many pods no longer fit where they were."""


class Policy(Step, frozen=True):
    """Try a LimitRange and a ResourceQuota on a namespace, whose pods are all made anew under them."""

    key = "policy"
    title = "Try a quota and limit range"

    namespace: Annotated[Name, Meta(title="Namespace", description="The namespace to try them on.")]
    manifests: Annotated[
        tuple[Plain | None, ...],
        Meta(
            title="Manifests", description="LimitRanges and ResourceQuotas. If left out, those that Headroom proposes."
        ),
    ] = ()

    def stripped(self) -> "Policy":
        return replace(self, manifests=tuple(manifest.to_plain() for manifest in self._given()))

    def apply(self, what_if: WhatIf) -> PolicyResult:
        cluster, namespace = what_if.cluster, Ref.to_namespace(self.namespace)
        find_groups(what_if, self.namespace, None, None)
        manifests, warnings = self._given(), []
        if not manifests:
            proposal = propose(cluster.snapshot(), what_if.context.usage, self.namespace)
            manifests, warnings = manifests_of(proposal), proposal.notes
        for each in manifests:
            apply_object(what_if, Ref(self.namespace, each.kind, each.body.name), each.body)
        rollout = _Rollout(what_if, self.namespace)
        tally, displaced = rollout.run()
        changed = f"{counted(len(rollout.changed), 'pod')} with new values"
        outcome = f"{changed}; {tally_text(tally)}" if tally.total() else "every pod is admitted as it is"
        return PolicyResult(
            summary=Message(f"Tried {counted(len(manifests), 'policy', 'policies')} on ", namespace, f": {outcome}."),
            warnings=warnings + rollout.warnings,
            tried=Tried(self.namespace, [each.to_plain() for each in manifests]),
            defaulted=defaulted_values(rollout.changed),
            displaced=displaced,
        )

    def _given(self) -> list[Manifest]:
        return list(map(self._checked, read_manifests(self.manifests))) if self.manifests else []

    def _checked(self, manifest: Manifest) -> Manifest:
        body = manifest.body
        which = f"{manifest.kind} {body.name}"
        if not isinstance(body, LimitRange | Quota):
            raise HeadroomError(f"{which} is no LimitRange or ResourceQuota. Use the step `deploy` for it.")
        if body.metadata.namespace not in ("", self.namespace):
            raise HeadroomError(f"{which} is for the namespace {body.namespace!r}, not {self.namespace!r}.")
        if isinstance(body, LimitRange) and (fault := next(_faults(body), None)):
            raise HeadroomError(f"The API server would refuse {which}: {fault}.")
        return manifest._replace(body=replace(body, metadata=replace(body.metadata, namespace=self.namespace)))


def manifests_of(proposal: Proposal) -> list[Manifest]:
    return [Manifest("v1", "LimitRange", proposal.limit_range), Manifest("v1", "ResourceQuota", proposal.quota)]


def _faults(limit_range: LimitRange) -> Iterator[str]:
    for item in limit_range.spec.limits:
        if item.type not in ("Container", "Pod", "PersistentVolumeClaim"):
            yield "`type` must be Container, Pod or PersistentVolumeClaim"
        if item.type == "Pod" and (item.default or item.default_request):
            yield "an item of type Pod may have no defaults"
        for row in item_rows(limit_range, item):
            rising = [each for each in (row.min, row.default_request, row.default_limit, row.max) if each is not None]
            if rising != sorted(rising):
                yield f"for {row.resource}, it needs min ≤ defaultRequest ≤ default ≤ max"


class _Rollout:
    """The state that the namespace comes to once every pod has been made anew, so a refused pod is gone."""

    def __init__(self, what_if: WhatIf, namespace: str) -> None:
        self._what_if, self._namespace = what_if, namespace
        self._quotas = what_if.cluster.quotas.forked()
        self.changed: list[Pod] = []
        self.warnings: list[Message] = []

    def run(self) -> tuple[Tally, int]:
        what_if, cluster = self._what_if, self._what_if.cluster
        # Quotas are settled for all pods at once. Left in force, they would judge each beside old pods yet to go.
        cluster.amend(quotas=self._others(cluster.quotas))
        groups = [each for each in find_groups(what_if, self._namespace, None, None) if _is_remade(each)]
        drafts = [draft for each in groups if each.pods for draft in edit_pods(what_if, each, lambda spec: spec)]
        updates, refused = self._admit(drafts)
        self.warnings += [warning for each in groups if not each.pods and (warning := self._next_refused(each))]
        what_if.delete(refused)
        tally, displaced = what_if.update(updates)
        own = (each for each in self._quotas.current() if each.namespace == self._namespace)
        cluster.amend(quotas=(*self._others(cluster.quotas), *own))
        return tally + Tally({"refused": len(refused)}), displaced

    def _others(self, quotas: Quotas) -> tuple[Quota, ...]:
        return tuple(each for each in quotas.current() if each.namespace != self._namespace)

    def _admit(self, drafts: Sequence[Draft]) -> tuple[list[Draft], list[Pod]]:
        """The drafts that change a pod, and the pods that are refused."""
        cluster, record = self._what_if.cluster, self._what_if.record
        pairs = [(old, draft) for draft in drafts if (old := cluster.pod(*key_of(draft.pod)))]
        for old, _ in pairs:
            self._quotas.release(old)
        updates, refused = [], []
        for old, draft in sorted(pairs, key=lambda pair: _precedence(pair[0])):
            try:
                shape = cluster.admitted(draft.pod.shape, draft.like)
                self._quotas.charge(shape)
            except Refusal as refusal:
                record.refused[key_of(old)] = record.note(old, refusal.reason)
                refused.append(old)
                continue
            if (shape.requests, shape.limits) != (old.shape.requests, old.shape.limits):
                updates.append(draft)
                self.changed.append(replace(old, shape=shape))
        return updates, refused

    def _next_refused(self, group: Group) -> Message | None:
        """For what has no pod now, such as a CronJob between runs."""
        model = model_of(self._what_if, group)
        try:
            self._quotas.scratch().charge(self._what_if.cluster.admitted(model.shape, model.like))
        except Refusal as refusal:
            return Message("The next pod of ", group.ref, " would be refused. ", refusal.reason)
        return None


def _is_remade(group: Group) -> bool:
    if group.pods:
        return not (group.pods[0].shape.is_bare or group.pods[0].shape.is_static)
    return group.controller is not None and group.controller.template is not None and group.ref.kind != "Job"


def _precedence(pod: Pod) -> tuple[bool, int, int, str]:
    """In a cluster the first to ask get the quota. Here those that run, by priority and then by age."""
    return pod.node is None, -pod.shape.priority, pod.created or 0, pod.name
