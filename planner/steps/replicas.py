"""What controllers do: make pods up to a count, delete those beyond it, and roll out a changed template."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice

from msgspec.structs import replace

from capacity.kube.daemons import Daemon
from capacity.kube.errors import HeadroomError
from capacity.kube.message import Ref
from capacity.kube.objects.meta import Labels, Metadata
from capacity.kube.objects.pods import PodSpec, PodTemplate
from capacity.kube.objects.storage import Claim, ClaimSpec
from capacity.kube.pod import BARE_POD, Pod, Shape
from capacity.kube.replicas import from_template, model_pod
from capacity.kube.splitting import POD_INDEX_LABEL, POD_NAME_LABEL, claims_of, shared_spec
from planner.steps.drafts import Draft, Model
from planner.steps.groups import Group
from planner.steps.record import Tally
from planner.steps.what_if import WhatIf


def model_of(what_if: WhatIf, group: Group) -> Model:
    """What an earlier step made of the workload; or else its newest running pod; or else its template."""
    if known := what_if.models.get(group.ref):
        return known
    controller = group.controller
    if pod := model_pod(group.pods, controller):
        own = _own_claims(group, pod)
        shared = tuple(name for name in pod.claims if name not in own)
        templates = controller.claim_templates if controller else _templates_like(what_if, pod, own)
        pin = None if pod.shape.is_daemon else pod.pinned_to
        return Model(what_if.cluster.admission.as_submitted(pod.shape), pod.shape, shared, templates, pin)
    if controller is None or controller.template is None:
        raise HeadroomError(f"{group.ref.kind} {group.ref} has neither a pod nor a template to copy.")
    spec = controller.template.spec
    return Model(from_template(controller), None, claims_of(spec), controller.claim_templates, spec.node_name or None)


def set_replicas(what_if: WhatIf, counts: Sequence[tuple[Group, int]]) -> Tally:
    """All at once, so that pods are placed in order of priority and not of name."""
    what_if.allow_new_pods(sum(max(wanted - len(group.pods), 0) for group, wanted in counts))
    for group, wanted in counts:
        if group.pods or wanted:
            what_if.models[group.ref] = model_of(what_if, group)
        if group.controller:
            what_if.cluster.set_controller(replace(group.controller, replicas=wanted))
    changes = [rescaled(what_if, group, wanted) for group, wanted in counts]
    deleted = what_if.delete([pod for leaving, _ in changes for pod in leaving])
    return deleted + what_if.create([draft for _, arriving in changes for draft in arriving])


def rescaled(what_if: WhatIf, group: Group, wanted: int) -> tuple[list[Pod], list[Draft]]:
    """The pods that go, and those that come. A StatefulSet with a gap in its ordinals can have both."""
    gone = set(leaving := _surplus(group, wanted))
    return leaving, missing(what_if, group._replace(pods=[pod for pod in group.pods if pod not in gone]), wanted)


def _surplus(group: Group, wanted: int) -> list[Pod]:
    """A StatefulSet drops its highest ordinals. Others drop the unplaced, the unready, the crowded, then the newest."""
    if group.ref.kind == "StatefulSet":
        pods = sorted(group.pods, key=lambda pod: (len(pod.name), pod.name))
        if group.controller is None:  # Where its ordinals start is unknown.
            return pods[wanted:]
        names = set(islice(_free_ordinals(group._replace(pods=[])), wanted))
        return [pod for pod in pods if pod.name not in names]
    crowd = Counter(pod.node for pod in group.pods)

    def worth(pod: Pod) -> tuple[bool, bool, bool, int, int]:
        return pod.node is None, pod.phase != "Running", not pod.ready, crowd[pod.node], pod.created or 0

    return sorted(group.pods, key=worth)[wanted:]


def missing(what_if: WhatIf, group: Group, wanted: int, model: Model | None = None) -> list[Draft]:
    if (shortfall := wanted - len(group.pods)) <= 0:
        return []
    model = model or model_of(what_if, group)
    if group.ref.kind != "StatefulSet":
        return [model.draft(name) for name in islice(what_if.unused_names(group.ref), shortfall)]
    return [_stateful(model, group, name) for name in islice(_free_ordinals(group), shortfall)]


def redrafted(model: Model, group: Group, pod: Pod) -> Draft:
    """The pod's successor in a rollout."""
    if group.ref.kind == "StatefulSet":
        return _stateful(model, group, pod.name)
    return model.draft(pod.name)


