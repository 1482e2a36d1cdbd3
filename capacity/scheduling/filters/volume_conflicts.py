"""A ReadWriteOncePod claim serves one pod, and two pods on a node cannot both name a cloud disk that is written to."""

from __future__ import annotations

from capacity.kube.message import Message, Ref
from capacity.kube.pod import Pod, Shape
from capacity.scheduling.filters.rule import Rule, Verdict, exclusive
from capacity.scheduling.state.cluster import Cluster

READS, WRITES = "reads", "writes"


def disk_conflicts(cluster: Cluster, pod: Pod) -> Rule | None:
    if not pod.shape.spec.volumes:
        return None
    return exclusive(cluster, pod, _inline_disks, lambda *manners: WRITES in manners, "with its disk in use")


def _inline_disks(shape: Shape) -> list[tuple[str, str]]:
    disks = []
    for volume in shape.spec.volumes:
        if disk := volume.aws_elastic_block_store:
            disks.append((f"ebs/{disk.volume_id}", WRITES))
        elif disk := volume.gce_persistent_disk:
            disks.append((f"pd/{disk.pd_name}", READS if disk.read_only else WRITES))
    return disks


def single_pod_claims(cluster: Cluster, pod: Pod) -> Rule | None:
    if not pod.claims:
        return None
    namespace = pod.namespace

    def sole() -> list[str]:
        claims = [(name, cluster.storage.claims.get((namespace, name))) for name in pod.claims]
        return [name for name, claim in claims if claim and "ReadWriteOncePod" in claim.spec.access_modes]

    def judge() -> list[Verdict]:
        return [
            Verdict(cluster.nodes.nowhere, _in_use(namespace, name), curable=True)
            for name in sole()
            if cluster.attachments.users[namespace, name]
        ]

    return Rule(
        judge, feels=lambda other: other.namespace == namespace and any(name in other.claims for name in sole())
    )


def _in_use(namespace: str, name: str) -> Message:
    claim = Ref(namespace, "PersistentVolumeClaim", name)
    return Message("Claim ", claim, " is ReadWriteOncePod, and another pod has it.")
