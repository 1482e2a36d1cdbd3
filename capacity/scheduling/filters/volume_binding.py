"""A node must reach the pod's bound volumes, and be able to get one for each claim that waits for its first pod."""

from __future__ import annotations

from capacity.kube.ledger import Mask
from capacity.kube.message import Message, Ref
from capacity.kube.objects.storage import Claim
from capacity.kube.pod import Pod
from capacity.scheduling.filters.rule import Rule, Verdict
from capacity.scheduling.state.cluster import Cluster
from capacity.scheduling.state.provisioning import can_provision
from capacity.scheduling.state.storage import ephemeral_claims, has_claims, is_bound, is_new

AWAY_FROM_VOLUME = "out of reach of its volume"


def volume_binding(cluster: Cluster, pod: Pod) -> Rule | None:
    if not has_claims(pod):
        return None

    def judge() -> list[Verdict]:
        verdicts, unbound = [], []
        for name, claim in cluster.storage.mounts(pod).items():
            if missing_kind(cluster, claim):
                continue
            if fault := _fault(cluster, claim):
                ref = Ref(pod.namespace, "PersistentVolumeClaim", name)
                return [Verdict(cluster.nodes.nowhere, Message("Claim ", ref, f" {fault}."))]
            if claim and (volume := cluster.storage.volume_of(claim)):
                verdicts.append(Verdict(cluster.nodes.selected(volume.spec.node_affinity.required), AWAY_FROM_VOLUME))
            elif claim:
                unbound.append(claim)
        return verdicts + _provided(cluster, unbound) if unbound else verdicts

    def feels(other: Pod) -> bool:
        """A copy binds the claims that it shares, and takes free volumes for those that it does not."""
        unbound = any(not is_bound(claim) for claim in cluster.storage.claims_of(pod))
        return other.shape is pod.shape and (unbound or bool(ephemeral_claims(pod)))

    return Rule(judge, feels=feels)


def missing_kind(cluster: Cluster, claim: Claim | None) -> str | None:
    """The kind that could not be listed, without which the claim cannot be judged."""
    if not cluster.unknown:
        return None
    if claim is None:
        needed = ["PersistentVolumeClaim"]
    elif is_bound(claim):
        needed = [] if cluster.storage.volume_of(claim) else ["PersistentVolume"]
    elif storage_class := cluster.storage.class_of(claim):
        needed = [] if can_provision(storage_class) else ["PersistentVolume"]
    else:
        needed = ["StorageClass"]
    return next((kind for kind in needed if kind in cluster.unknown), None)


def binds_at_once(cluster: Cluster, claim: Claim) -> bool:
    storage_class = cluster.storage.class_of(claim)
    return storage_class is None or storage_class.volume_binding_mode != "WaitForFirstConsumer"


def _fault(cluster: Cluster, claim: Claim | None) -> str | None:
    if claim is None:
        return "does not exist"
    if claim.metadata.deletion_timestamp:
        return "is being deleted"
    if is_bound(claim):
        lost = claim.status.phase == "Lost" or cluster.storage.volume_of(claim) is None
        return "is bound to a volume that does not exist" if lost else None
    if not is_new(claim):
        return "is not bound to a volume" if claim.spec.volume_name or binds_at_once(cluster, claim) else None
    if cluster.storage.class_of(claim) or any(offer.volume for offer in cluster.provisioner.offers([claim])):
        return None
    name = cluster.storage.class_name(claim)
    return f"names the storage class {name!r}, which does not exist" if name else "has no storage class or free volume"


def _provided(cluster: Cluster, claims: list[Claim]) -> list[Verdict]:
    served: dict[str, Mask] = {}
    for claim, _, nodes in cluster.provisioner.offers(claims):
        served[claim.name] = nodes | served.get(claim.name, cluster.nodes.nowhere)
    return [Verdict(nodes, "with no volume for its claim") for nodes in served.values()]
