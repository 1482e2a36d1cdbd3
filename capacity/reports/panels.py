"""Places on a page that other modules fill."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Concatenate, Generic, Literal, ParamSpec

from django.http import Http404, HttpResponse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from capacity.kube.message import Ref
from capacity.reports.visit import Visit

Subject = ParamSpec("Subject")
Place = Literal["actions", "stats", "cards", "wide"]
"""Buttons beside the heading; tiles in the row of figures; half-width cards; full-width sections below those."""
_WORKING = SafeString('<span class="muted" role="status"><span class="spinner"></span> Working it out…</span>')


class Awaiting(SafeString):
    """What a panel returns until background work is done, so that the page asks for it again. Not for lazy ones."""


@dataclass(frozen=True)
class _Panel:
    draw: Callable[..., str]
    place: Place
    order: int
    lazy: bool

    @property
    def name(self) -> str:
        return f"{self.draw.__module__.rpartition('.')[2]}.{self.draw.__name__}"


class Panels(Generic[Subject]):
    """A panel is a function of the `Visit` and the page's subject. It returns safe HTML, or "" to stay away."""

    def __init__(self) -> None:
        self._panels: list[_Panel] = []

    def add(
        self, place: Place = "cards", *, order: int = 50, lazy: bool = False
    ) -> Callable[[Callable[Concatenate[Visit, Subject], str]], Callable[Concatenate[Visit, Subject], str]]:
        """A `lazy` panel is fetched once the page is shown: for one that can take more than some 30 ms."""

        def register(draw: Callable[Concatenate[Visit, Subject], str]) -> Callable[Concatenate[Visit, Subject], str]:
            self._panels.append(_Panel(draw, place, order, lazy))
            self._panels.sort(key=lambda panel: (panel.order, panel.name))
            return draw

        return register

    def render(
        self, visit: Visit, template: str, values: Mapping[str, object], *subject: Subject.args, **_: Subject.kwargs
    ) -> HttpResponse:
        """The page with `panels.PLACE` filled, or the one lazy panel that its address asks for."""
        if wanted := visit.request.GET.get("panel"):
            for panel in self._panels:
                if panel.name == wanted:
                    html = panel.draw(visit, *subject)
                    return HttpResponse(status=204) if isinstance(html, Awaiting) else HttpResponse(html)
            raise Http404
        places: dict[Place, list[str]] = {}
        for panel in self._panels:
            html = _placeholder(visit, panel) if panel.lazy else panel.draw(visit, *subject)
            if isinstance(html, Awaiting):
                html = _fetched(visit, panel, "awaiting", "every 5s", html)
            places.setdefault(panel.place, []).append(html)
        return visit.render(template, {**values, "panels": places})


def _placeholder(visit: Visit, panel: _Panel) -> str:
    css = {"actions": "visually-hidden", "stats": "stat"}.get(panel.place, "card")
    return _fetched(visit, panel, css, "load", _WORKING)


def _fetched(visit: Visit, panel: _Panel, css: str, trigger: str, meanwhile: SafeString) -> str:
    query = visit.request.GET.copy()
    query["panel"] = panel.name
    markup = '<div class="{}" hx-get="?{}" hx-trigger="{}" hx-swap="outerHTML">{}</div>'
    return format_html(markup, css, query.urlencode(), trigger, meanwhile)


OVERVIEW: Panels[[]] = Panels()
OVERCOMMIT: Panels[[]] = Panels()
QUOTAS: Panels[[]] = Panels()
NODE: Panels[[str]] = Panels()
NAMESPACE: Panels[[str]] = Panels()
NAMESPACE_QUOTAS: Panels[[str]] = Panels()
WORKLOAD: Panels[[Ref]] = Panels()
