"""A cluster with a scheduler: where a pod may go, and where it would."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias

import numpy as np

from capacity.kube.ledger import Ints, Mask
from capacity.kube.pod import Pod
from capacity.kube.snapshot import Snapshot
from capacity.scheduling.garbage import collection_paused
from capacity.scheduling.profile import Profile
from capacity.scheduling.reasons import Explanation, explain
from capacity.scheduling.sampling import Sampler
from capacity.scheduling.scoring.resources import ResourceScores
from capacity.scheduling.state.cluster import Cluster
from capacity.scheduling.state.storage import ephemeral_claims
from capacity.scheduling.state.topology import Floats

Score: TypeAlias = Callable[[Pod, Ints], Floats]
"""Given the indexes of the nodes that may take the pod, a number for each. The highest wins."""
Placement: TypeAlias = Literal["scheduler", "packed"] | Score


class Simulation(Cluster):
    """Without a seed, every node is scored and a tie goes to the first. With one, it draws as the scheduler does."""

    @collection_paused()
    def __init__(self, snapshot: Snapshot, seed: int | None = None) -> None:
        super().__init__(snapshot)
        self._sampler = None if seed is None else Sampler(snapshot.nodes, seed)
        self._resource_scores = ResourceScores(self.room, snapshot.ledger)
        self._profiles: dict[Hashable, Profile] = {}
        self._explained_at = self.clock
        self._standings: dict[Profile, Hashable] = {}
        self._explanations: dict[Hashable, Explanation] = {}

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        """Draws with this seed for as long as it lasts."""
        before, self._sampler = self._sampler, Sampler(self.start.nodes, seed)
        try:
            yield
        finally:
            self._sampler = before

    def profile(self, pod: Pod) -> Profile:
        if pod.shape.spec.volumes and ephemeral_claims(pod):
            return Profile(self, pod)
        key = (self.census.cohort(pod), pod.claims, pod.pinned_to)
        profile = self._profiles.get(key)
        if profile is None:
            profile = self._profiles[key] = Profile(self, pod)
        return profile

    def feasible(self, pod: Pod) -> Mask:
        """Where one more pod like this may run. The mask is the caller's to change."""
        return self.profile(pod).feasible()

    def feasible_nodes(self, pod: Pod) -> list[str]:
        return [self.nodes[node].name for node in np.flatnonzero(self.feasible(pod)).tolist()]

    def scores(self, pod: Pod, nodes: Ints) -> Floats:
        """The default scheduler's totals for these nodes, less what it gives to all of them alike."""
        profile = self.profile(pod)
        return _with_preferences(self._resource_scores.default(profile.demand)[nodes], profile, nodes)

    def choose(self, pod: Pod, placement: Placement = "scheduler", among: Mask | None = None) -> int | None:
        """The node that the pod would go to, without preemption."""
        profile = self.profile(pod)
        feasible = profile.feasible(among)
        nodes = self._sampler.sample(feasible, self.nodes.present) if self._sampler else feasible.nonzero()[0]
        if len(nodes) <= 1:
            return int(nodes[0]) if len(nodes) else None
        if placement == "scheduler":
            return self._schedulers_choice(profile, nodes)
        if placement == "packed":
            return self._best(nodes, self._resource_scores.packed(profile.demand, nodes))
        return self._best(nodes, placement(pod, nodes))

    def place(self, pod: Pod, placement: Placement = "scheduler", among: Mask | None = None) -> Pod | None:
        """Chooses and binds. If no node takes the pod, nothing changes."""
        node = self.choose(pod, placement, among)
        return None if node is None else self.bind(pod, node)

    def explain(self, pod: Pod) -> Explanation:
        """Replicas share a profile, and many profiles stand alike, so few explanations are worked out."""
        if self._explained_at != self.clock:
            self._explained_at, self._standings, self._explanations = self.clock, {}, {}
        profile = self.profile(pod)
        if (standing := self._standings.get(profile)) is None:
            standing = self._standings[profile] = profile.standing()
        if standing not in self._explanations:
            self._explanations[standing] = explain(self, profile.demand, profile.rules)
        return self._explanations[standing]

    def _schedulers_choice(self, profile: Profile, nodes: Ints) -> int:
        scores = self._resource_scores.default(profile.demand)[nodes]
        leader = self._best(nodes, scores)
        for preference, _ in profile.preferences():
            if not preference.is_content(leader, nodes):
                return self._best(nodes, _with_preferences(scores, profile, nodes))
        return leader

    def _best(self, nodes: Ints, scores: Floats) -> int:
        return nodes.item(self._sampler.best(scores) if self._sampler else scores.argmax())


def _with_preferences(total: Floats, profile: Profile, nodes: Ints) -> Floats:
    for preference, weight in profile.preferences():
        scores = preference.score(nodes)
        if scores is not None:
            total += scores * float(weight)
    return total
