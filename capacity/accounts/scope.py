"""What a viewer may see and do."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from capacity.accounts.roles import Role, rank
from capacity.accounts.selector_text import parse_selector
from capacity.kube.selectors import selects

if TYPE_CHECKING:
    # The models import this module, and a snapshot would bring NumPy into every start of Django.
    from capacity.analysis.context import Context
    from capacity.kube.snapshot import Snapshot


@dataclass(frozen=True)
class Grant:
    """The namespaces that are named, and those that any of the label selectors picks."""

    names: frozenset[str] = frozenset()
    selectors: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.names or self.selectors)

    def __str__(self) -> str:
        return ", ".join([*sorted(self.names), *(f"labels {each}" for each in sorted(self.selectors))]) or "nothing"

    def __or__(self, other: "Grant") -> "Grant":
        return Grant(self.names | other.names, self.selectors | other.selectors)

    def namespaces(self, snapshot: "Snapshot") -> frozenset[str]:
        """Selectors judge only namespaces whose labels are known, or `env!=prod` would pick the others."""
        picked = {
            namespace.name
            for selector in map(parse_selector, self.selectors)
            for namespace in snapshot.namespaces
            if selects(selector, snapshot.namespace_labels[namespace.name])
        }
        return self.names | picked


@dataclass(frozen=True)
class Scope:
    """Hashable, so that it can be part of a cache key. Viewers with the same rights have equal scopes."""

    role: str
    grants: tuple[Grant, ...] = ()
    """A namespace must be in each of them: the user's and their token's. With none, all are visible."""

    def __str__(self) -> str:
        return f"{self.role} of {self.reach}"

    @classmethod
    def limited_to(cls, *namespaces: str) -> "Scope":
        return cls(Role.VIEWER, (Grant(frozenset(namespaces)),))

    @property
    def limited(self) -> bool:
        return bool(self.grants)

    @property
    def empty(self) -> bool:
        """Whether nothing at all was granted, as to a newcomer."""
        return not all(self.grants)

    @property
    def reach(self) -> str:
        """Its namespaces, in words."""
        if not self.limited:
            return "all namespaces"
        named = self.grants[-1].names
        certain = frozenset(filter(self.may_see, named))
        if certain != named and self.grants[0].selectors:
            return " within ".join(map(str, reversed(self.grants)))
        return str(Grant(certain, self.grants[-1].selectors))

    def allows(self, role: str) -> bool:
        return rank(self.role) >= rank(role)

    def within(self, snapshot: "Snapshot") -> "Scope":
        """With its label selectors turned into this snapshot's namespaces."""
        return replace(self, grants=tuple(Grant(grant.namespaces(snapshot)) for grant in self.grants))

    def at(self, context: "Context") -> "Scope":
        """The same, without reading the snapshot where there are no selectors."""
        return self.within(context.snapshot) if any(grant.selectors for grant in self.grants) else self

    def may_see(self, namespace: str) -> bool:
        """Label selectors grant nothing until `within` has resolved them."""
        return all(namespace in grant.names for grant in self.grants)


EVERYTHING = Scope(Role.ADMIN)
"""Of the command line and of background work."""
NOTHING = Scope.limited_to()
