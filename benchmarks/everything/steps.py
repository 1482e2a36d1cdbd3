"""Every scenario step, from a snapshot that was just loaded to the whole result."""

from collections.abc import Iterator
from functools import partial

from benchmarks.everything.subjects import Subject, Timing, cold
from benchmarks.scenarios import scenarios
from capacity.inventory.contexts import ClusterContext, context_for
from capacity.inventory.models import Cluster
from planner.steps.document import read_scenario
from planner.steps.registry import STEPS
from planner.steps.runner import run


def _loaded(cluster: Cluster) -> ClusterContext:
    context = context_for(cluster)
    context.snapshot.require_pods()
    return context


def timings(subject: Subject) -> Iterator[Timing]:
    cluster = Cluster.objects.get(name=subject.cluster)
    examples = scenarios(context_for(cluster).snapshot)
    if untimed := STEPS.keys() - {key for steps in examples.values() for step in steps for key in step}:
        raise RuntimeError(f"benchmarks/scenarios.py has no example of {sorted(untimed)}.")
    for title, steps in examples.items():
        scenario = read_scenario({"steps": steps})
        yield Timing("step", title, cold(subject, lambda scenario=scenario: partial(run, scenario, _loaded(cluster))))
