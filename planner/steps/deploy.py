"""The `deploy` step."""

from collections import Counter
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from capacity.kube.admission import Refusal
from capacity.kube.daemons import daemon_of, with_daemon_tolerations
from capacity.kube.message import Message, Ref
from capacity.kube.objects import KINDS
from capacity.kube.objects.controllers import ControllerObject
from capacity.kube.objects.pods import PodObject
from capacity.kube.pod import key_of
from capacity.kube.replicas import from_template, newest, with_injected
from capacity.kube.splitting import claims_of
from capacity.kube.units import counted
from capacity.kube.workload import Controller
from planner.steps.applying import apply_object, count_new, note_on
from planner.steps.drafts import Draft, Model
from planner.steps.groups import Group, groups_in
from planner.steps.manifests import Manifest, Plain, read_manifests
from planner.steps.record import Tally, tally_text
from planner.steps.replicas import bare_model, daemon_changes, redrafted, rescaled
from planner.steps.result import StepResult
from planner.steps.rollout import rollout_warnings
from planner.steps.scale import autoscaler_of, autoscaler_warnings
from planner.steps.step import Name, Step
from planner.steps.what_if import WhatIf

_REVISION = "deployed"


class DeployResult(StepResult, tag="deploy"):
    created: list[Ref]
    replaced: list[Ref]


class Deploy(Step, frozen=True):
    """Apply manifests as Helm or Kustomize writes them. A workload of the same name is replaced."""

    key = "deploy"
    title = "Deploy manifests"

    manifests: Annotated[
        tuple[Plain | None, ...],
        Meta(
            title="Manifests",
            description="Objects, as for `kubectl apply`. Secrets and environment values are dropped.",
        ),
    ]
    namespace: Annotated[
        Name | None, Meta(title="Namespace", description="For those that name none. If left out, `default`.")
    ] = None

    def stripped(self) -> "Deploy":
        return replace(self, manifests=tuple(manifest.to_plain() for manifest in read_manifests(self.manifests)))

    def apply(self, what_if: WhatIf) -> DeployResult:
        # Of two of the same name, the later one stands.
        manifests = {_ref(each): each for each in map(self._in_namespace, read_manifests(self.manifests))}
        declared = {ref.name for ref in manifests if ref.kind == "Namespace"}
        namespaces = sorted({ref.namespace for ref, each in manifests.items() if ref.namespace and each.is_modelled})
        what_if.require_visible([*declared, *namespaces])
        release = _Release(what_if)
        release.warnings += what_if.new_namespace_warnings([name for name in namespaces if name not in declared])
        tally = release.apply(manifests)
        workloads = counted(len(release.created) + len(release.replaced), "workload")
        return DeployResult(
            summary=Message(f"Applied {counted(len(manifests), 'object')} with {workloads}: {tally_text(tally)}."),
            warnings=release.warnings,
            created=release.created,
            replaced=release.replaced,
        )

    def _in_namespace(self, manifest: Manifest) -> Manifest:
        meta = manifest.body.metadata
        namespaced = not manifest.is_modelled or KINDS[manifest.kind].namespaced
        namespace = (meta.namespace or self.namespace or "default") if namespaced else ""
        return manifest._replace(body=replace(manifest.body, metadata=replace(meta, namespace=namespace)))


