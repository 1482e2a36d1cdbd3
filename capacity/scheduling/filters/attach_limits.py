"""A node attaches only so many different volumes of each CSI driver."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from capacity.kube.ledger import CEILING, Ints
from capacity.kube.pod import Pod
from capacity.scheduling.filters.rule import Rule, Verdict
from capacity.scheduling.state.attachments import has_volumes
from capacity.scheduling.state.cluster import Cluster


def attach_limits(cluster: Cluster, pod: Pod) -> Rule | None:
    if not has_volumes(pod) or not (limits := cluster.nodes.lasting(_limits, lambda: _limits(cluster))):
        return None
    attachments = cluster.attachments

    def judge() -> list[Verdict]:
        added: dict[str, Ints] = defaultdict(lambda: np.zeros(len(cluster.nodes), np.int64))
        for disk in attachments.disks(pod):
            if disk.driver in limits:
                added[disk.driver] += 1
                added[disk.driver][list(attachments.nodes_of.get(disk, ()))] -= 1
        return [
            Verdict((new == 0) | (attachments.attached[driver] + new <= limits[driver]), "out of volume slots", True)
            for driver, new in added.items()
        ]

    def drivers(other: Pod) -> set[str]:
        return {disk.driver for disk in attachments.disks(other)} & limits.keys()

    return Rule(judge, feels=lambda other: has_volumes(other) and not drivers(other).isdisjoint(drivers(pod)))


def _limits(cluster: Cluster) -> dict[str, Ints]:
    limits: dict[str, Ints] = defaultdict(lambda: np.full(len(cluster.nodes), CEILING))
    for csi_node in cluster.start.csi_nodes:
        for driver in csi_node.spec.drivers or ():
            if driver.allocatable.count is not None and csi_node.name in cluster.index:
                limits[driver.name][cluster.index[csi_node.name]] = driver.allocatable.count
    return dict(limits)
