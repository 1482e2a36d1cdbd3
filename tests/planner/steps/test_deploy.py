import gzip
import json

import pytest
from kubernetes.client import models

from capacity.analysis.context import Context
from capacity.collect.yaml_reader import load_yaml
from capacity.kube.errors import HeadroomError
from capacity.kube.objects import KINDS
from planner.steps.document import read_documents, read_scenario
from planner.steps.runner import run
from planner.steps.spelling import check_spelling
from planner.steps.step import ScenarioError
from tests.builders import MI, SHARED_DATA, container, node, obj, pod, snapshot, workload
from tests.plans import moves, names, outcome, plan


def manifest(name="web", replicas=None, cpu=1, **options):
    """A controller with no namespace, and with no replica count unless one is given."""
    item = workload(name, [], cpu, **options)[0]
    del item["metadata"]["namespace"]
    item["spec"] = {key: item["spec"][key] for key in ("selector", "template")} | {"replicas": replicas}
    return item


def deploy(*manifests):
    return {"deploy": {"namespace": "shop", "manifests": list(manifests)}}


@pytest.mark.parametrize(
    ("pattern", "pods", "cpu", "mebibytes"),
    [("online-boutique.yaml", 12, 1.57, 1368), ("kube-prometheus/*", 6 + 2, 0.484 + 2 * 0.112, 870 + 2 * 200)],
)
def test_public_releases_deploy_as_they_are(pattern, pods, cpu, mebibytes):
    if not (paths := sorted((SHARED_DATA / "manifests").glob(pattern))):
        pytest.skip("needs the shared data")
    texts = [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in paths]
    scenario = read_documents([document for text in texts for document in load_yaml(text)])
    cluster = snapshot([node(name, labels={"kubernetes.io/os": "linux"}) for name in ("n1", "n2")])
    result = run(scenario, Context(cluster)).result
    assert (result.verdict, result.after.pods, len(result.unverified)) == ("yes", pods, 0)
    assert result.after.requests == {"cpu": pytest.approx(cpu), "memory": mebibytes * MI}
    assert run(read_scenario(scenario.to_document()), Context(cluster)).result == result


def live():
    items = workload(on=["n1", "n2", "n2"], cpu=1, containers=[container("app", 1), container("dropped", "10m")])
    for item in items[2:]:
        item["spec"] = item["spec"] | {"containers": [*item["spec"]["containers"], container("proxy", "100m")]}
    return [node(), node("n2"), items]


@pytest.mark.parametrize(("replicas", "pods"), [(None, 3), (2, 2), (5, 5)])
def test_it_replaces_a_workload_and_keeps_its_injected_sidecars(replicas, pods):
    result = plan(live(), deploy(manifest(replicas=replicas, cpu="400m")))
    assert (result.after.pods, result.after.requests["cpu"]) == (pods, pods * 0.5)
    assert [move.source for move in result.moves] == [None] * max(pods - 3, 0)


def test_a_release_that_does_not_fit():
    result = plan(live(), deploy(manifest(cpu=3)))
    assert (result.verdict, len(result.pending), result.after.pods) == ("no", 1, 2)


def test_the_policies_among_the_manifests_apply_whatever_their_order():
    policies = [
        obj("PriorityClass", "high", value=9),
        obj("LimitRange", "defaults", spec={"limits": [{"type": "Container", "defaultRequest": {"cpu": "2"}}]}),
        obj("ResourceQuota", "q", spec={"hard": {"cpu": "5"}}),
    ]
    result = plan(
        [node(), workload("old", cpu=1)], deploy(manifest(replicas=3, cpu=None, priorityClassName="high"), *policies)
    )
    assert (len(result.moves), names(result.refused), names(result.preempted)) == (2, ["web-new-3"], ["old-0"])


@pytest.mark.parametrize(("size", "refused", "verdict"), [("5Gi", [], "yes"), ("50Gi", ["data"], "no")])
def test_claims(size, refused, verdict):
    default = {"storageclass.kubernetes.io/is-default-class": "true"}
    cluster = [
        node(),
        obj("StorageClass", "disk", annotations=default, provisioner="disk", volumeBindingMode="WaitForFirstConsumer"),
        obj("LimitRange", "disks", spec={"limits": [{"type": "PersistentVolumeClaim", "max": {"storage": "10Gi"}}]}),
    ]
    claim = obj("PersistentVolumeClaim", "data", spec={"resources": {"requests": {"storage": size}}})
    result = plan(
        cluster, deploy(manifest(volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]), claim)
    )
    assert (result.verdict, names(result.refused)) == (verdict, refused)


def test_a_quota_on_the_number_of_objects():
    quota = obj("ResourceQuota", "q", spec={"hard": {"count/deployments.apps": "1", "services.loadbalancers": "0"}})
    balancer = obj("Service", "front", spec={"type": "LoadBalancer"})
    result = plan([node(), workload(), quota], deploy(manifest(), manifest("api"), balancer))
    assert [(note.kind, note.name) for note in result.refused] == [("Service", "front"), ("Deployment", "api")]


def test_a_daemon_set_follows_its_new_selector():
    cluster = [
        node(),
        node("n2", pool="gpu"),
        node("n3", pool="gpu", unschedulable=True),
        workload("agent", ["n1", "n2"], kind="DaemonSet"),
    ]
    _, after = outcome(
        cluster, deploy(manifest("agent", kind="DaemonSet", nodeSelector={"eks.amazonaws.com/nodegroup": "gpu"}))
    )
    assert [(each.node, each.shape.requests) for each in after.pods] == [("n2", {"cpu": 1000}), ("n3", {"cpu": 1000})]


