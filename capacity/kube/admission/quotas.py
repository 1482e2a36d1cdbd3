"""ResourceQuota: how much of each is used, kept up to date as pods come and go."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from copy import copy
from functools import cached_property
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from capacity.kube.admission import quota_charges as charges
from capacity.kube.admission.refusal import Refusal
from capacity.kube.message import Message, Ref
from capacity.kube.objects.policies import Quota, QuotaStatus
from capacity.kube.pod import Pod, Shape
from capacity.kube.quantity import Amount, parse_amount, write
from capacity.kube.snapshot import Snapshot
from capacity.kube.units import format_value


class Account:
    """One quota. An entry of `hard` is missing from `used` where its use is unknown."""

    def __init__(self, quota: Quota) -> None:
        self.quota = quota
        self.ref = Ref(quota.namespace, "ResourceQuota", quota.name)
        self.scopes = charges.scopes_of(quota)
        self.hard = parse_amount(quota.spec.hard)
        self.used = {name: value for name, value in parse_amount(quota.status.used).items() if name in self.hard}

    def covers(self, shape: Shape) -> bool:
        return not self.scopes or all(charges.in_scope(scope, shape) for scope in self.scopes)

    def left(self, entry: str) -> int:
        return max(self.hard[entry] - self.used[entry], 0)

    def forked(self) -> "Account":
        other = copy(self)
        other.used = dict(self.used)
        return other


class Room(msgspec.Struct, frozen=True):
    """How many more pods of a shape the tightest entry of any quota admits, and what it says to the next."""

    count: int
    quota: Ref
    entry: str
    reason: Message


class _Line(NamedTuple):
    """What one object costs under one entry of one of its namespace's quotas."""

    account: int
    entry: str
    amount: int


