"""Pods as the API server has them."""

from msgspec import field

from capacity.kube.objects.meta import Condition, Int32, Labels, Object, Part, Time
from capacity.kube.objects.placement import Affinity, SpreadConstraint, Toleration
from capacity.kube.objects.storage import Volume
from capacity.kube.quantity import Amount, Int64, ResourceList, parse_amount


class Resources(Part, frozen=True):
    requests: ResourceList = {}
    limits: ResourceList = {}


class Port(Part, frozen=True):
    container_port: Int32 = 0
    host_port: Int32 = 0
    host_ip: str = field(default="", name="hostIP")
    protocol: str = "TCP"


class Container(Part, frozen=True):
    name: str
    resources: Resources = field(default_factory=Resources)
    restart_policy: str = ""
    ports: tuple[Port, ...] = ()

    @property
    def requests(self) -> Amount:
        return parse_amount(self.resources.requests)

    @property
    def limits(self) -> Amount:
        return parse_amount(self.resources.limits)


class Named(Part, frozen=True):
    name: str = ""


class PodSpec(Part, frozen=True):
    containers: tuple[Container, ...] = ()
    init_containers: tuple[Container, ...] = ()
    resources: Resources | None = None
    overhead: ResourceList = {}
    node_name: str = ""
    node_selector: Labels = {}
    affinity: Affinity = Affinity()
    tolerations: tuple[Toleration, ...] = ()
    topology_spread_constraints: tuple[SpreadConstraint, ...] = ()
    volumes: tuple[Volume, ...] = ()
    host_network: bool = False
    priority: Int32 | None = None
    priority_class_name: str = ""
    preemption_policy: str = "PreemptLowerPriority"
    runtime_class_name: str = ""
    scheduler_name: str = "default-scheduler"
    scheduling_gates: tuple[Named, ...] = ()
    resource_claims: tuple[Named, ...] = ()
    active_deadline_seconds: Int64 | None = None

    @property
    def sidecars(self) -> tuple[Container, ...]:
        return tuple(container for container in self.init_containers if container.restart_policy == "Always")

    @property
    def running_containers(self) -> tuple[Container, ...]:
        """Those that run for the pod's whole life."""
        return self.containers + self.sidecars if self.init_containers else self.containers

    @property
    def all_containers(self) -> tuple[Container, ...]:
        return self.containers + self.init_containers


class PodTemplate(Object, frozen=True):
    spec: PodSpec = field(default_factory=PodSpec)


class Termination(Part, frozen=True):
    reason: str = ""
    finished_at: Time | None = None


class ContainerState(Part, frozen=True):
    terminated: Termination | None = None


class ContainerStatus(Part, frozen=True):
    name: str = ""
    restart_count: Int32 = 0
    resources: Resources | None = None
    allocated_resources: ResourceList | None = None
    state: ContainerState = ContainerState()
    last_state: ContainerState = ContainerState()


class PodStatus(Part, frozen=True):
    phase: str = "Pending"
    qos_class: str = ""
    start_time: Time | None = None
    conditions: tuple[Condition, ...] = ()
    container_statuses: tuple[ContainerStatus, ...] = ()
    init_container_statuses: tuple[ContainerStatus, ...] = ()


class PodObject(PodTemplate, frozen=True):
    status: PodStatus = PodStatus()
