"""Small random clusters and pods that mix every scheduling rule, drawn from so few values that they often collide."""

from datetime import timedelta
from itertools import count
from random import Random

from capacity.kube.node import HOSTNAME as HOST
from tests.builders import NOW, container, node, obj, pod

ZONE, OLD_ZONE, RACK = "topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone", "example.com/rack"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
GPU, DRIVER, INDEX = "example.com/gpu", "disk.example.com", "apps.kubernetes.io/pod-index"
NAMESPACES = {"shop": {"tier": "front"}, "data": {"tier": "back"}, "tools": {}}
POD_LABELS = {"app": ["web", "db", "cache", "queue", "api"], "track": ["old", "new"], INDEX: ["0", "1", "2"]}
NODE_LABELS = {ZONE: ["a", "b", "c"], RACK: ["r1", "r2", "r3", "r4"], "disk": ["ssd", "hdd"], "size": ["2", "8", "x"]}
EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule"]
PRIORITIES = {"low": -5, "middle": 100, "high": 1000, "top": 10_000}


class RandomCluster:
    """`items` is the cluster. Its pods lie anywhere, as they can once labels and taints have changed under them."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.serial = count()
        self.names = [f"n{index:02}" for index in range(self.random.randint(6, 16))]
        self.claims = {namespace: [] for namespace in NAMESPACES}
        self.items = [*map(self._node, self.names), *self._storage(), *self._policies()]
        self.items += [self._running_pod() for _ in range(4 * len(self.names))]
        _without_double_holdings(self.items)

    def newcomer(self):
        """A pod as it is sent to the API server."""
        return self._pod(None, rarity=1)

    def _chance(self, share):
        return self.random.random() < share

    def _one(self, *options):
        return self.random.choice(options)

    def _some(self, options, most=2):
        return self.random.sample(list(options), self.random.randint(1, most))

    def _several(self, make, most=2):
        return [make() for _ in range(self._one(1, 1, most))]

    def _labels(self, known, share):
        return {key: self._one(*values) for key, values in known.items() if self._chance(share)}

    def _node(self, name):
        labels = self._labels(NODE_LABELS, 0.85) | ({OLD_ZONE: "a"} if self._chance(0.1) else {})
        taints = [
            {"key": key, "value": self._one("x", "y"), "effect": self._one(*EFFECTS)}
            for key in ("team", "spot")
            if self._chance(0.2)
        ]
        if self._chance(0.05):
            taints.append({"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"})
        extra = {"ephemeral-storage": "10Gi"} | ({GPU: "2"} if self._chance(0.4) else {})
        size = self._one("2", "3900m", "8"), self._one("4Gi", "7000Mi", "16Gi"), self._one(6, 110, 110, 110)
        return node(name, *size, labels=labels, extra=extra, taints=taints, unschedulable=self._chance(0.12))

    def _policies(self):
        yield from (obj("Namespace", name, labels=labels) for name, labels in NAMESPACES.items())
        yield from (obj("PriorityClass", name, value=value) for name, value in PRIORITIES.items())
        for namespace in NAMESPACES:
            for app in POD_LABELS["app"]:
                selector = {"matchLabels": {"app": app}}
                template = {"metadata": {"labels": {"app": app}}, "spec": {"containers": [container()]}}
                yield obj("ReplicaSet", app, namespace, spec={"selector": selector, "template": template})
                if self._chance(0.3):
                    status = {"disruptionsAllowed": self._one(0, 0, 1)}
                    yield obj("PodDisruptionBudget", app, namespace, spec={"selector": selector}, status=status)
            selector = self._one({"track": "new"}, {"app": "web"})
            yield obj("Service", "front", namespace, spec={"selector": selector, "clusterIP": "None"})

    def _storage(self):
        late = {"volumeBindingMode": "WaitForFirstConsumer"}
        zones = [{"matchLabelExpressions": [{"key": ZONE, "values": ["a", "b"]}]}]
        yield obj("StorageClass", "late", provisioner=DRIVER, **late)
        yield obj("StorageClass", "zonal", provisioner=DRIVER, allowedTopologies=zones, **late)
        yield obj("StorageClass", "local", provisioner="kubernetes.io/no-provisioner", **late)
        yield obj("StorageClass", "eager", provisioner=DRIVER, volumeBindingMode="Immediate")
        for name in self.names:
            driver = {"name": DRIVER, "nodeID": name, "allocatable": {"count": self._one(1, 2, 3)}}
            if self._chance(0.7):
                yield obj("CSINode", name, spec={"drivers": [driver]})
            if self._chance(0.6):
                spec = self._volume_spec(f"free-{name}", self._one("1Gi", "5Gi"), self._term_for(HOST, [name]))
                spec["storageClassName"] = "local"
                yield obj("PersistentVolume", f"free-{name}", spec=spec, status={"phase": "Available"})
        for namespace in NAMESPACES:
            for index in range(10):
                name = f"{namespace}-claim-{index}"
                self.claims[namespace].append(name)
                yield from self._bound_claim(name, namespace) if index < 7 else [self._unbound_claim(name, namespace)]

    def _term_for(self, key, values):
        return {"matchExpressions": [{"key": key, "operator": "In", "values": values}]}

    def _volume_spec(self, name, size, term):
        source = {"csi": {"driver": DRIVER, "volumeHandle": name}}
        affinity = {"nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}} if term else {}
        return {"capacity": {"storage": size}, "accessModes": ["ReadWriteOnce"], **source, **affinity}

    def _claim_spec(self, **fields):
        size = self._one("1Gi", "3Gi")
        return {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}, **fields}

    def _bound_claim(self, name, namespace):
        term = self._term_for(ZONE, self._some("abc")) if self._chance(0.5) else None
        labels = {self._one(ZONE, OLD_ZONE): "__".join(self._some("abc"))} if self._chance(0.4) else {}
        spec = self._volume_spec(name, "5Gi", term) | {"claimRef": {"namespace": namespace, "name": name}}
        modes = ["ReadWriteOncePod" if self._chance(0.3) else "ReadWriteOnce"]
        bound = {"status": {"phase": "Bound"}, "annotations": {"pv.kubernetes.io/bind-completed": "yes"}}
        yield obj("PersistentVolume", name, labels=labels, spec=spec, status={"phase": "Bound"})
        claim_spec = self._claim_spec(volumeName=name, accessModes=modes)
        yield obj("PersistentVolumeClaim", name, namespace, spec=claim_spec, **bound)

    def _unbound_claim(self, name, namespace):
        spec = self._claim_spec(storageClassName=self._one("late", "zonal", "local", "local", "eager"))
        chosen = {"volume.kubernetes.io/selected-node": self._one(*self.names)} if self._chance(0.1) else {}
        return obj("PersistentVolumeClaim", name, namespace, annotations=chosen, spec=spec, status={"phase": "Pending"})

    def _running_pod(self):
        item = self._pod(self._one(*self.names), rarity=2)
        item["spec"]["priority"] = self._one(-5, 0, 0, 100)
        item["status"]["startTime"] = f"{NOW - timedelta(minutes=next(self.serial)):%FT%TZ}"
        if self._chance(0.1):
            item["metadata"] |= {"deletionTimestamp": f"{NOW:%FT%TZ}", "deletionGracePeriodSeconds": 30}
        elif self._chance(0.05):
            item["status"]["phase"] = "Succeeded"
        return item

    def _pod(self, on, rarity):
        """Each kind of rule is `rarity` times less likely than on a newcomer."""
        namespace = self._one("shop", "shop", "data", "tools")
        labels = {"app": self._one(*POD_LABELS["app"])} | self._labels(POD_LABELS, 0.5)
        parts = {
            "initContainers": (0.2, lambda: self._several(self._init_container)),
            "resources": (0.05, lambda: {"requests": {"cpu": "3", "memory": "6Gi"}}),
            "nodeSelector": (0.12, lambda: self._labels(NODE_LABELS, 0.3)),
            "tolerations": (0.5, lambda: self._several(self._toleration, 3)),
            "topologySpreadConstraints": (0.4, self._spread_constraints),
            "volumes": (0.35, lambda: self._volumes(namespace, running=bool(on))),
            "schedulingGates": (0 if on else 0.02, lambda: [{"name": "example.com/wait"}]),
        }
        spec = {key: make() for key, (share, make) in parts.items() if self._chance(share / rarity)}
        spec["containers"] = self._several(self._container) if "resources" not in spec else [container()]
        if "resources" in spec:
            spec.pop("initContainers", None)
        spec["affinity"] = self._affinity(rarity, running=bool(on))
        _without_repeated_ports(spec)
        owner = f"ReplicaSet/{labels['app']}" if self._chance(0.7) else None
        return pod(f"pod-{next(self.serial)}", on, namespace=namespace, labels=labels, owner=owner, **spec)

    def _container(self):
        cpu = self._one(None, 0, "50m", "100m", "250m", "333m", "1")
        memory = self._one(None, 0, "64Mi", "200M", "512Mi", "2Gi")
        rare = self._one({GPU: "1"}, {GPU: "1"}, {"example.com/fpga": "1"}, {"ephemeral-storage": "6Gi"})
        rare = rare if self._chance(0.1) else {}
        port = {"containerPort": 80, "hostPort": self._one(80, 443), "protocol": self._one("TCP", "TCP", "UDP")}
        port |= self._one({}, {"hostIP": "127.0.0.1"}, {"hostIP": "127.0.0.2"})
        ports = [port] if self._chance(0.15) else []
        return container(f"c{next(self.serial)}", cpu, memory, extra=rare, limits=rare, ports=ports)

    def _init_container(self):
        return self._container() | self._one({}, {"restartPolicy": "Always"})

    def _toleration(self):
        key = self._one("team", "spot", "team", "spot", "node.kubernetes.io/unschedulable", "")
        how = (
            {"operator": "Equal", "value": self._one("x", "y")} if key and self._chance(0.5) else {"operator": "Exists"}
        )
        return {"key": key, "effect": self._one("", "", *EFFECTS), **how}

    def _volumes(self, namespace, running):
        names = self.claims[namespace][:7] if running else [*self.claims[namespace], "missing"]
        sources = [{"persistentVolumeClaim": {"claimName": name}} for name in self._some(names)]
        if self._chance(0.25):
            sources = [{"gcePersistentDisk": {"pdName": "shared", "readOnly": self._chance(0.5)}}]
        elif not running and self._chance(0.2):
            spec = self._claim_spec(storageClassName=self._one("late", "zonal", "local"))
            sources[0] = {"ephemeral": {"volumeClaimTemplate": {"spec": spec}}}
        return [{"name": f"v{index}", **source} for index, source in enumerate(sources)]

    def _requirement(self, known, operators):
        key, operator = self._one(*known), self._one(*operators)
        if operator in ("Gt", "Lt"):
            return {"key": "size", "operator": operator, "values": ["4"]}
        values = {} if "Exist" in operator else {"values": self._some(known[key])}
        return {"key": key, "operator": operator, **values}

    def _node_term(self):
        if self._chance(0.05):
            return {}
        if self._chance(0.15):
            field = {"key": "metadata.name", "operator": self._one("In", "NotIn"), "values": [self._one(*self.names)]}
            return {"matchFields": [field]}
        operators = ["In", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]
        return {"matchExpressions": self._several(lambda: self._requirement(NODE_LABELS, operators))}

    def _selecting(self, *keys_fields):
        """A label selector, or rarely none, and sometimes one of the fields that add the pod's own labels to it."""
        if self._chance(0.04):
            return {}
        if self._chance(0.04):
            return {"labelSelector": {}}
        if self._chance(0.3):
            requirement = self._requirement(POD_LABELS, ["In", "In", "NotIn", "Exists", "DoesNotExist"])
            return {"labelSelector": {"matchExpressions": [requirement]}}
        own = {self._one(*keys_fields): [self._one("track", INDEX)]} if keys_fields and self._chance(0.3) else {}
        return {"labelSelector": {"matchLabels": {"app": self._one(*POD_LABELS["app"])}}, **own}

    def _pod_term(self, running):
        # The API server has already written a running pod's own labels into its selectors.
        term = self._selecting() if running else self._selecting("matchLabelKeys", "mismatchLabelKeys")
        term["topologyKey"] = self._one(HOST, HOST, HOST, RACK, ZONE)
        if self._chance(0.2):
            term["namespaces"] = self._some(NAMESPACES)
        if self._chance(0.25):
            # v1.34.3 takes a newcomer's purely negative selector to match every namespace, against its own docs.
            operators = ["In", "Exists", *(["NotIn", "DoesNotExist"] if running else [])]
            requirement = self._requirement({"tier": ["front", "back"]}, operators)
            term["namespaceSelector"] = self._one({}, {"matchExpressions": [requirement]})
        return term

    def _affinity(self, rarity, running):
        def weighted(key, make):
            return self._several(lambda: {"weight": self.random.randint(1, 100), key: make()})

        def pod_term():
            return self._pod_term(running)

        parts = [
            ("nodeAffinity", REQUIRED, 0.2, lambda: {"nodeSelectorTerms": self._several(self._node_term)}),
            ("nodeAffinity", PREFERRED, 0.25, lambda: weighted("preference", self._node_term)),
            ("podAffinity", REQUIRED, 0.2, lambda: self._several(pod_term)),
            ("podAffinity", PREFERRED, 0.2, lambda: weighted("podAffinityTerm", pod_term)),
            ("podAntiAffinity", REQUIRED, 0.25, lambda: self._several(pod_term)),
            ("podAntiAffinity", PREFERRED, 0.2, lambda: weighted("podAffinityTerm", pod_term)),
        ]
        affinity = {}
        for side, strength, share, make in parts:
            if self._chance(share / rarity):
                affinity.setdefault(side, {})[strength] = make()
        return affinity

    def _spread_constraints(self):
        return [self._spread_constraint(key) for key in self._some([HOST, ZONE, RACK])]

    def _spread_constraint(self, key):
        hard = self._chance(0.65)
        return {
            "topologyKey": key,
            "maxSkew": self._one(1, 1, 2),
            "whenUnsatisfiable": "DoNotSchedule" if hard else "ScheduleAnyway",
            "nodeAffinityPolicy": self._one("Honor", "Honor", "Ignore"),
            "nodeTaintsPolicy": self._one("Honor", "Ignore"),
            **({"minDomains": self._one(2, 4)} if hard and self._chance(0.25) else {}),
            **self._selecting("matchLabelKeys"),
        }


def _without_double_holdings(items):
    """No real cluster has two running pods on one host port, or on one ReadWriteOncePod claim."""
    claims = [item for item in items if item["kind"] == "PersistentVolumeClaim"]
    sole = {claim["metadata"]["name"] for claim in claims if "ReadWriteOncePod" in claim["spec"]["accessModes"]}
    held = set()

    def is_first(thing):
        return thing not in held and not held.add(thing)

    def may_mount(volume):
        name = volume.get("persistentVolumeClaim", {}).get("claimName")
        return name not in sole or is_first(name)

    for spec in (item["spec"] for item in items if item["kind"] == "Pod"):
        spec["volumes"] = list(filter(may_mount, spec.get("volumes", ())))
        for each in spec["containers"] + spec.get("initContainers", []):
            each["ports"] = [port for port in each.get("ports", ()) if is_first((spec["nodeName"], *port.values()))]


def _without_repeated_ports(spec):
    """The API server refuses a pod that asks for the same host port twice."""
    listening = [each for each in spec["containers"] + spec.get("initContainers", []) if each.get("ports")]
    for each in listening[1:]:
        each["ports"] = []
