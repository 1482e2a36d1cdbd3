"""A finished run read back: its result, and the cluster as it left it."""

from collections.abc import Callable
from functools import cached_property

from django.http import Http404, HttpRequest

from capacity.accounts.access import scope_of
from capacity.inventory.contexts import ClusterContext
from capacity.inventory.memo import VALUES_PER_SNAPSHOT, Memo
from capacity.inventory.models import Cluster
from capacity.kube import document
from capacity.kube.usage.history import History
from capacity.reports.panels import Panels
from capacity.reports.redaction import visible
from capacity.reports.visit import AFTER, SNAPSHOT, Visit
from planner.access import find_run
from planner.models import ScenarioRun
from planner.steps.result import Result, StepResult
from planner.steps.stored import load_result

_results = Memo(8)
_contexts = Memo(2)


class AfterContext(ClusterContext):
    """Any report works on it. `stored`, usage history and prices are those of the snapshot that the run began with."""

    is_simulated = True

    def __init__(self, run: ScenarioRun) -> None:
        super().__init__(run.cluster, run.snapshot)
        self.run = run
        self.before = ClusterContext(run.cluster, run.snapshot)
        self._values = Memo(VALUES_PER_SNAPSHOT)
        after = ScenarioRun.objects.values_list("after", flat=True).get(pk=run.pk)
        self.is_changed = after is not None
        if after is not None:
            self.snapshot = self.as_taken = document.load(bytes(after))
        else:
            self.snapshot = self.before.snapshot

    @cached_property
    def usage(self) -> History:
        return self.before.usage


def context_after(run: ScenarioRun) -> AfterContext:
    return _contexts.get((run.pk, run.cluster.revision), lambda: AfterContext(run))


def context_asked_for(request: HttpRequest, cluster: Cluster, run_id: str) -> ClusterContext:
    """What `?after=RUN` gives any page or view of the cluster."""
    run = find_run(request, run_id)
    if run.cluster != cluster or not run.verdict:
        raise Http404("That run has no result on this cluster.")
    return context_after(run)


def whole_result(run: ScenarioRun) -> Result[StepResult]:
    """Not yet redacted."""
    stored = ScenarioRun.objects.values_list("result", flat=True)
    return _results.get(run.pk, lambda: load_result(bytes(stored.get(pk=run.pk) or b"")))


def result_for(request: HttpRequest, run: ScenarioRun) -> Result[StepResult]:
    return visible(whole_result(run), scope_of(request).at(ClusterContext(run.cluster, run.snapshot)))


def visit_before(request: HttpRequest, run: ScenarioRun) -> Visit:
    """Its links stay on the run's snapshot, unless that is still the newest."""
    visit = Visit.at(request, ClusterContext(run.cluster, run.snapshot))
    visit.pinned = {} if run.cluster.snapshots.first() == run.snapshot else {SNAPSHOT: str(run.snapshot_id)}
    return visit


class Finished:
    """What a panel of the result page is given, beside the `Visit` of the snapshot before."""

    def __init__(self, visit: Visit, run: ScenarioRun) -> None:
        self.run = run
        self.before = visit

    @cached_property
    def result(self) -> Result[StepResult]:
        """Redacted for the viewer."""
        return visible(whole_result(self.run), self.before.scope)

    @cached_property
    def after(self) -> Visit:
        """Its reports and links are of the cluster as the run left it."""
        visit = Visit(self.before.request, context_after(self.run), self.before.scope)
        visit.pinned = {AFTER: str(self.run.pk)}
        return visit


RESULT: Panels[[Finished]] = Panels()
COMPARED: dict[str, Callable[[Visit, Finished], str]] = {}
"""Further lines of the page that compares runs, by their labels."""