def test_other_kinds_of_workload():
    job, stateful = manifest("once", kind="Job"), manifest("db", 2, kind="StatefulSet")
    cron = obj("CronJob", "nightly", spec={"jobTemplate": {"spec": job["spec"]}})
    listed = {"kind": "List", "items": [job, stateful, cron, pod("bare", None)]}
    result = plan([node()], deploy(listed, None))
    assert (names(result.moves), names(result.unverified)) == (["once-new-1", "db-0", "db-1", "bare"], ["nightly"])


def test_an_autoscalers_minimum_stands_in_for_a_missing_count():
    spec = {"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "minReplicas": 3, "maxReplicas": 9}
    assert len(moves(plan([node()], deploy(manifest(), obj("HorizontalPodAutoscaler", "web", spec=spec))))) == 3


def test_custom_resources_are_unverified_and_no_secret_is_kept():
    secret = "do-not-store-1"
    app = container("app", 1, env=[{"name": "KEY", "value": secret}], args=[secret])
    web = manifest(containers=[app]) | {"metadata": {"name": "web", "annotations": {"copy": secret}}}
    others = [
        {
            "apiVersion": version,
            "kind": kind,
            "metadata": {"name": "x", "labels": {"a": secret}},
            "spec": {"b": secret},
            "data": {"c": secret},
        }
        for version, kind in (
            ("v1", "Secret"),
            ("v1", "ConfigMap"),
            ("kafka.example.com/v1", "Kafka"),
            ("serving.knative.dev/v1", "Service"),
        )
    ]
    steps = [deploy(web, *others), {"fit": {"pod": pod(containers=[app], annotations={"copy": secret})}}]
    document = read_scenario({"steps": steps}).to_document()
    assert secret not in json.dumps(document)
    result = plan([node()], *steps)
    assert [note.kind for note in result.unverified] == ["Kafka", "serving.knative.dev/v1 Service"]
    assert plan([node()], *document["steps"]) == result


@pytest.mark.parametrize(
    ("item", "words"),
    [
        (manifest() | {"kind": "Deploymnet"}, "no kind 'Deploymnet'. Did you mean 'Deployment'"),
        (
            manifest(containers=[{"name": "a", "resouces": {}}]),
            "Deployment web: there is no key 'resouces'; did you mean 'resources'",
        ),
        (manifest(cpu="1 core"), "Deployment web: '1 core' is not a quantity"),
        (manifest(replicas="3"), "Deployment web: Expected `int"),
        (obj("Deployment", "web"), "has no pod template"),
        ({"kind": "Pod"}, "needs a metadata.name"),
        (node(), "add nodes with the step `add_nodes`"),
    ],
)
def test_errors(item, words):
    with pytest.raises(ScenarioError, match=words):
        plan([node()], deploy(item))


def every_key(model, depth=9):
    """An object of the Kubernetes client's model that has every key, with no value but further objects."""
    found = {}
    for field, kind in model.openapi_types.items():
        is_list = kind.lower().startswith("list[")
        inner = getattr(models, kind[5:-1] if is_list else kind, None)
        value = every_key(inner, depth - 1) if depth and hasattr(inner, "openapi_types") else None
        found[model.attribute_map[field]] = [value] if is_list and value else value
    return found


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_no_real_key_is_taken_for_a_misspelling(kind):
    full = every_key(getattr(models, f"{kind.api_version.rpartition('/')[2].upper()}{kind.name}"))
    full.pop("status", None)
    check_spelling(full, kind.struct)
    with pytest.raises(HeadroomError, match="did you mean 'labels'"):
        check_spelling(full | {"metadata": full["metadata"] | {"label": {}}}, kind.struct)


def test_a_release_does_not_fit_just_because_the_one_before_did_not_either():
    cluster = [node(cpu=4), workload(on=[None], cpu=64)]
    assert names(plan(cluster, deploy(manifest(cpu=60))).pending) == ["web-0"]
    assert plan(cluster, deploy(manifest(cpu=64))).verdict == "yes"


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"resources": {"cpu": 100}}, "'cpu' belongs under `requests` or `limits`"),
        ({"requests": {"cpu": 100}}, "'requests' belongs under `resources`"),
        ({"nodeSelector": {"disk": "ssd"}}, "'nodeSelector' belongs under the pod's `spec`"),
    ],
)
def test_a_key_at_the_wrong_depth_is_an_error(written, message):
    with pytest.raises(ScenarioError, match=message):
        plan([node()], deploy(manifest(containers=[{"name": "app", **written}])))


@pytest.mark.parametrize(
    ("version", "kind", "is_custom"),
    [
        ("sparkoperator.k8s.io/v1beta2", "SparkApplication", True),
        ("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", True),
        ("gateway.networking.k8s.io/v1", "Gateway", True),
        ("networking.k8s.io/v1", "Ingress", False),
        ("rbac.authorization.k8s.io/v1", "Role", False),
    ],
)
def test_a_custom_resource_is_unverified_even_in_a_group_under_k8s_io(version, kind, is_custom):
    step = {"deploy": {"manifests": [{"apiVersion": version, "kind": kind, "metadata": {"name": "it"}}]}}
    assert names(plan([node()], step).unverified) == ["it"] * is_custom


def test_manifests_with_the_same_generated_name_are_each_made():
    job = workload("migrate", ["n1"], kind="Job")[0] | {"metadata": {"generateName": "migrate-"}}
    assert plan([node()], {"deploy": {"namespace": "shop", "manifests": [job, job]}}).after.pods == 2


def test_a_bare_pod_cannot_take_the_name_of_a_controllers_pod():
    result = plan([node(), workload("db", kind="StatefulSet")], deploy(pod("db-0", None)))
    (refused,) = result.refused
    assert (str(refused.reason), result.moves) == ("A pod of that name exists, and belongs to shop/db.", [])
