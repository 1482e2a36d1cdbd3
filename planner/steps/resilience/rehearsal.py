"""A what-if in which one thing after another is tried and taken back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from capacity.analysis.context import Context
from capacity.kube.pod import Pod, key_of
from capacity.kube.snapshot import Snapshot
from planner.steps.record import Record
from planner.steps.what_if import WhatIf


class Rehearsal(WhatIf):
    """It places pods just as a scenario does, but keeps no list of moves or doubts."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(Context(snapshot), lambda namespace: True, lambda share: None)

    @contextmanager
    def trial(self) -> Iterator[None]:
        """For changes that close nodes and make pods anew."""
        cluster = self.cluster
        quotas, closed = cluster.quotas, cluster.closed
        cluster.quotas, self.record = quotas.scratch(), Record()
        try:
            with cluster.scheduler.trial():
                yield
        finally:
            cluster.quotas, cluster.closed = quotas, closed
            cluster.enrol(filter(None, self.record.originals.values()))

    def pending(self) -> list[Pod]:
        """Those that this trial has left without a node."""
        touched = (self.cluster.pod(*key) for key in self.record.originals)
        return sorted((pod for pod in touched if pod and pod.node is None), key=key_of)

    def _arrived(self, pods: Sequence[Pod]) -> None:
        self.cluster.enrol(pods)
