"""Finds the pods that a step names."""

from collections import defaultdict
from itertools import chain
from typing import NamedTuple

from msgspec.structs import astuple

from capacity.kube.errors import HeadroomError, did_you_mean
from capacity.kube.message import Ref
from capacity.kube.pod import Pod
from capacity.kube.workload import Controller
from planner.steps.node_choice import require_known
from planner.steps.what_if import WhatIf


class Group(NamedTuple):
    """The pods of one controller. An operator's resource can have several, and a bare pod is one by itself."""

    ref: Ref
    workload: Ref
    controller: Controller | None
    """None where the snapshot lacks it."""
    pods: list[Pod]
    """Without those that are terminating."""

    @property
    def replicas(self) -> int:
        known = self.controller.replicas if self.controller else None
        return len(self.pods) if known is None or self.ref.kind == "CronJob" else known


def groups_in(what_if: WhatIf, *namespaces: str) -> dict[Ref, Group]:
    """In order. Ask for all the namespaces at once, as each call goes through every controller."""
    cluster, wanted = what_if.cluster, set(namespaces)
    pods: dict[Ref, list[Pod]] = defaultdict(list)
    for pod in chain.from_iterable(map(cluster.pods_in, wanted)):
        if not pod.terminating:
            pods[pod.shape.controller or pod.shape.workload].append(pod)
    controllers = {ref: each for ref, each in cluster.controllers.items() if ref.namespace in wanted}
    made = {ref: model for ref, model in what_if.models.items() if ref.namespace in wanted}
    groups = {ref: Group(ref, model.shape.workload, None, []) for ref, model in made.items()}
    groups |= {ref: Group(ref, members[0].shape.workload, None, members) for ref, members in pods.items()}
    groups |= {ref: Group(ref, each.workload, each, pods[ref]) for ref, each in controllers.items()}
    return {ref: groups[ref] for ref in sorted(groups, key=astuple)}


def find_groups(what_if: WhatIf, namespace: str, name: str | None, kind: str | None) -> list[Group]:
    """Those of one workload, or with no `name`, of the namespace. One of a workload's controllers can be named too."""
    require_known("namespace", [namespace], what_if.visible_namespaces())
    groups = groups_in(what_if, namespace).values()
    workloads, controllers = {group.workload for group in groups}, {group.ref for group in groups}
    if kind is not None:
        kinds = {ref.kind.lower(): ref.kind for ref in workloads | controllers}
        if kind.lower() not in kinds:
            raise HeadroomError(f"There is no {kind} in {namespace}.{did_you_mean(kind, kinds.values())}")
        workloads, controllers = (
            {ref for ref in refs if ref.kind == kinds[kind.lower()]} for refs in (workloads, controllers)
        )
    if name is None:
        return [group for group in groups if group.workload in workloads or group.ref in controllers]
    found = sorted(ref for ref in workloads if ref.name == name) or sorted(
        ref for ref in controllers if ref.name == name
    )
    if not found:
        hint = _hint(what_if, namespace, name, {ref.name for ref in workloads or controllers})
        raise HeadroomError(f"There is no {kind or 'workload'} {name!r} in {namespace}.{hint}")
    if len(found) > 1:
        kinds_found = " or ".join(ref.kind for ref in found)
        raise HeadroomError(f"Several workloads in {namespace} are named {name!r}. Give `kind`: {kinds_found}.")
    return [group for group in groups if found[0] in (group.workload, group.ref)]


def _hint(what_if: WhatIf, namespace: str, name: str, known: set[str]) -> str:
    homes = {ref.namespace for ref in what_if.context.snapshot.workloads if ref.name == name} - {namespace}
    if elsewhere := sorted(filter(what_if.may_see, homes)):
        return f" There is one in {', '.join(elsewhere[:3])}."
    # kubectl writes deploy/web.
    return did_you_mean(name.rpartition("/")[2], known)
