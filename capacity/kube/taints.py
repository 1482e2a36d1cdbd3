"""Taints and tolerations."""

from collections.abc import Iterable, Sequence

from capacity.kube.objects.placement import Taint, Toleration

CORDON = Taint("node.kubernetes.io/unschedulable", "NoSchedule")
UNREACHABLE = (
    Taint("node.kubernetes.io/unreachable", "NoSchedule"),
    Taint("node.kubernetes.io/unreachable", "NoExecute"),
)


def tolerates(toleration: Toleration, taint: Taint) -> bool:
    return (
        toleration.effect in ("", taint.effect)
        and toleration.key in ("", taint.key)
        and (toleration.operator == "Exists" or toleration.value == taint.value)
    )


def is_tolerated(taint: Taint, tolerations: Sequence[Toleration]) -> bool:
    return any(tolerates(toleration, taint) for toleration in tolerations)


def repelling(taints: Iterable[Taint], tolerations: Sequence[Toleration] = ()) -> list[Taint]:
    """The taints that keep a pod with these tolerations off the node."""
    return [taint for taint in taints if taint.effect != "PreferNoSchedule" and not is_tolerated(taint, tolerations)]


def is_unreachable(taints: Iterable[Taint]) -> bool:
    return any(taint.key == UNREACHABLE[0].key for taint in taints)
