"""The engine beside kube-scheduler on random clusters: python -m tests.lab.differential CLUSTERS PROBES_EACH

Every probe compares the feasible nodes. Some go on to compare every node's score, the counts in a refusal, or the
victims of a preemption. Pods that the scheduler binds or evicts are bound or evicted in the simulation too.
"""

import json
import re
import sys
import time
from collections import Counter

import numpy as np

from capacity.kube.objects.meta import LabelSelector
from capacity.kube.selectors import selects
from capacity.scheduling import Simulation
from capacity.scheduling.filters import FILTERS
from capacity.scheduling.preemption import find_victims
from capacity.scheduling.state.nodes import all_of
from capacity.scheduling.state.storage import is_bound
from tests.builders import snapshot
from tests.lab.control_plane import ControlPlane
from tests.lab.extender import ANY_NODE, SCHEDULER_NAME
from tests.lab.random_cluster import PRIORITIES, RandomCluster

PREEMPTING = "preempting"
FINAL_SCORE = re.compile(r'final score for pod" pod="[^/]+/([^"]+)" node="([^"]+)" score=(\d+)')
NOT_TRIED_YET = re.compile("scheduling gates|waiting for ephemeral volume|error getting PVC")
REASONS = {
    "cordoned": "node(s) were unschedulable",
    "tainted": "node(s) had untolerated taint",
    "outside its node selector or affinity": "node(s) didn't match Pod's node affinity/selector",
    "with its host port taken": "node(s) didn't have free ports",
    "short of CPU": "Insufficient cpu",
    "short of memory": "Insufficient memory",
    "out of pod slots": "Too many pods",
    "out of volume slots": "node(s) exceed max volume count",
}


class Oracle(ControlPlane):
    """Its scheduler logs each node's score, and has a second profile that preempts."""

    read_up_to = 0

    def run(self, name, *flags):
        if name == "kube-scheduler":
            path = self.folder / "scheduler.json"
            config = json.loads(path.read_text())
            config["profiles"].append({"schedulerName": PREEMPTING})
            path.write_text(json.dumps(config))
            # Victims are then marked before the preemptor's status is written, so there is nothing to wait for.
            flags += ("--vmodule=schedule_one=10", "--feature-gates=SchedulerAsyncPreemption=false")
        super().run(name, *flags)

    def submit(self, item, scheduler, may_bind):
        """The pod once the scheduler has judged it."""
        meta = item["metadata"]
        self.extender.wanted[meta["name"]] = ANY_NODE if may_bind else None
        spec = item["spec"] | {"schedulerName": scheduler}
        pods = f"/api/v1/namespaces/{meta['namespace']}/pods"
        path = f"{pods}/{meta['name']}"
        if spec.get("schedulingGates") or not any("ephemeral" in volume for volume in spec.get("volumes", ())):
            self.api(pods, {"metadata": meta, "spec": spec})
            return self._once_judged(path)
        # Held back until its claims exist, or it would fail and have to sit out a back-off.
        made = self.api(pods, {"metadata": meta, "spec": spec | {"schedulingGates": [{"name": "example.com/claims"}]}})
        self._make_ephemeral_claims(made)
        self.api(path, made | {"spec": made["spec"] | {"schedulingGates": []}}, "PUT")
        while NOT_TRIED_YET.search(refusal(judged := self.api(path))):
            time.sleep(0.005)
        return judged

    def _make_ephemeral_claims(self, pod):
        meta = pod["metadata"]
        owner = {"apiVersion": "v1", "kind": "Pod", "name": meta["name"], "uid": meta["uid"], "controller": True}
        for volume in pod["spec"].get("volumes", ()):
            if "ephemeral" in volume:
                named = {"metadata": {"name": f"{meta['name']}-{volume['name']}", "ownerReferences": [owner]}}
                claim = volume["ephemeral"]["volumeClaimTemplate"] | named
                self.api(f"/api/v1/namespaces/{meta['namespace']}/persistentvolumeclaims", claim)

    def scores(self, name):
        with (self.folder / "kube-scheduler.log").open() as log:
            log.seek(self.read_up_to)
            found, self.read_up_to = FINAL_SCORE.findall(log.read()), log.tell()
        return {node: int(score) for pod, node, score in found if pod == name}

    def victims(self):
        """The pods that the scheduler has marked as preempted."""
        return {
            (pod["metadata"]["namespace"], pod["metadata"]["name"])
            for pod in self.api("/api/v1/pods")["items"]
            if any(each.get("reason") == "PreemptionByScheduler" for each in pod["status"].get("conditions", ()))
        }


def refusal(pod):
    return pod["status"]["conditions"][0].get("message", "")


