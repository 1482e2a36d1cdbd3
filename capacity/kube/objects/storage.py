"""Volumes, claims and what provides them."""

from msgspec import field

from capacity.kube.objects.meta import Int32, LabelSelector, Object, Part
from capacity.kube.objects.placement import NodeSelector
from capacity.kube.quantity import ResourceList, parse_amount


class Present(Part, frozen=True):
    """A volume source of which it only matters that it is there."""


class CsiSource(Part, frozen=True):
    driver: str
    volume_handle: str = ""


class CloudDisk(Part, frozen=True):
    """The in-tree sources, which each have their own word for the disk's name."""

    volume_id: str = field(default="", name="volumeID")
    pd_name: str = ""
    disk_name: str = ""
    read_only: bool = False


class VolumeSource(Part, frozen=True):
    host_path: Present | None = None
    csi: CsiSource | None = None
    aws_elastic_block_store: CloudDisk | None = None
    gce_persistent_disk: CloudDisk | None = None
    azure_disk: CloudDisk | None = None


class StorageRequest(Part, frozen=True):
    requests: ResourceList = {}

    def __post_init__(self) -> None:
        parse_amount(self.requests)


class ClaimSpec(Part, frozen=True):
    volume_name: str = ""
    storage_class_name: str | None = None
    access_modes: tuple[str, ...] = ()
    volume_mode: str = "Filesystem"
    selector: LabelSelector | None = None
    resources: StorageRequest = field(default_factory=StorageRequest)


class Phase(Part, frozen=True):
    phase: str = ""


class Claim(Object, frozen=True):
    """A PersistentVolumeClaim, or a template for one."""

    spec: ClaimSpec = field(default_factory=ClaimSpec)
    status: Phase = Phase()


class ClaimSource(Part, frozen=True):
    claim_name: str


class EphemeralSource(Part, frozen=True):
    volume_claim_template: Claim = field(default_factory=Claim)


class EmptyDir(Part, frozen=True):
    medium: str = ""


class Volume(VolumeSource, frozen=True):
    """A pod's volume."""

    name: str = ""
    persistent_volume_claim: ClaimSource | None = None
    ephemeral: EphemeralSource | None = None
    empty_dir: EmptyDir | None = None


class VolumeAffinity(Part, frozen=True):
    required: NodeSelector | None = None


class ClaimReference(Part, frozen=True):
    namespace: str = ""
    name: str = ""


class PersistentVolumeSpec(VolumeSource, frozen=True):
    capacity: ResourceList = {}
    access_modes: tuple[str, ...] = ()
    volume_mode: str = "Filesystem"
    storage_class_name: str = ""
    node_affinity: VolumeAffinity = VolumeAffinity()
    claim_ref: ClaimReference | None = None
    local: Present | None = None

    def __post_init__(self) -> None:
        parse_amount(self.capacity)


class PersistentVolume(Object, frozen=True):
    spec: PersistentVolumeSpec = field(default_factory=PersistentVolumeSpec)
    status: Phase = Phase()


class TopologyRequirement(Part, frozen=True):
    key: str
    values: tuple[str, ...] = ()


class TopologyTerm(Part, frozen=True):
    match_label_expressions: tuple[TopologyRequirement, ...] = ()


class StorageClass(Object, frozen=True):
    provisioner: str = ""
    volume_binding_mode: str = "Immediate"
    allowed_topologies: tuple[TopologyTerm, ...] = ()


class AttachLimit(Part, frozen=True):
    count: Int32 | None = None


class CsiDriver(Part, frozen=True):
    name: str
    allocatable: AttachLimit = AttachLimit()


class CsiNodeSpec(Part, frozen=True):
    drivers: tuple[CsiDriver, ...] | None = None


class CsiNode(Object, frozen=True):
    spec: CsiNodeSpec = CsiNodeSpec()