class _Release:
    """Policies come first, whatever the order of the manifests; then pods are deleted, replaced and added."""

    def __init__(self, what_if: WhatIf) -> None:
        self.what_if = what_if
        self.created: list[Ref] = []
        self.replaced: list[Ref] = []
        self.warnings: list[Message] = []
        self._tally: Tally = Counter()
        self._updates: list[Draft] = []
        self._additions: list[Draft] = []

    def apply(self, manifests: dict[Ref, Manifest]) -> Tally:
        what_if = self.what_if
        modelled = {ref: each.body for ref, each in manifests.items() if each.is_modelled}
        workloads = {ref: body for ref, body in modelled.items() if isinstance(body, ControllerObject | PodObject)}
        for ref in sorted(modelled.keys() - workloads.keys(), key=lambda ref: (_is_counted(ref), ref)):
            apply_object(what_if, ref, modelled[ref])
        for ref in (ref for ref, each in manifests.items() if each.is_custom and not each.is_modelled):
            reason = Message(f"The pods that an operator may make for this {ref.kind} are not counted.")
            what_if.record.doubt(note_on(ref, reason))
        live = {name: groups_in(what_if, name) for name in {ref.namespace for ref in workloads}}
        for ref, body in workloads.items():
            try:
                self._plan(ref, body, live[ref.namespace].get(ref))
            except Refusal as refusal:
                what_if.record.refused[ref.namespace, ref.name] = note_on(ref, refusal.reason)
        return self._tally + what_if.update(self._updates)[0] + what_if.create(self._additions)

    def _plan(self, ref: Ref, body: ControllerObject | PodObject, live: Group | None) -> None:
        if live is None and isinstance(body, ControllerObject):
            count_new(self.what_if, ref)
        elif live is None and (other := self.what_if.cluster.pod(ref.namespace, ref.name)) and not other.terminating:
            raise Refusal("A pod of that name exists, and belongs to ", other.shape.workload, ".")
        (self.replaced if live else self.created).append(ref)
        if isinstance(body, PodObject):
            (self._updates if live else self._additions).append(bare_model(body).draft(ref.name))
            return
        controller = Controller.from_object(ref, live.workload if live else ref, body)
        group = Group(ref, controller.workload, controller, live.pods if live else [])
        if live and live.controller and live.controller.template != controller.template:
            # These become the release's own pods, and count against it even if they had no node before.
            self.what_if.waited -= set(map(key_of, live.pods))
        model = self.what_if.models[ref] = _new_model(controller, live)
        self.what_if.cluster.set_controller(controller)
        if ref.kind == "DaemonSet":
            self._plan_daemons(group, model)
        elif ref.kind == "CronJob":
            self._plan_runs(group, model)
        else:
            self._plan_replicas(group, model, self._replicas(controller, group, live))

    def _replicas(self, controller: Controller, group: Group, live: Group | None) -> int:
        if controller.suspended:
            return 0
        if controller.replicas is not None:
            self.warnings += autoscaler_warnings(self.what_if, group, controller.replicas)
            return max(controller.replicas, 0)
        count = live.replicas if live else 1
        autoscaler = autoscaler_of(self.what_if, group)
        return max(count, autoscaler.spec.min_replicas) if autoscaler and count else count

    def _plan_replicas(self, group: Group, model: Model, wanted: int) -> None:
        assert group.controller
        self.what_if.cluster.set_controller(replace(group.controller, replicas=wanted))
        self.what_if.allow_new_pods(max(wanted - len(group.pods), 0))
        if wanted == len(group.pods):
            self.warnings += rollout_warnings(self.what_if, group, model)
        leaving, arriving = rescaled(self.what_if, group, wanted)
        gone = set(leaving)
        self._tally += self.what_if.delete(leaving)
        self._updates += [redrafted(model, group, pod) for pod in group.pods if pod not in gone]
        self._additions += arriving

    def _plan_daemons(self, group: Group, model: Model) -> None:
        assert group.controller
        staying, leaving, arriving = daemon_changes(self.what_if, group, daemon_of(group.controller, ()), model)
        self._tally += self.what_if.delete(leaving)
        self._updates += [model.draft(pod.name, pinned_to=pod.node or pod.pinned_to) for pod in staying]
        self._additions += arriving

    def _plan_runs(self, group: Group, model: Model) -> None:
        self.what_if.cluster.admitted(model.shape, None)
        self.warnings += rollout_warnings(self.what_if, group, model)
        reason = Message("A CronJob has no pod until its time comes. Scale it to try a run.")
        self.what_if.record.doubt(note_on(group.ref, reason))


def _new_model(controller: Controller, live: Group | None) -> Model:
    assert controller.template
    shape = from_template(controller, _REVISION)
    if live and (running := newest(live.pods)):
        shape = with_injected(shape, running.shape, live.controller.template if live.controller else None)
    if controller.ref.kind == "DaemonSet":
        shape = replace(shape, spec=with_daemon_tolerations(shape.spec))
    spec = controller.template.spec
    return Model(shape, None, claims_of(spec), controller.claim_templates, spec.node_name or None)


def _ref(manifest: Manifest) -> Ref:
    kind = (
        manifest.kind
        if manifest.is_modelled or manifest.kind not in KINDS
        else f"{manifest.api_version} {manifest.kind}"
    )
    return Ref(manifest.body.namespace, kind, manifest.body.name)


def _is_counted(ref: Ref) -> bool:
    """Admission has a say in these, so they follow the policies."""
    return ref.kind in ("PersistentVolumeClaim", "Service")
