"""The default scheduler's hard rules, one a module.

A filter defines its functions anew for thousands of pods, so its module keeps their annotations from being evaluated.
"""

from capacity.scheduling.filters.attach_limits import attach_limits
from capacity.scheduling.filters.cordon import cordon
from capacity.scheduling.filters.gates import gates
from capacity.scheduling.filters.host_ports import host_ports
from capacity.scheduling.filters.node_affinity import node_affinity
from capacity.scheduling.filters.pod_affinity import pod_affinity
from capacity.scheduling.filters.pod_anti_affinity import others_anti_affinity, own_anti_affinity
from capacity.scheduling.filters.resources import resources
from capacity.scheduling.filters.rule import Filter
from capacity.scheduling.filters.taints import taints
from capacity.scheduling.filters.topology_spread import topology_spread
from capacity.scheduling.filters.volume_binding import volume_binding
from capacity.scheduling.filters.volume_conflicts import disk_conflicts, single_pod_claims
from capacity.scheduling.filters.volume_zone import volume_zone

NODE_FILTERS: tuple[Filter, ...] = (gates, cordon, taints, node_affinity)
"""Those that no other pod has a say in. Pods that agree on `node_rules_key` share their verdicts."""
POD_FILTERS: tuple[Filter, ...] = (
    host_ports,
    resources,
    disk_conflicts,
    single_pod_claims,
    attach_limits,
    volume_binding,
    volume_zone,
    topology_spread,
    pod_affinity,
    own_anti_affinity,
    others_anti_affinity,
)
FILTERS = NODE_FILTERS + POD_FILTERS
"""In the scheduler's order: a node is counted under the first that refuses it."""
