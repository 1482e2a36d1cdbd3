"""Manifests as `kubectl apply` takes them, reduced to the fields that Headroom reads."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias, TypeVar

import msgspec
from msgspec.structs import replace

from capacity.kube import accounting
from capacity.kube.errors import HeadroomError, did_you_mean
from capacity.kube.objects import KINDS, convert
from capacity.kube.objects.controllers import ControllerObject
from capacity.kube.objects.meta import Metadata, Object, Part
from capacity.kube.objects.pods import PodTemplate
from planner.steps.limits import MAX_MANIFESTS, MAX_NAME
from planner.steps.spelling import check_spelling

Plain: TypeAlias = dict[str, object]
P = TypeVar("P", bound=Part)

_WORKLOAD_GROUPS = ("", "apps", "batch", "policy", "autoscaling", "extensions")
_INERT_KINDS = (
    *("ConfigMap", "Secret", "ServiceAccount", "Endpoints", "Event", "PodTemplate", "ControllerRevision"),
    *("Ingress", "NetworkPolicy", "PodSecurityPolicy"),
)
"""The other kinds in those groups. They have no bearing on capacity."""
_BUILT_IN_GROUPS = frozenset(
    f"{name}.k8s.io"
    for name in (
        *("admissionregistration", "apiextensions", "apiregistration", "certificates", "coordination", "discovery"),
        *("events", "flowcontrol.apiserver", "networking", "node", "rbac.authorization", "resource", "scheduling"),
        "storage",
    )
)
"""Custom resources use that suffix too, as Spark's operator and the vertical autoscaler do."""


class Manifest(NamedTuple):
    api_version: str
    kind: str
    body: Object
    """Only its name and namespace, unless `is_modelled`."""

    @property
    def is_modelled(self) -> bool:
        return _is_modelled(self.api_version, self.kind)

    @property
    def is_custom(self) -> bool:
        """Some operator acts on it, and may make pods."""
        group = self.api_version.rpartition("/")[0]
        return "." in group and group not in _BUILT_IN_GROUPS

    def to_plain(self) -> Plain:
        fields = {key: value for key, value in plain(self.body).items() if key != "status"}
        return {"apiVersion": self.api_version, "kind": self.kind} | fields


class _Identity(Part, frozen=True):
    name: str = ""
    generate_name: str = ""
    namespace: str = ""


class _Header(Part, frozen=True):
    kind: str
    api_version: str = ""
    metadata: _Identity = _Identity()


def plain(part: Part) -> Plain:
    return msgspec.json.decode(msgspec.json.encode(part), type=Plain)


def read_manifests(documents: Iterable[Plain | None]) -> list[Manifest]:
    objects = list(_unlisted(documents))
    if not objects:
        raise HeadroomError("There is no object in `manifests`.")
    if len(objects) > MAX_MANIFESTS:
        raise HeadroomError(f"There are {len(objects):,} manifests, past the limit of {MAX_MANIFESTS:,}.")
    return [_read(number, each) for number, each in enumerate(objects, 1)]


def read_part(data: object, struct: type[P], place: str) -> P:
    """Keys that we do not read are passed over, as they must be, unless one is nearly a key that we do."""
    try:
        check_spelling(data, struct)
        part = convert(data, struct)
        if template := _template_in(part):
            accounting.pod_total(template.spec, "requests")
            accounting.pod_total(template.spec, "limits")
    except (msgspec.ValidationError, HeadroomError) as error:
        problem = str(error).replace("$.", "")
        raise HeadroomError(f"{place}: {problem}{'' if problem.endswith('?') else '.'}") from error
    return part


def _unlisted(documents: Iterable[object]) -> Iterator[object]:
    for document in documents:
        if isinstance(document, dict) and isinstance(kind := document.get("kind"), str) and kind.endswith("List"):
            items = document.get("items")
            if isinstance(items, list):
                implied = {"kind": kind.removesuffix("List"), "apiVersion": document.get("apiVersion")}
                yield from (implied | item if isinstance(item, dict) and kind != "List" else item for item in items)
                continue
        if document:
            yield document


def _read(number: int, data: object) -> Manifest:
    header = read_part(data, _Header, f"Manifest {number}")
    kind, identity = header.kind[:MAX_NAME], header.metadata
    name = identity.name or (identity.generate_name and f"{identity.generate_name}{number}")
    if not 0 < len(name) <= MAX_NAME:
        raise HeadroomError(f"Manifest {number} ({kind}) needs a metadata.name, of at most {MAX_NAME} characters.")
    if not _is_modelled(header.api_version, kind):
        if header.api_version.rpartition("/")[0] in _WORKLOAD_GROUPS and kind not in _INERT_KINDS:
            raise HeadroomError(f"Manifest {number}: there is no kind {kind!r}.{did_you_mean(kind, KINDS)}")
        return Manifest(header.api_version, kind, Object(Metadata(name, identity.namespace)))
    if kind in ("Node", "CSINode"):
        raise HeadroomError(f"{kind} {name}: add nodes with the step `add_nodes`, and dumps with `headroom import`.")
    assert isinstance(data, dict)
    body = read_part({key: data[key] for key in data if key != "status"}, KINDS[kind].struct, f"{kind} {name}")
    if isinstance(body, ControllerObject) and _template_in(body) is None:
        raise HeadroomError(f"{kind} {name} has no pod template.")
    meta = Metadata(name, identity.namespace, body.metadata.labels, body.metadata.annotations)
    return Manifest(header.api_version, kind, replace(body, metadata=meta))


def _is_modelled(api_version: str, kind: str) -> bool:
    """A custom resource can share a built-in kind's name, as Knative's Service does."""
    group = api_version.rpartition("/")[0]
    return kind in KINDS and (group in _WORKLOAD_GROUPS or group == KINDS[kind].group)


def _template_in(part: Part) -> PodTemplate | None:
    if isinstance(part, ControllerObject):
        return part.template
    return part if isinstance(part, PodTemplate) else None
