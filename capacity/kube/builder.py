"""Objects in, in any order; a `Snapshot` out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from capacity.kube import splitting
from capacity.kube.defaulting import defaulted
from capacity.kube.errors import HeadroomError
from capacity.kube.message import Ref
from capacity.kube.node import Node, Usage
from capacity.kube.objects import KINDS, Kind
from capacity.kube.objects.controllers import Autoscaler, ControllerObject
from capacity.kube.objects.meta import Metadata, Object
from capacity.kube.objects.nodes import NodeObject
from capacity.kube.objects.pods import PodObject, PodSpec
from capacity.kube.objects.policies import Budget, LimitRange, Namespace, PriorityClass, Quota, RuntimeClass, Service
from capacity.kube.objects.storage import Claim, CsiNode, PersistentVolume, StorageClass
from capacity.kube.owners import Owners
from capacity.kube.pod import BARE_POD, STATIC_POD, Pod, Shape
from capacity.kube.priority import priority_of
from capacity.kube.quantity import QuantityError, thousandths
from capacity.kube.snapshot import Snapshot
from capacity.kube.workload import Controller, selector_of

T = TypeVar("T", bound=Object)
Key = tuple[str, str]
"""Namespace and name."""

_SPREAD_KINDS = ("ReplicaSet", "StatefulSet", "ReplicationController")


class SnapshotBuilder:
    """Pods are reduced as they arrive, so that a page can be dropped once it is added. The last of a name wins."""

    def __init__(self) -> None:
        self._nodes: dict[str, Node] = {}
        self._pods: dict[Key, Pod] = {}
        self._drafts: dict[bytes, Shape] = {}
        """Shapes that know only their direct owner, as its own owner may be yet to come."""
        self._objects: dict[str, dict[Key, Object]] = defaultdict(dict)

    def add(self, kind: Kind, objects: Iterable[Object]) -> None:
        for each in objects:
            if not each.metadata.name:
                raise HeadroomError(f"A {kind.name} has no metadata.name.")
            if kind.namespaced and not each.metadata.namespace:
                each = replace(each, metadata=replace(each.metadata, namespace="default"))
            try:
                self._add(kind, each)
            except QuantityError as error:
                place = f"{each.namespace}/{each.name}".lstrip("/")
                raise HeadroomError(f"{kind.name} {place}: {error}.") from error

    def forget(self, kind: Kind) -> None:
        """Drop what was added of a kind, as when its listing has to start again."""
        if kind.struct is PodObject:
            self._pods.clear()
        elif kind.struct is NodeObject:
            self._nodes.clear()
        else:
            self._objects[kind.name].clear()

    def _add(self, kind: Kind, each: Object) -> None:
        if isinstance(each, PodObject):
            self._add_pod(each)
        elif isinstance(each, NodeObject):
            self._nodes[each.name] = Node.from_object(each)
        else:
            if isinstance(each, ControllerObject) and each.template:
                _check_quantities(each.template.spec)
            self._objects[kind.name][each.namespace, each.name] = each

    def _add_pod(self, pod: PodObject) -> None:
        meta = pod.metadata
        owner = _direct_owner(meta, pod.spec.node_name)
        pin = splitting.daemon_pin(pod.spec) if owner.kind == "DaemonSet" else None
        draft = Shape(
            workload=owner,
            spec=splitting.shared_spec(pod.spec, pinned=pin is not None),
            labels=splitting.shared_labels(meta.labels),
            annotations=meta.annotations,
            controller=owner if meta.controller and owner.kind != STATIC_POD else None,
            resize=splitting.resize_of(pod),
            reported_qos=pod.status.qos_class,
        )
        known = self._drafts.setdefault(msgspec.msgpack.encode(draft), draft)
        if known is draft:
            _check_quantities(draft.spec)
        self._pods[meta.namespace, meta.name] = splitting.own_part(pod, known, pin)

    def build(
        self,
        taken_at: datetime,
        *,
        version: str = "",
        unknown: Iterable[str] = (),
        node_usage: Mapping[str, Usage] | None = None,
        pod_usage: Mapping[Key, Usage] | None = None,
    ) -> Snapshot:
        """`unknown` names the kinds that could not be listed."""
        node_usage, pod_usage = node_usage or {}, pod_usage or {}
        controllers = self._controller_objects()
        owners = Owners(self._parents(controllers))
        classes = self._all("PriorityClass", PriorityClass)
        drafts = dict.fromkeys(pod.shape for pod in self._pods.values())
        shapes = {draft: _finished_shape(draft, owners, controllers, classes) for draft in drafts}
        pods = [
            replace(pod, shape=shapes[pod.shape], usage=pod_usage.get(key)) for key, pod in sorted(self._pods.items())
        ]
        pods = _with_template_pins(pods, controllers)
        unfinished = tuple(pod for pod in pods if not pod.finished)
        return Snapshot(
            taken_at=taken_at,
            version=version,
            unknown=tuple(sorted(unknown)),
            nodes=tuple(replace(node, usage=node_usage.get(name)) for name, node in sorted(self._nodes.items())),
            pods=unfinished,
            finished_pods=tuple(pod for pod in pods if pod.finished),
            controllers=_kept_controllers(controllers, owners, {pod.shape.controller for pod in unfinished}),
            namespaces=self._all("Namespace", Namespace),
            quotas=self._all("ResourceQuota", Quota),
            limit_ranges=self._all("LimitRange", LimitRange),
            budgets=self._all("PodDisruptionBudget", Budget),
            autoscalers=self._all("HorizontalPodAutoscaler", Autoscaler),
            priority_classes=classes,
            runtime_classes=self._all("RuntimeClass", RuntimeClass),
            storage_classes=self._all("StorageClass", StorageClass),
            volumes=self._all("PersistentVolume", PersistentVolume),
            claims=self._all("PersistentVolumeClaim", Claim),
            csi_nodes=self._all("CSINode", CsiNode),
            services=self._all("Service", Service),
            object_counts=self._object_counts(),
        )

    def _all(self, kind: str, struct: type[T]) -> tuple[T, ...]:
        return tuple(each for _, each in sorted(self._objects[kind].items()) if isinstance(each, struct))

    def _controller_objects(self) -> dict[Ref, ControllerObject]:
        return {
            Ref(each.namespace, kind.name, each.name): each
            for kind in KINDS.values()
            if kind.struct is ControllerObject
            for each in self._all(kind.name, ControllerObject)
        }

    def _parents(self, controllers: Mapping[Ref, ControllerObject]) -> dict[Ref, Ref | None]:
        parents: dict[Ref, Ref | None] = {}
        for ref, each in controllers.items():
            owner = each.metadata.controller
            parents[ref] = Ref(ref.namespace, owner.kind, owner.name) if owner else None
        # A pod can control others, as a Spark driver does its executors.
        for parent in [*parents.values(), *(draft.controller for draft in self._drafts.values())]:
            if parent and parent.kind == "Pod" and (pod := self._pods.get((parent.namespace, parent.name))):
                parents[parent] = pod.shape.controller
        return parents

    def _object_counts(self) -> dict[str, dict[str, int]]:
        return {
            kind: dict(Counter(namespace for namespace, _ in sorted(objects)))
            for kind, objects in sorted(self._objects.items())
            if objects and KINDS[kind].namespaced
        }


def _check_quantities(spec: PodSpec) -> None:
    """A bad one is refused now, when its place can still be named."""
    written = [*spec.overhead.values()]
    for resources in (spec.resources, *(container.resources for container in spec.all_containers)):
        if resources:
            written += [*resources.requests.values(), *resources.limits.values()]
    for quantity in written:
        thousandths(quantity)


def _direct_owner(meta: Metadata, node: str) -> Ref:
    owner = meta.controller
    if meta.annotations.mirror is not None or (owner and owner.kind == "Node"):
        return Ref(meta.namespace, STATIC_POD, meta.name.removesuffix(f"-{node}"))
    return Ref(meta.namespace, owner.kind, owner.name) if owner else Ref(meta.namespace, BARE_POD, meta.name)


def _finished_shape(
    draft: Shape, owners: Owners, controllers: Mapping[Ref, ControllerObject], classes: Iterable[PriorityClass]
) -> Shape:
    spec = defaulted(draft.spec)
    if spec.priority is None and spec.priority_class_name:
        spec = replace(spec, priority=priority_of(spec.priority_class_name, classes))
    if (direct := draft.controller) is None:
        return replace(draft, spec=spec)
    chain = owners.chain(direct, draft.labels)
    spreads = direct.kind in _SPREAD_KINDS and direct in controllers
    siblings = selector_of(direct.kind, controllers[direct]) if spreads else None
    return replace(draft, spec=spec, workload=chain[-1], controller=owners.holder(chain), siblings=siblings)


def _with_template_pins(pods: list[Pod], controllers: Mapping[Ref, ControllerObject]) -> list[Pod]:
    """A template that has a `nodeName` sends every replacement to that same node."""
    pins: dict[Ref | None, str] = {
        ref: each.template.spec.node_name
        for ref, each in controllers.items()
        if each.template and each.template.spec.node_name
    }
    if not pins:
        return pods
    # A pod on another node is of an older revision.
    return [
        replace(pod, pinned_to=pod.node) if pod.node and pins.get(pod.shape.controller) == pod.node else pod
        for pod in pods
    ]


def _kept_controllers(
    objects: Mapping[Ref, ControllerObject], owners: Owners, in_use: set[Ref | None]
) -> tuple[Controller, ...]:
    """Without old revisions and finished runs, which would make most of a real cluster's."""
    kept = []
    for ref, each in objects.items():
        chain = owners.chain(ref, {})
        old_revision = len(chain) > 1 and ref.kind.startswith("Replica") and not each.spec.replicas
        finished_run = ref.kind == "Job" and not each.spec.suspend
        if ref in in_use or (owners.holder(chain) == ref and not old_revision and not finished_run):
            kept.append(Controller.from_object(ref, chain[-1], each))
    return tuple(kept)
