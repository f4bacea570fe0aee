"""A monitored plane with JSON logs and audit events, under a real Prometheus with the real exporters."""

import json
import re
import time

import pytest

from live import stories
from live.cloud import call, url
from live.plane import NAME, NAMESPACE
from testbed import operators
from testbed.layout import LOGS

from . import pods, policies
from .production import SERVICES, production
from .prometheus import Prometheus

APIS = [service for service in SERVICES if service != "horizon"]
# Only a failure makes kube-state-metrics export this one.
ONLY_AFTER_A_FAILURE = {"kube_job_failed"}


@pytest.fixture(scope="module")
def plane(cluster):
    for program in ("openstack-exporter", "openstack-network-exporter"):
        assert operators.find(program), f"FORGEC_OPERATORS must name a folder that holds the program `{program}`"
    plane = production(cluster)
    if not (plane.folder / "plane.yaml").exists():
        plane.set("sizing", {"profile": "Minimal", "database": {"replicas": 3}})
        plane.set("services.nova.consoleProxy", {"enabled": False})
        plane.set("services.keystone.extraConfig.oslo_messaging_notifications.driver", ["messagingv2", "log"])
        plane.set("services.watchdog.schedule", "0 0 1 1 *")
        plane.settings = {
            "monitoring": {},
            "logs": {"json": True, "audit": True},
            "networkPolicies": policies.WITH_FAKE_POOL,
        }
    return plane


@pytest.fixture(scope="module")
def prometheus(cloud):
    return Prometheus(cloud)


def test_the_check_lists_something_from_each_service(plane, figure):
    stories.install(plane, figure, "nova", seconds=900)
    pods.register_chassis(plane)
    plane.run_task("watchdog-check")
    log = "".join(file.read_text() for file in LOGS.glob(f"pods/{NAMESPACE}_{NAME}-watchdog-check-*"))
    assert set(re.findall(r"(\w+) answered after", log)) == set(APIS)


def test_every_target_is_up_and_no_alert_is_pending(cluster, cloud, prometheus):
    prometheus.start()
    time.sleep(15)
    cloud.send(call("GET", url("horizon", "/auth/login/")))
    cluster.wait_for(lambda: prometheus.alerts() == set(), 60, "a quiet Prometheus", interval=3)
    assert {sample["value"][1] for sample in prometheus.query("up")} == {"1"}
    counted = {sample["metric"]["job"] for sample in prometheus.query("traefik_service_requests_total")}
    assert counted >= {f"{NAMESPACE}/{NAME}-{service}" for service in APIS}


def test_the_exporters_print_each_metric_that_a_rule_or_a_panel_reads(plane, prometheus):
    (dashboard,) = plane.get("ConfigMap", "watchdog-dashboard")["data"].values()
    panels = [panel["targets"][0]["expr"] for panel in json.loads(dashboard)["panels"]]
    rules = [rule["expr"] for group in prometheus.groups() for rule in group["rules"]]
    names = set(re.findall(r"\b(?:kube|memcached|mysql|openstack|ovn|rabbitmq|traefik)_\w+", " ".join(panels + rules)))
    assert len(names) > 20
    assert {name for name in names if not prometheus.query(name)} <= ONLY_AFTER_A_FAILURE
    filled = [expression for expression in panels if "ALERTS" not in expression and '"5.."' not in expression]
    # A rate needs two scrapes.
    plane.cluster.wait_for(lambda: all(map(prometheus.query, filled)), 60, "data in each panel", interval=3)


def records(service):
    """The JSON lines in the log of the service's API."""
    text = "".join(file.read_text() for file in LOGS.glob(f"pods/{NAMESPACE}_{NAME}-{service}-*"))
    return [json.loads(line) for line in text.splitlines() if line.startswith("{")]


@pytest.mark.parametrize("service", [service for service in APIS if service != "keystone"])
def test_an_api_logs_json_and_an_audit_event_that_names_the_user(service):
    audited = [record["args"]["payload"] for record in records(service) if record["name"] == "audit" and record["args"]]
    answered = [event for event in audited if event["initiator"]["name"] == "watchdog" and "reason" in event]
    assert {event["outcome"] for event in answered} == {"success"}
    assert all(event["target"]["typeURI"].startswith("service/") for event in answered)
    assert any(record["name"] == "uwsgi" and record["status"] == 200 for record in records(service))


def test_a_request_is_found_in_the_log_by_its_id_and_its_token_is_not(cloud):
    token = cloud.token()
    headers = cloud.send(call("GET", url("nova", "/v2.1/servers"), token))["headers"]
    request = next(value for name, value in headers.items() if name.lower() == "x-openstack-request-id")

    def find():
        return [record for record in records("nova") if record.get("context", {}).get("request_id") == request]

    cloud.cluster.wait_for(find, 10, "the request's records")
    assert not [service for service in APIS if token in json.dumps(records(service))]
    assert any("identity.authenticate" in record["name"] for record in records("keystone"))


def test_the_network_policies_dropped_nothing_and_each_unused_rule_has_a_reason(cluster):
    assert policies.dropped(cluster) == set()
    assert policies.without_a_reason(policies.unused_egress(cluster)) == set()


def test_lost_members_and_a_lost_agent_raise_their_alerts(cluster, plane, prometheus):
    plane.kubectl("scale", "deployment", f"{NAME}-cinder-scheduler", "--replicas=0")
    prometheus.wait_for_alerts(("OpenStackWorkloadDown", "cinder"), ("OpenStackAgentDown", "watchdog"))

    plane.kubectl("scale", "statefulset", "ovn-nb", "--replicas=2")
    prometheus.wait_for_alerts(("OpenStackOvnDegraded", "ovn-central-ovn"))
    plane.kubectl("scale", "statefulset", "ovn-nb", "--replicas=1")
    prometheus.wait_for_alerts(("OpenStackOvnNoLeader", "ovn-central-ovn"))

    member = pods.galera_member(cluster, primary=False)
    pods.signal(cluster, member, "STOP")
    prometheus.wait_for_alerts(("OpenStackDatabaseDegraded", "openstack-db"))
    pods.signal(cluster, member, "CONT")


def test_an_api_that_fails_raises_its_alert_and_fails_the_check(cluster, plane, cloud, prometheus):
    cluster.sql("RENAME TABLE glance.images TO glance.hidden")
    token = cloud.token()

    def alerts_after_a_request():
        assert cloud.send(call("GET", url("glance", "/v2/images"), token))["status"] == 500
        return ("OpenStackApiErrors", "glance") in prometheus.alerts()

    cluster.wait_for(alerts_after_a_request, 60, "the alert", interval=2)
    job = plane.start_task("watchdog-check")
    cluster.wait_for(lambda: "glance: " in "".join(plane.messages(job)), 90, "the check to fail")