class Comparison:
    """`seen` counts what was compared, and `faults` has a line for each disagreement."""

    def __init__(self):
        self.seen, self.faults = Counter(), []

    def run(self, seed, probes):
        self.seed, cluster = seed, RandomCluster(seed)
        self.simulation = Simulation(snapshot(cluster.items))
        self.owners = [item for item in cluster.items if item["kind"] == "ReplicaSet"]
        with Oracle(cluster.items) as self.oracle:
            self.oracle.start_scheduler()
            for number in range(probes):
                self._probe(cluster.newcomer(), may_bind=number % 4 == 0)

    def _pod(self, item, priority_class):
        item["spec"] |= {"priorityClassName": priority_class, "priority": PRIORITIES[priority_class]}
        return snapshot(item, self.owners).pods[0]

    def _expect(self, what, pod, ours, theirs):
        self.seen[what] += 1
        if ours != theirs:
            self.faults.append(
                f"cluster {self.seed}, {pod.name}, {what}: ours {ours}, the scheduler's {theirs}. {self.said}"
            )

    def _probe(self, item, may_bind):
        simulation, oracle = self.simulation, self.oracle
        # Nothing preempts a probe that stays: it has no start time, so its place among victims would be chance.
        pod = self._pod(item, "top")
        # No controller runs that would bind a claim.
        all_bound = all(map(is_bound, simulation.storage.claims_of(pod)))
        judged = oracle.submit(item, SCHEDULER_NAME, may_bind and all_bound)
        self.said = refusal(judged)
        feasible = sorted(oracle.extender.passed.pop(pod.name, ()))
        self._expect("feasible nodes", pod, simulation.feasible_nodes(pod), feasible)
        self._note_rules(pod)
        if node := judged["spec"].get("nodeName"):
            self._compare_scores(pod, oracle.scores(pod.name))
            simulation.bind(pod, simulation.index[node])
            return
        oracle.delete_pod(pod.namespace, pod.name)
        if not feasible:
            self._compare_reasons(pod, self.said)
            if all_bound and not pod.shape.spec.scheduling_gates and not self._is_miscounted(pod):
                self._compare_preemption(item)

    def _note_rules(self, pod):
        """A rule is tried properly when it alone closes a node, and when it leaves open one that the pod may use."""
        simulation = self.simulation
        rules = {each.__name__: rule for each in FILTERS if (rule := each(simulation, pod))}
        verdicts = {name: [verdict.allowed for verdict in rule.judge()] for name, rule in rules.items()}
        masks = {name: all_of([simulation.nodes.everywhere, *allowed]) for name, allowed in verdicts.items()}
        refusals = np.sum([~mask for mask in masks.values()], axis=0)
        for name, mask in masks.items():
            self.seen[f"{name} refuses"] += bool((~mask & (refusals == 1)).any())
            self.seen[f"{name} passes"] += bool((refusals == 0).any())

    def _compare_scores(self, pod, theirs):
        # In v1.34.3, LeastAllocated alone overlooks a newcomer's pod-level requests.
        if theirs and not pod.shape.spec.resources:
            names = sorted(theirs)
            ours = self.simulation.scores(pod, np.array([self.simulation.index[name] for name in names]))
            best = max(theirs.values())
            self._expect("scores", pod, (ours - ours.max()).tolist(), [theirs[name] - best for name in names])
            self._expect("best node", pod, theirs.get(self.simulation.nodes[self.simulation.choose(pod)].name), best)

    def _compare_reasons(self, pod, message):
        counts = Counter(self.simulation.explain(pod).counts)
        if unreachable := counts.pop("unreachable", 0):
            counts["tainted"] += unreachable
        # The scheduler skips the nodes that a pod's `matchFields` rules out, and does not count them by reason.
        if counts and "didn't satisfy plugin" not in message:
            theirs = {
                ours: sum(map(int, re.findall(rf"(\d+) {re.escape(words)}", message)))
                for ours, words in REASONS.items()
            }
            self._expect(
                "reasons", pod, +Counter({reason: counts.get(reason, 0) for reason in REASONS}), +Counter(theirs)
            )

    def _is_miscounted(self, pod):
        """When it tries victims, v1.34.3 takes off a spread's count even matching pods that it had not counted."""
        pods = [other for other in self.simulation.snapshot().pods if other.namespace == pod.namespace]
        selectors = [each.label_selector for each in pod.shape.spec.topology_spread_constraints]
        uncounted = [other for other in pods if other.terminating]
        return LabelSelector() in selectors or any(selects(s, other.labels) for s in selectors for other in uncounted)

    def _compare_preemption(self, item):
        simulation, oracle = self.simulation, self.oracle
        item["metadata"]["name"] += "-urgent"
        pod = self._pod(item, "high")
        ours = find_victims(simulation, pod)
        node = oracle.submit(item, PREEMPTING, may_bind=False)["status"].get("nominatedNodeName")
        oracle.delete_pod(pod.namespace, pod.name)
        victims = oracle.victims() if node else set()
        expected = (simulation.nodes[ours.node].name, {(v.namespace, v.name) for v in ours.victims}) if ours else None
        self._expect("preemption" if node else "no preemption", pod, expected, (node, victims) if node else None)
        for victim in simulation.pods_on(simulation.index[node]) if node else ():
            if (victim.namespace, victim.name) in victims:
                oracle.delete_pod(victim.namespace, victim.name)
                simulation.evict(victim)


def main(clusters, probes):
    comparison = Comparison()
    for seed in range(clusters):
        comparison.run(seed, probes)
    print(*(f"{count:6,} {what}" for what, count in sorted(comparison.seen.items())), *comparison.faults, sep="\n")
    print(f"{comparison.seen['feasible nodes']:,} probes, {len(comparison.faults)} disagreements")
    sys.exit(bool(comparison.faults))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:])) if len(sys.argv) == 3 else sys.exit(__doc__)
