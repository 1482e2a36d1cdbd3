"""What a ResourceQuota charges for an object, and which pods its scopes cover."""

from collections.abc import Mapping
from functools import lru_cache

from capacity.kube.accounting import BEST_EFFORT, Footprint
from capacity.kube.admission.validation import is_extended
from capacity.kube.objects import KINDS
from capacity.kube.objects.meta import Requirement
from capacity.kube.objects.pods import PodSpec
from capacity.kube.objects.policies import Quota, ScopeRequirement, Service
from capacity.kube.objects.storage import Claim
from capacity.kube.pod import Shape
from capacity.kube.quantity import CPU, EPHEMERAL_STORAGE, MEMORY, PODS, Amount, parse
from capacity.kube.selectors import meets

COUNT_PODS = "count/pods"
_COMPUTE = (CPU, MEMORY, EPHEMERAL_STORAGE)
_STORAGE_CLASS = ".storageclass.storage.k8s.io/"
_SHORT_COUNTS = ("PersistentVolumeClaim", "ReplicationController", "ResourceQuota", "Service")
"""Kinds that a quota may also count by their bare plural."""


def pod_charge(shape: Shape) -> Mapping[str, int]:
    return _charge_for(shape.footprint)


@lru_cache(maxsize=4096)
def _charge_for(size: Footprint) -> Amount:
    charge = {PODS: 1, COUNT_PODS: 1}
    for name, value in size.requests.items():
        charge[f"requests.{name}"] = value
        if not is_extended(name):
            charge[name] = value
    return charge | {f"limits.{name}": size.limits[name] for name in _COMPUTE if name in size.limits}


def object_charge(kind: str) -> Amount:
    """For being there at all: `count/deployments.apps`, or `count/services` and `services`."""
    known = KINDS[kind]
    charge = {f"count/{known.plural}.{known.group}".removesuffix("."): 1}
    return charge | {known.plural: 1} if kind in _SHORT_COUNTS else charge


def claim_charge(claim: Claim) -> Amount:
    size = parse("storage", claim.spec.resources.requests.get("storage"))
    charge = object_charge("PersistentVolumeClaim") | {"requests.storage": size}
    if name := claim.metadata.annotations.storage_class or claim.spec.storage_class_name:
        charge |= {f"{name}{_STORAGE_CLASS}requests.storage": size, f"{name}{_STORAGE_CLASS}persistentvolumeclaims": 1}
    return charge


def service_charge(service: Service) -> Amount:
    return object_charge("Service") | {"services.loadbalancers": int(service.spec.type == "LoadBalancer")}


def charged_kind(resource: str) -> str | None:
    """The kind whose objects use up this entry of a quota. None for what a snapshot does not keep, such as Secrets."""
    if resource == "requests.storage" or _STORAGE_CLASS in resource:
        return "PersistentVolumeClaim"
    if resource in _COMPUTE or resource == PODS or resource.startswith(("requests.", "limits.", "hugepages-")):
        return "Pod"
    if resource == "services.loadbalancers":
        return "Service"
    return next((kind for kind in KINDS if resource in object_charge(kind)), None)


def unstated(spec: PodSpec, entry: str) -> str | None:
    """A quota on CPU or memory needs every container to state that value. Names the first that does not."""
    side, _, resource = entry.rpartition(".")
    if resource not in (CPU, MEMORY) or side not in ("", "requests", "limits"):
        return None
    if spec.resources and (spec.resources.requests or spec.resources.limits):
        return None
    for container in spec.all_containers:
        if resource not in (container.resources.limits if side == "limits" else container.resources.requests):
            return container.name
    return None


def scopes_of(quota: Quota) -> tuple[ScopeRequirement, ...]:
    """All must hold."""
    return (*map(ScopeRequirement, quota.spec.scopes), *quota.spec.scope_selector.match_expressions)


def in_scope(scope: ScopeRequirement, shape: Shape) -> bool:
    spec = shape.spec
    match scope.scope_name:
        case "Terminating" | "NotTerminating" as name:
            return (spec.active_deadline_seconds is not None) == (name == "Terminating")
        case "BestEffort" | "NotBestEffort" as name:
            return (shape.qos == BEST_EFFORT) == (name == "BestEffort")
        case "PriorityClass":
            classes = {"class": spec.priority_class_name} if spec.priority_class_name else {}
            return meets(Requirement("class", scope.operator, scope.values), classes)
        case "CrossNamespacePodAffinity":
            return _reaches_other_namespaces(spec)
    return False


def _reaches_other_namespaces(spec: PodSpec) -> bool:
    return any(
        term.namespaces or term.namespace_selector is not None
        for side in (spec.affinity.pod_affinity, spec.affinity.pod_anti_affinity)
        for term in (*side.required, *(preferred.term for preferred in side.preferred))
    )
