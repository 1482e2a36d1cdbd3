"""A snapshot from files: whatever `kubectl get` and `kubectl cluster-info dump` write, support bundles, exports."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path, PurePosixPath

import msgspec
from msgspec.structs import replace

from capacity.collect.decoding import Json, kube_system_uid
from capacity.collect.documents import Document, as_utf8, documents_in
from capacity.collect.intake import Intake
from capacity.collect.kinds import FILE_NAMES, kind_by_path, known_kind, type_of
from capacity.collect.limits import too_deep
from capacity.collect.unpacking import File, Unpacker
from capacity.kube import document
from capacity.kube.errors import HeadroomError
from capacity.kube.objects import KINDS, Kind
from capacity.kube.snapshot import Snapshot

DUMP_COMMAND = (
    "kubectl get nodes,pods,ns,deploy,rs,sts,ds,rc,jobs,cj,quota,limits,pdb,hpa,pc,"
    "runtimeclasses,sc,pv,pvc,csinodes,svc -A -o json > dump.json"
)

_DUMP_SUFFIXES = frozenset({".json", ".yaml", ".yml"})


def read_paths(paths: Iterable[Path], taken_at: datetime | None = None) -> Snapshot:
    unpacker = Unpacker()
    return read_files((file for path in paths for file in unpacker.read(path)), taken_at)


def read_files(files: Iterable[File], taken_at: datetime | None = None) -> Snapshot:
    """From unpacked files. Unless a time is given, an export keeps its own and a dump is of now."""
    reader = DumpReader()
    for file in files:
        reader.add(file)
    return reader.snapshot(taken_at)


class DumpReader:
    """An object that is in two files counts once, as the later file has it."""

    def __init__(self) -> None:
        self.cluster_uid = ""
        """That of kube-system, if the files hold it."""
        self._intake = Intake()
        self._exports: list[Snapshot] = []
        self._present: set[str] = set()
        """The kinds of which there is an object or a typed list."""
        self._mixed: set[str] = set()
        """Those that came in a document that does not say which kinds were asked for."""

    @property
    def is_empty(self) -> bool:
        return not self._present and not self._exports

    def add(self, file: File) -> None:
        try:
            if file.data.startswith(document.MAGIC):
                self._exports.append(document.load_export(file.data))
            else:
                self._add_text(file)
        except HeadroomError as error:
            raise type(error)(f"{file.name}: {_sentence(str(error))}") from None

    def snapshot(self, taken_at: datetime | None = None) -> Snapshot:
        if not self._exports:
            self._require_nodes_and_pods()
            return self._with_unknown(self._intake.build(taken_at or datetime.now(UTC)))
        if len(self._exports) > 1 or self._present:
            raise HeadroomError("An exported snapshot is whole. Import it by itself, without other dumps.")
        return replace(self._exports[0], taken_at=taken_at) if taken_at else self._exports[0]

    def _add_text(self, file: File) -> None:
        text, named_kind = as_utf8(file.data), kind_by_path(file.name)
        if file.found and not named_kind and not _looks_like_objects(file.name, text):
            return
        recognised = False
        for each in documents_in(text):
            try:
                recognised |= self._add_document(each, named_kind)
            except RecursionError:
                raise too_deep() from None
            except HeadroomError as error:
                raise HeadroomError(f"in the document at line {each.line}: {error}") from None
        if not recognised and (not file.found or not text.strip()):
            problem = "it holds no Kubernetes objects" if text.strip() else "it is empty"
            raise HeadroomError(f"{problem}. Make a dump with: {DUMP_COMMAND}")

    def _add_document(self, found: Document, named_kind: str | None) -> bool:
        """Whether it is Kubernetes' at all, if only of kinds that Headroom has no use for."""
        top = found.outline
        name = top.kind if isinstance(top.kind, str) else None
        version = top.api_version if isinstance(top.api_version, str) else None
        if top.items is msgspec.UNSET or (name and not name.endswith("List")):
            if kind := known_kind(name, version):
                self._add_objects(kind, [found.body], mixed=True)
            return name is not None
        listed = known_kind(name.removesuffix("List") if name else named_kind, version)
        if not listed and name not in ("List", None):
            return True
        if not isinstance(top.items, list | None):
            if name or listed:
                raise HeadroomError("its items are not a list")
            return False
        if listed:
            self._add_objects(listed, top.items or [], mixed=False)
            return True
        for kind, run in groupby(_typed(top.items or [], strict=name is not None), key=itemgetter(0)):
            self._add_objects(kind, map(itemgetter(1), run), mixed=True)
        return bool(name or self._present)

    def _add_objects(self, kind: Kind, items: Iterable[Json], mixed: bool) -> None:
        if kind.name == "Namespace":
            items = list(items)
            self.cluster_uid = next(filter(None, map(kube_system_uid, items)), self.cluster_uid)
        self._intake.add_json(kind, items)
        self._present.add(kind.name)
        if mixed:
            self._mixed.add(kind.name)

    @property
    def _is_full_dump(self) -> bool:
        """A mixed list leaves no trace of a kind that has no objects. One with namespaces is taken to be whole."""
        return "Namespace" in self._mixed

    def _require_nodes_and_pods(self) -> None:
        needed = ["Node"] if self._is_full_dump else ["Node", "Pod"]
        if any(name not in self._present for name in needed):
            missing = " and no ".join(KINDS[name].plural for name in ("Node", "Pod") if name not in self._present)
            raise HeadroomError(f"This dump has no {missing}. Make a full one with: {DUMP_COMMAND}")

    def _with_unknown(self, snapshot: Snapshot) -> Snapshot:
        unknown = KINDS.keys() - self._present
        if self._is_full_dump:
            claimed = any(pod.claims for pod in snapshot.pods)
            bound = any(claim.spec.volume_name for claim in snapshot.claims)
            implied = {"Pod": True, "PersistentVolumeClaim": claimed, "PersistentVolume": bound}
            unknown = {name for name in unknown if implied.get(name)}
        return replace(snapshot, unknown=tuple(sorted(unknown)))


def _typed(items: list[msgspec.Raw], strict: bool) -> Iterator[tuple[Kind, Json]]:
    """The items of a mixed list that Headroom reads, each with its kind."""
    for number, item in enumerate(items, 1):
        name, version = type_of(item)
        if not name and strict:
            raise HeadroomError(f"item {number} is not an object with a kind")
        if kind := known_kind(name, version):
            yield kind, item


def _looks_like_objects(name: str, text: bytes) -> bool:
    if _DUMP_SUFFIXES.intersection(PurePosixPath(name.lower()).suffixes):
        return b"apiVersion" in text or b"kind" in text[:200] or PurePosixPath(name).stem in FILE_NAMES
    return b"apiVersion" in text[:100]


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?", DUMP_COMMAND)) else f"{text}."
