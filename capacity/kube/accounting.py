"""A pod's effective requests and limits, and its QoS class."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, TypeAlias

import msgspec

from capacity.kube.objects.pods import Container, PodSpec, Resources
from capacity.kube.quantity import CPU, MEMORY, Amount, Quantity, ResourceList, round_up, thousandths

Side: TypeAlias = Literal["requests", "limits"]
Exact: TypeAlias = dict[str, int]
"""Thousandths of every resource: a pod is summed exactly, and rounded once."""

GUARANTEED, BURSTABLE, BEST_EFFORT = "Guaranteed", "Burstable", "BestEffort"


class Resize(msgspec.Struct, frozen=True, omit_defaults=True):
    """An in-place resize under way: what the kubelet holds, for each container where that is not its spec."""

    held: dict[str, Resources]
    infeasible: bool = False


def exact(written: Mapping[str, Quantity]) -> Exact:
    return {resource: thousandths(quantity) for resource, quantity in written.items()}


def larger(one: Exact, other: Exact) -> Exact:
    return one | {resource: max(value, one.get(resource, 0)) for resource, value in other.items()}


def _added(one: Exact, other: Exact) -> Exact:
    return one | {resource: value + one.get(resource, 0) for resource, value in other.items()}


def is_pod_level(resource: str) -> bool:
    """Whether `spec.resources` may set it."""
    return resource in (CPU, MEMORY) or resource.startswith("hugepages-")


def written(resources: Resources, side: Side) -> ResourceList:
    return resources.requests if side == "requests" else resources.limits


def containers_total(spec: PodSpec, side: Side, resize: Resize | None = None) -> Exact:
    """The most that the containers hold at one time.

    An app of 500m, a sidecar of 200m and an init container of 1000m make 1200m if the sidecar starts first, and
    1000m if it starts last.
    """
    running: Exact = {}
    starting: Exact = {}
    for container in spec.init_containers:
        if container.restart_policy == "Always":
            _add_held(running, container, side, resize)
        else:
            starting = larger(starting, _added(running, exact(written(container.resources, side))))
    for container in spec.containers:
        _add_held(running, container, side, resize)
    return larger(running, starting) if starting else running


def _add_held(total: Exact, container: Container, side: Side, resize: Resize | None) -> None:
    quantities = written(container.resources, side)
    if resize and container.name in resize.held:
        held = written(resize.held[container.name], side)
        more = {name: each for name, each in held.items() if thousandths(each) >= thousandths(quantities.get(name))}
        quantities = held if resize.infeasible else quantities | more
    for resource, quantity in quantities.items():
        total[resource] = total.get(resource, 0) + thousandths(quantity)


def pod_total(spec: PodSpec, side: Side, resize: Resize | None = None) -> Exact:
    """Pod-level values replace the containers'. Overhead adds to a request, and to a limit where there is one."""
    total = containers_total(spec, side, resize)
    if spec.resources:
        total |= {name: value for name, value in exact(written(spec.resources, side)).items() if is_pod_level(name)}
    if not spec.overhead:
        return total
    overhead = exact(spec.overhead)
    return _added(total, {name: value for name, value in overhead.items() if side == "requests" or total.get(name)})


def effective(spec: PodSpec, side: Side, resize: Resize | None = None) -> Amount:
    """The pod's requests or limits as the scheduler counts them, without the resources that come to 0."""
    return {name: round_up(name, value) for name, value in pod_total(spec, side, resize).items() if value}


def is_limited(spec: PodSpec, resource: str) -> bool:
    """Whether the pod as a whole has a ceiling: one running container without a limit takes it away."""
    if spec.resources and thousandths(spec.resources.limits.get(resource)):
        return True
    return all(thousandths(container.resources.limits.get(resource)) for container in spec.running_containers)


class Footprint(msgspec.Struct, frozen=True, eq=False, gc=False):
    """Shared between the pods of one size, so a cheap key for what depends on that alone. Never to be changed."""

    requests: Amount
    limits: Amount
    unlimited: frozenset[str]


def footprint(spec: PodSpec, resize: Resize | None = None) -> Footprint:
    """Most workloads have one of a few sizes, so each size is worked out once."""
    if resize:
        return _footprint(spec, resize)
    running = [each.resources for each in spec.containers]
    return _of_size(msgspec.msgpack.encode((running, spec.init_containers, spec.resources, spec.overhead)))


_SIZE = msgspec.msgpack.Decoder(tuple[list[Resources], tuple[Container, ...], Resources | None, ResourceList])


@lru_cache(maxsize=4096)
def _of_size(size: bytes) -> Footprint:
    running, starting, whole, overhead = _SIZE.decode(size)
    return _footprint(PodSpec(tuple(Container("", each) for each in running), starting, whole, overhead), None)


def _footprint(spec: PodSpec, resize: Resize | None) -> Footprint:
    unlimited = frozenset(name for name in (CPU, MEMORY) if not is_limited(spec, name))
    return Footprint(effective(spec, "requests", resize), effective(spec, "limits", resize), unlimited)


def qos_class(spec: PodSpec) -> str:
    """Only CPU and memory count, 0 is the same as unset, and pod-level resources alone decide where they exist."""
    deciding = [spec.resources] if spec.resources else [container.resources for container in spec.all_containers]
    pairs = [
        (thousandths(resources.requests.get(name)), thousandths(resources.limits.get(name)))
        for resources in deciding
        for name in (CPU, MEMORY)
    ]
    if not any(request or limit for request, limit in pairs):
        return BEST_EFFORT
    return GUARANTEED if all(limit and request == limit for request, limit in pairs) else BURSTABLE
