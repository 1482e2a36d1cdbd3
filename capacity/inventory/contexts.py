"""A stored snapshot with what the inventory knows around it."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from django.utils.functional import cached_property

from capacity.analysis.context import Context
from capacity.analysis.prices import Prices
from capacity.inventory import memo, snapshots
from capacity.inventory.models import Cluster, StoredSnapshot
from capacity.inventory.prices.reading import prices_of
from capacity.inventory.usage import store as usage_store
from capacity.kube.snapshot import Snapshot
from capacity.kube.usage.history import History

T = TypeVar("T")


class ClusterContext(Context):
    """Cheap to make: the snapshot is read when first needed. It and all that is `cached` are shared in the process."""

    is_simulated = False
    """Its snapshot is what a scenario made of `stored`, so nothing computed from it may be stored as that one's."""

    def __init__(self, cluster: Cluster, stored: StoredSnapshot) -> None:
        self.cluster = cluster
        self.stored = stored

    @cached_property
    def _remembered(self) -> memo.Remembered:
        """Only when something is read, as a place in the memory can cost another snapshot its own."""
        return memo.remembered(self.stored)

    @cached_property
    def _values(self) -> memo.Memo:
        return self._remembered.values(self.cluster.revision)

    @cached_property
    def as_taken(self) -> Snapshot:
        """The snapshot without any usage filled in from the history."""
        return self._remembered.snapshot.get(None, lambda: snapshots.load(self.stored))

    @cached_property
    def snapshot(self) -> Snapshot:  # type: ignore[override]
        return self.cached("snapshot", lambda: usage_store.with_usage(self.cluster, self.as_taken))

    @cached_property
    def usage(self) -> History:
        return self.cached("usage", lambda: usage_store.history_before(self.cluster, self.snapshot))

    @cached_property
    def prices(self) -> Prices:
        return self.cached("prices", lambda: prices_of(self.cluster))

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Kept until usage or prices change. A value that depends on the viewer needs their scope in its key."""
        return self._values.get(key, compute)


def context_for(cluster: Cluster, snapshot_id: int | None = None) -> ClusterContext:
    """Of the snapshot with this id, or the latest. Raises `NoSnapshot`."""
    return ClusterContext(cluster, snapshots.find(cluster, snapshot_id))
