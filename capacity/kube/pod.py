"""A pod: the shape that it shares with its replicas, and the little that is its own."""

from functools import cached_property
from typing import NamedTuple, TypeAlias

import msgspec

from capacity.kube import accounting
from capacity.kube.accounting import Resize
from capacity.kube.message import Ref
from capacity.kube.node import Usage
from capacity.kube.objects.meta import Annotations, Labels, LabelSelector
from capacity.kube.objects.pods import PodSpec
from capacity.kube.quantity import Amount

STATIC_POD, BARE_POD = "StaticPod", "Pod"
"""The kinds of workload of a pod that the kubelet made from a file, and of one that has no controller."""


class Shape(msgspec.Struct, frozen=True, eq=False, dict=True, omit_defaults=True):
    """Everything that replicas have in common. Shapes compare by identity, so they are cheap keys."""

    workload: Ref
    spec: PodSpec
    """Defaulted, and without the node, the claims and a DaemonSet's pin, which are each pod's own."""
    labels: Labels = {}
    annotations: Annotations = Annotations()
    controller: Ref | None = None
    """What holds the template and the replica count: the Deployment, not its ReplicaSet. Often the workload."""
    siblings: LabelSelector | None = None
    """The selector of its ReplicaSet or StatefulSet, by which the scheduler spreads pods unasked."""
    resize: Resize | None = None
    reported_qos: str = ""

    @property
    def namespace(self) -> str:
        return self.workload.namespace

    @cached_property
    def footprint(self) -> accounting.Footprint:
        return accounting.footprint(self.spec, self.resize)

    @property
    def requests(self) -> Amount:
        return self.footprint.requests

    @property
    def limits(self) -> Amount:
        """The sum of the limits that exist, which is no ceiling for the resources in `unlimited`."""
        return self.footprint.limits

    @property
    def unlimited(self) -> frozenset[str]:
        """Which of CPU and memory the pod may use without bound."""
        return self.footprint.unlimited

    @cached_property
    def qos(self) -> str:
        return self.reported_qos or accounting.qos_class(self.spec)

    @property
    def priority(self) -> int:
        return self.spec.priority or 0

    @property
    def is_static(self) -> bool:
        return self.workload.kind == STATIC_POD

    @property
    def is_daemon(self) -> bool:
        return self.controller is not None and self.controller.kind == "DaemonSet"

    @cached_property
    def stays_with_node(self) -> bool:
        return self.is_static or self.is_daemon

    @property
    def is_bare(self) -> bool:
        """Nothing would make it again."""
        return self.controller is None and not self.is_static


class OomKill(NamedTuple):
    container: str
    at: int | None


class Pod(msgspec.Struct, frozen=True, eq=False, gc=False):
    """Times are Unix seconds."""

    name: str
    shape: Shape
    node: str | None = None
    phase: str = "Pending"
    ready: bool = False
    created: int | None = None
    started: int | None = None
    deleted: int | None = None
    """For a terminating pod, its deletion time plus its grace period: when a quota stops charging for it."""
    own_labels: Labels | None = None
    """Those that differ between replicas, such as a StatefulSet's index."""
    claims: tuple[str, ...] = ()
    """Its lasting claims. That of a generic ephemeral volume goes with the pod, and is named `POD-VOLUME`."""
    pinned_to: str | None = None
    """The node that its DaemonSet made it for, or that its template names."""
    restarts: int = 0
    oom_kills: tuple[OomKill, ...] = ()
    waiting: str = ""
    """What the scheduler last said of a pod that has no node."""
    usage: Usage | None = None

    @property
    def namespace(self) -> str:
        return self.shape.workload.namespace

    @property
    def ref(self) -> Ref:
        return Ref(self.namespace, "Pod", self.name)

    @property
    def labels(self) -> Labels:
        return self.shape.labels | self.own_labels if self.own_labels else self.shape.labels

    @property
    def terminating(self) -> bool:
        return self.deleted is not None

    @property
    def finished(self) -> bool:
        return self.phase in ("Succeeded", "Failed")


PodKey: TypeAlias = tuple[str, str]
"""Namespace and name."""


def key_of(pod: Pod) -> PodKey:
    return pod.shape.workload.namespace, pod.name
