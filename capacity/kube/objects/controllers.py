"""The objects that make pods, and the autoscalers that size them."""

from msgspec import field

from capacity.kube.objects.meta import Int32, LabelSelector, Object, Part
from capacity.kube.objects.pods import PodTemplate
from capacity.kube.objects.storage import Claim
from capacity.kube.quantity import Quantity


class RollingUpdate(Part, frozen=True):
    max_surge: Int32 | str | None = None
    max_unavailable: Int32 | str | None = None


class Strategy(Part, frozen=True):
    type: str = "RollingUpdate"
    rolling_update: RollingUpdate = RollingUpdate()


class Ordinals(Part, frozen=True):
    start: Int32 = 0


class ControllerSpec(Part, frozen=True):
    """The fields of every built-in controller; each kind fills in its own."""

    replicas: Int32 | None = None
    parallelism: Int32 | None = None
    completions: Int32 | None = None
    suspend: bool = False
    selector: LabelSelector | None = None
    template: PodTemplate | None = None
    job_template: "ControllerObject | None" = None
    strategy: Strategy | None = None
    update_strategy: Strategy | None = None
    volume_claim_templates: tuple[Claim, ...] = ()
    ordinals: Ordinals = Ordinals()


class ControllerObject(Object, frozen=True):
    spec: ControllerSpec = ControllerSpec()

    @property
    def template(self) -> PodTemplate | None:
        """A CronJob's lies inside its Job's."""
        return (self.spec.job_template or self).spec.template


class ScaleTarget(Part, frozen=True):
    kind: str = ""
    name: str = ""


class MetricTarget(Part, frozen=True):
    type: str = ""
    average_utilization: Int32 | None = None
    average_value: Quantity = None


class ResourceMetric(Part, frozen=True):
    name: str = ""
    container: str = ""
    target: MetricTarget = MetricTarget()


class Metric(Part, frozen=True):
    type: str = ""
    resource: ResourceMetric | None = None
    container_resource: ResourceMetric | None = None


class AutoscalerSpec(Part, frozen=True):
    scale_target_ref: ScaleTarget = ScaleTarget()
    min_replicas: Int32 = 1
    max_replicas: Int32 = 1
    metrics: tuple[Metric, ...] = ()
    # How autoscaling/v1 writes its only metric.
    target_cpu_utilization: Int32 | None = field(default=None, name="targetCPUUtilizationPercentage")


class Autoscaler(Object, frozen=True):
    spec: AutoscalerSpec = AutoscalerSpec()
