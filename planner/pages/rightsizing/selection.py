"""What the rightsizing page's address asks for: the choices, the workloads in view, and which are ticked."""

from functools import cached_property

import msgspec

from capacity.inventory.memo import Memo
from capacity.kube.errors import HeadroomError
from capacity.reports.visit import Visit
from planner.catalogue.rightsizing import advice_for
from planner.links import Steps
from planner.pages.rightsizing.survey import Survey
from planner.rightsizing.choices import Choices
from planner.rightsizing.rows import Advice

SURVEYS_KEPT = 16


class Selection:
    """Every workload is ticked but those in `flipped`, or with `ticks=none`, only those."""

    def __init__(self, visit: Visit, namespace: str = "") -> None:
        given = visit.request.GET
        self.visit = visit
        self.namespace = namespace or given.get("namespace", "")
        if self.namespace:
            visit.require_namespace(self.namespace)
        self.ticks_all = given.get("ticks") != "none"
        self.flipped = set(filter(None, given.get("flipped", "").split(",")))
        try:
            self.choices = msgspec.convert({name: value for name, value in given.dict().items() if value}, Choices)
        except msgspec.ValidationError as error:
            raise HeadroomError(f"{str(error).replace('$.', '')}.") from error

    @cached_property
    def survey(self) -> Survey:
        """Advice names nothing outside its own namespace, so choosing by namespace is all the redaction needed."""
        context, scope = self.visit.context, self.visit.scope

        def make() -> Survey:
            seen = [each for each in advice_for(context, self.choices) if scope.may_see(each.namespace)]
            return Survey(seen, self.namespace)

        # In a memory of their own, or a walk through the namespaces would push everything else out.
        return context.cached(Survey, lambda: Memo(SURVEYS_KEPT)).get((self.choices, scope, self.namespace), make)

    @cached_property
    def ticked(self) -> list[Advice]:
        return list(filter(self.is_ticked, self.survey.changing))

    def is_ticked(self, advice: Advice) -> bool:
        return self.ticks_all != (bool(self.flipped) and advice.key in self.flipped)

    @property
    def options(self) -> dict[str, str]:
        """As the reports and the step take them."""
        chosen: dict[str, str] = msgspec.to_builtins(self.choices)
        return chosen | ({"namespace": self.namespace} if self.namespace else {})

    @property
    def steps(self) -> Steps:
        flipped = sorted(self.flipped.intersection(each.key for each in self.survey.changing))
        which = {"skip" if self.ticks_all else "only": flipped} if flipped else {}
        return [{"rightsize": {**self.options, **which}}, {"consolidate": {}}]
