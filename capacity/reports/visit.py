"""One viewer's look at one snapshot of a cluster, which is all that a page needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from capacity.accounts.access import scope_of
from capacity.accounts.scope import Scope
from capacity.inventory.clusters import find_cluster
from capacity.inventory.contexts import ClusterContext, context_for
from capacity.inventory.models import Cluster
from capacity.inventory.snapshots import NoSnapshot
from capacity.kube.errors import HeadroomError
from capacity.reports.columns import Link
from capacity.reports.definition import Report, Result
from capacity.reports.query import Query, spelled

SNAPSHOT, AFTER = "snapshot", "after"

other_contexts: dict[str, Callable[[HttpRequest, Cluster, str], ClusterContext]] = {}
"""By the parameter that asks for one instead of a stored snapshot. The planner answers to `AFTER`."""


@dataclass
class Visit:
    request: HttpRequest
    context: ClusterContext
    """The whole cluster, not yet redacted."""
    scope: Scope

    @classmethod
    def begin(cls, request: HttpRequest, cluster: Cluster) -> "Visit":
        """At the snapshot that the address asks for, or the latest. Raises `NoSnapshot`."""
        if asked := next((name for name in other_contexts if request.GET.get(name)), None):
            context = other_contexts[asked](request, cluster, request.GET[asked])
        else:
            context = context_for(cluster, snapshot_id(request.GET.get(SNAPSHOT, "")))
        return cls.at(request, context)

    @classmethod
    def at(cls, request: HttpRequest, context: ClusterContext) -> "Visit":
        return cls(request, context, scope_of(request).at(context))

    def report(self, report: Report[Result], **options: object) -> Result:
        """What this viewer may see of a report, with filters, parameters and `ordering` as in the API."""
        query = Query(report, {name.rstrip("_"): spelled(value) for name, value in options.items()})
        result: Result = query.run(self.context, self.scope)
        return result

    def require_namespace(self, name: str) -> None:
        """One that is hidden gets the same answer as one that does not exist."""
        if not self.scope.may_see(name) or name not in self.context.snapshot.namespace_labels:
            raise Http404

    @cached_property
    def pinned(self) -> dict[str, str]:
        """What a link's query needs to stay on this snapshot."""
        if self.context.is_simulated:
            return {AFTER: self.request.GET[AFTER]}
        return {SNAPSHOT: str(self.context.stored.pk)} if self.request.GET.get(SNAPSHOT) else {}

    def url(self, name: str, /, *args: str, **query: object) -> str:
        """The address of a page of this cluster, on the same snapshot."""
        # A dump can hold any name, even one that would end a path's segment.
        path = reverse(name, args=[self.context.cluster.name, *(quote(each, safe="") or "-" for each in args)])
        given = self.pinned | {key: spelled(value) for key, value in query.items() if spelled(value)}
        if query.get(SNAPSHOT):
            given.pop(AFTER, None)
        return f"{path}?{urlencode(given)}" if given else path

    def follow(self, link: Link) -> str:
        return self.url(link.page, *link.args, **link.query)

    def render(self, template: str, values: Mapping[str, object] | None = None, *, status: int = 200) -> HttpResponse:
        return render(self.request, template, self._values(values), status=status)

    def partial(self, template: str, values: Mapping[str, object] | None = None) -> SafeString:
        return mark_safe(render_to_string(template, self._values(values), self.request))

    def _values(self, values: Mapping[str, object] | None) -> dict[str, Any]:
        return {"visit": self, "cluster": self.context.cluster, "stored": self.context.stored, **(values or {})}


def cluster_named(name: str) -> Cluster:
    try:
        return find_cluster(name)
    except HeadroomError as error:
        raise Http404(str(error)) from error


def snapshot_id(text: str) -> int | None:
    if text and not (text.isascii() and text.isdigit() and len(text) < 19):
        raise NoSnapshot("A snapshot is given by its id, which the snapshots view lists.")
    return int(text) if text else None