class Quotas:
    """Every quota whose scopes match a pod applies on its own. A namespace is only worked out when asked about."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._quotas: dict[str, list[Quota]] = defaultdict(list)
        for quota in snapshot.quotas:
            self._quotas[quota.namespace].append(quota)
        self._accounts: dict[str, list[Account]] = {}
        self._original: Quotas | None = None
        self._bills: dict[Shape, tuple[list[_Line], Room | None]] = {}

    def accounts(self, namespace: str) -> list[Account]:
        """Use is what each quota's status says, and is computed for the entries that it leaves out."""
        if namespace not in self._accounts:
            self._accounts[namespace] = (
                [account.forked() for account in self._original.accounts(namespace)]
                if self._original
                else [self._opened(quota) for quota in self._quotas.get(namespace, ())]
            )
        return self._accounts[namespace]

    def room(self, shape: Shape) -> Room | None:
        """For an admitted shape. None if no quota limits it."""
        if shape.namespace not in self._quotas:
            return None
        lines, barred = self._bill(shape)
        return barred or self._tightest(shape.namespace, lines)

    def object_room(self, namespace: str, charge: Amount) -> Room | None:
        """The same for something other than a pod."""
        return self._tightest(namespace, list(self._lines(namespace, charge, None)))

    def _tightest(self, namespace: str, lines: list[_Line]) -> Room | None:
        if not lines:
            return None
        accounts = self.accounts(namespace)
        index, entry, amount = min(lines, key=lambda line: accounts[line.account].left(line.entry) // line.amount)
        account = accounts[index]
        return Room(account.left(entry) // amount, account.ref, entry, _exceeded(account, entry, amount))

    def charge(self, shape: Shape) -> None:
        """Counts one new pod, or raises `Refusal`."""
        if (namespace := shape.workload.namespace) in self._quotas:
            lines, barred = self._bill(shape)
            if barred:
                raise Refusal(barred.reason)
            self._charge(namespace, lines)

    def release(self, pod: Pod) -> None:
        self._count(pod, -1)

    def restore(self, pod: Pod) -> None:
        """Takes back a `release`, whatever the quotas have left."""
        self._count(pod, 1)

    def _count(self, pod: Pod, times: int) -> None:
        if (namespace := pod.shape.workload.namespace) in self._quotas and not self._is_overdue(pod):
            self._add(namespace, self._bill(pod.shape)[0], times)

    def charge_object(self, namespace: str, charge: Amount) -> None:
        """Counts something other than a pod, which only quotas without scopes do. Raises `Refusal`."""
        self._charge(namespace, list(self._lines(namespace, charge, None)))

    def forked(self) -> "Quotas":
        other = copy(self)
        other._accounts = {name: [each.forked() for each in accounts] for name, accounts in self._accounts.items()}
        return other

    def scratch(self) -> "Quotas":
        """A quicker fork, which copies a namespace only when asked about it. This one must not change meanwhile."""
        other = copy(self)
        other._accounts, other._original = {}, self
        return other

    def current(self) -> tuple[Quota, ...]:
        """The quotas, each with its status as it now stands."""
        return tuple(
            quota
            for namespace, quotas in self._quotas.items()
            for quota in (map(_with_status, self._accounts[namespace]) if namespace in self._accounts else quotas)
        )

    def _charge(self, namespace: str, lines: list[_Line]) -> None:
        accounts = self.accounts(namespace)
        for index, entry, amount in lines:
            if amount > accounts[index].left(entry):
                raise Refusal(_exceeded(accounts[index], entry, amount))
        self._add(namespace, lines, 1)

    def _add(self, namespace: str, lines: list[_Line], times: int) -> None:
        accounts = self.accounts(namespace)
        for index, entry, amount in lines:
            used = accounts[index].used
            used[entry] = max(used[entry] + amount * times, 0)

    def _bill(self, shape: Shape) -> tuple[list[_Line], Room | None]:
        if shape not in self._bills:
            lines = list(self._lines(shape.namespace, charges.pod_charge(shape), shape))
            self._bills[shape] = lines, next(self._bars(shape), None)
        return self._bills[shape]

    def _lines(self, namespace: str, charge: Mapping[str, int], shape: Shape | None) -> Iterator[_Line]:
        for index, account in enumerate(self.accounts(namespace)):
            if account.covers(shape) if shape else not account.scopes:
                yield from (_Line(index, entry, charge[entry]) for entry in account.used if charge.get(entry))

    def _bars(self, shape: Shape) -> Iterator[Room]:
        for account in self.accounts(shape.namespace):
            for entry in account.hard if account.covers(shape) else ():
                if container := charges.unstated(shape.spec, entry):
                    reason = Message(
                        "Quota ", account.ref, f" counts {entry}, which container {container} does not set."
                    )
                    yield Room(0, account.ref, entry, reason)

    def _opened(self, quota: Quota) -> Account:
        account = Account(quota)
        knowable = [
            entry
            for entry in account.hard
            if entry not in account.used and charges.charged_kind(entry) not in (None, *self._snapshot.unknown)
        ]
        if knowable:
            total = self._pod_use(account) + (Counter() if account.scopes else self._object_use(quota.namespace))
            account.used |= {entry: total[entry] for entry in knowable}
        return account

    def _pod_use(self, account: Account) -> Counter[str]:
        total: Counter[str] = Counter()
        for shape, holds, count in self._pod_counts[account.ref.namespace]:
            if account.covers(shape):
                for entry, amount in (charges.pod_charge(shape) if holds else {charges.COUNT_PODS: 1}).items():
                    total[entry] += amount * count
        return total

    def _object_use(self, namespace: str) -> Counter[str]:
        total = Counter(self._claim_and_service_use[namespace])
        for kind, counts in self._snapshot.object_counts.items():
            if kind not in ("PersistentVolumeClaim", "Service"):
                total.update(dict.fromkeys(charges.object_charge(kind), counts.get(namespace, 0)))
        return total

    @cached_property
    def _pod_counts(self) -> dict[str, list[tuple[Shape, bool, int]]]:
        """By namespace: a shape, whether the pods still hold resources, and how many they are."""
        snapshot = self._snapshot
        overdue = [pod for pod in snapshot.pods if pod.deleted is not None and self._is_overdue(pod)]
        holding = Counter([pod.shape for pod in snapshot.pods])
        holding.subtract(pod.shape for pod in overdue)
        spent = Counter(pod.shape for pod in (*overdue, *snapshot.finished_pods))
        by_namespace = defaultdict(list)
        for holds, counts in ((True, holding), (False, spent)):
            for shape, count in counts.items():
                by_namespace[shape.workload.namespace].append((shape, holds, count))
        return by_namespace

    @cached_property
    def _claim_and_service_use(self) -> dict[str, Counter[str]]:
        use: dict[str, Counter[str]] = defaultdict(Counter)
        for claim in self._snapshot.claims:
            if claim.namespace in self._quotas:
                use[claim.namespace].update(charges.claim_charge(claim))
        for service in self._snapshot.services:
            if service.namespace in self._quotas:
                use[service.namespace].update(charges.service_charge(service))
        return use

    def _is_overdue(self, pod: Pod) -> bool:
        """A pod that outlasts its grace period, as on a lost node, is no longer charged for."""
        return pod.deleted is not None and pod.deleted < self._snapshot.taken_at.timestamp()


def _exceeded(account: Account, entry: str, amount: int) -> Message:
    hard, asked = format_value(entry, account.hard[entry]), format_value(entry, amount)
    return Message("Quota ", account.ref, f" allows {hard} of {entry}, and has no room for {asked} more.")


def _with_status(account: Account) -> Quota:
    return replace(account.quota, status=QuotaStatus({name: write(name, used) for name, used in account.used.items()}))