def edit_pods(what_if: WhatIf, group: Group, edit: Callable[[PodSpec], PodSpec]) -> list[Draft]:
    """Changes the controller's template, and gives its pods as they would be made anew, for `WhatIf.update`."""
    cluster, model = what_if.cluster, model_of(what_if, group)
    what_if.models[group.ref] = model._replace(shape=replace(model.shape, spec=edit(model.shape.spec)))
    if group.controller and (template := group.controller.template):
        cluster.set_controller(replace(group.controller, template=replace(template, spec=edit(template.spec))))
    shapes: dict[Shape, Shape] = {}
    for shape in dict.fromkeys(pod.shape for pod in group.pods):
        submitted = cluster.admission.as_submitted(shape)
        shapes[shape] = replace(submitted, spec=edit(submitted.spec))
    return [Draft(replace(pod, shape=shapes[pod.shape]), pod.shape) for pod in group.pods]


def daemon_changes(
    what_if: WhatIf, group: Group, daemon: Daemon, model: Model
) -> tuple[list[Pod], list[Pod], list[Draft]]:
    """A DaemonSet's pods that stay, those on nodes that it no longer wants, and new ones for nodes that it now does."""
    nodes = {name: None for name, node in what_if.cluster.nodes.items() if daemon.runs_on(node)}
    pods = {pod.node or pod.pinned_to: pod for pod in group.pods}
    bare = [node for node in nodes if node not in pods and node not in what_if.record.failed_nodes]
    what_if.allow_new_pods(len(bare))
    names = what_if.unused_names(group.ref)
    return (
        [pods[node] for node in nodes if node in pods],
        [pod for node, pod in pods.items() if node not in nodes],
        [model.draft(next(names), pinned_to=node) for node in bare],
    )


def _free_ordinals(group: Group) -> Iterator[str]:
    taken = {pod.name for pod in group.pods}
    names = (f"{group.ref.name}-{index}" for index in count(group.controller.first_ordinal if group.controller else 0))
    return (name for name in names if name not in taken)


def _stateful(model: Model, group: Group, name: str) -> Draft:
    claims = tuple(
        replace(each, metadata=replace(each.metadata, name=f"{each.name}-{name}", namespace=group.ref.namespace))
        for each in model.claim_templates
    )
    own_labels: Labels = {POD_NAME_LABEL: name, POD_INDEX_LABEL: name.rpartition("-")[2]}
    pod = replace(
        model.draft(name).pod, own_labels=own_labels, claims=model.claims + tuple(each.name for each in claims)
    )
    return Draft(pod, model.like, claims)


def _own_claims(group: Group, pod: Pod) -> list[str]:
    return [name for name in pod.claims if group.ref.kind == "StatefulSet" and name.endswith(f"-{pod.name}")]


def _templates_like(what_if: WhatIf, pod: Pod, own: list[str]) -> tuple[Claim, ...]:
    """For a StatefulSet that the snapshot lacks, one of its pods' claims tell what its templates are."""
    known = what_if.cluster.scheduler.storage.claims
    specs = {name: known[key].spec if (key := (pod.namespace, name)) in known else ClaimSpec() for name in own}
    return tuple(
        Claim(Metadata(name.removesuffix(f"-{pod.name}")), replace(spec, volume_name=""))
        for name, spec in specs.items()
    )


def bare_model(pod: PodTemplate) -> Model:
    """A pod that is written out in a scenario."""
    meta = pod.metadata
    shape = Shape(Ref(meta.namespace, BARE_POD, meta.name), shared_spec(pod.spec), meta.labels, meta.annotations)
    return Model(shape, None, claims_of(pod.spec), pinned_to=pod.spec.node_name or None)
