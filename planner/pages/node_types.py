"""The Node types page."""

from django import forms
from django.http import HttpResponse

from capacity.kube.quantity import CPU, MEMORY
from capacity.reports import charts, navigation
from capacity.reports.redaction import visible
from capacity.reports.routing import cluster_page
from capacity.reports.visit import Visit
from planner.catalogue.node_types import ranking, scenario_for
from planner.links import builder_url, run_button
from planner.steps.node_types import ANY_ARCHITECTURE, Ranking, TypeRow
from planner.steps.repack import MAX_FILL
from planner.tasks.node_types import pools_by_cost

BARS = 10
DEAREST_PLOTTED = 1.5
"""Times the present cost. Dearer types would flatten the part that matters."""
FILLS = (0.7, 0.8, MAX_FILL, 1.0)
NOTES_SHOWN = 20

navigation.register(navigation.Entry("Node types", "node-types", "Optimize", icon="cpu", order=25))


class ChoiceForm(forms.Form):
    pool = forms.ChoiceField()
    types = forms.CharField(
        required=False, max_length=1000, widget=forms.TextInput({"placeholder": "such as m6*, c7*"})
    )
    architecture = forms.ChoiceField(
        required=False, choices=[("", "As now"), ("amd64", "amd64"), ("arm64", "arm64"), (ANY_ARCHITECTURE, "Any")]
    )
    max_fill = forms.TypedChoiceField(
        label="Filled up to", coerce=float, choices=[(str(fill), f"{fill:.0%}") for fill in FILLS]
    )

    def __init__(self, visit: Visit, pools: list[str]) -> None:
        super().__init__({"pool": pools[0], "max_fill": str(MAX_FILL), **visit.request.GET.dict()})
        self.fields["pool"] = forms.ChoiceField(choices=[(pool, pool) for pool in pools])


@cluster_page("node-types/", "node-types")
def node_types_page(visit: Visit) -> HttpResponse:
    """The page comes at once, and fetches the ranking."""
    if not (pools := pools_by_cost(visit.context)):
        return visit.render("cost/node_types.html")
    form = ChoiceForm(visit, pools)
    if not form.is_valid():
        return visit.render("cost/node_types.html", {"form": form})
    if "ranking" not in visit.request.GET:
        url = visit.url("node-types", ranking=1, **form.cleaned_data)
        return visit.render("cost/node_types.html", {"form": form, "url": url})
    found = visible(ranking(visit.context, **form.cleaned_data), visit.scope)
    return visit.render("cost/ranking.html", {"ranking": found, **form.cleaned_data, **_answer(visit, found)})


def _answer(visit: Visit, found: Ranking) -> dict[str, object]:
    pool = (node for node in visit.context.snapshot.nodes if node.pool == found.pool)
    values: dict[str, object] = {
        "has_catalogue": any(each.has_size for each in visit.context.prices.types),
        "unpriced": visit.context.prices.unpriced(pool),
        "kept": found.kept[:NOTES_SHOWN],
        "unfit": found.unfit[:NOTES_SHOWN],
    }
    if not found.rows:
        return values
    best = found.rows[0]
    return values | {
        "best": best,
        "saving": found.cost - best.cost,
        "same_type": next((row for row in found.rows if row.current and row is not best), None),
        "button": run_button(visit, *scenario_for(best), label=f"Simulate {best.name}"),
        "plot": _plot(visit, found),
        "stranded": _stranded(found.rows[:BARS]),
    }


def _plot(visit: Visit, found: Ranking) -> charts.Figure:
    figure = charts.Figure("Monthly cost against fill, for each type", charts.money(found.cost.currency))
    ceiling = DEAREST_PLOTTED * max(found.cost.monthly, found.rows[0].cost.monthly)
    best, *rest = (row for row in found.rows if row.cost.monthly <= ceiling)
    series = (
        ("Other types", [row for row in rest if not row.current], "requested", "circle"),
        ("In the pool now", [row for row in rest if row.current], "text", "square"),
        ("Cheapest", [best], "good", "diamond"),
    )
    for name, rows, colour, symbol in series:
        is_labelled = rows == [best]
        figure.line(
            name,
            [50 * (row.fill[CPU] + row.fill[MEMORY]) for row in rows],
            [row.cost.monthly for row in rows],
            mode="markers+text" if is_labelled else "markers",
            marker={"color": charts.colour(colour), "symbol": symbol, "size": 8 if symbol == "circle" else 12},
            text=[charts.text(row.name) for row in rows],
            textposition="bottom center",
            cliponaxis=False,
            hovertemplate="%{text}: %{y} a month, %{x} full<extra></extra>",
            meta={"links": [builder_url(visit, *scenario_for(row)) for row in rows]},
        )
    across = {"ticksuffix": "%", "hoverformat": ".0f"}
    figure.layout |= {
        "xaxis": across,
        "yaxis": figure.unit.axis() | {"rangemode": "normal"},
        "hovermode": "closest",
        "height": 400,
    }
    return figure.level(found.cost.monthly, "Now")


def _stranded(rows: list[TypeRow]) -> charts.Figure:
    figure = charts.ranking("The share of CPU and memory that each type strands", charts.SHARE, len(rows), stacked=True)
    for resource, label, colour in ((CPU, "CPU", "series-1"), (MEMORY, "Memory", "series-2")):
        shares = [row.stranded[resource] / (row.allocatable[resource] or 1) for row in rows]
        figure.bars(label, [row.name for row in rows], shares, colour)
    return figure
