"""The PrometheusRules, evaluated by promtool over the series that kube-state-metrics and the exporters would print."""

import json

import pytest

from programs import run

MINUTE = 60
TASK = "trust-flush"
"""Keystone's hourly task. The other tasks' rules are written by the same code."""


def rule_file(folder, rules):
    file = folder / "rules.json"
    file.write_text(json.dumps({"groups": [group for rule in rules for group in rule["spec"]["groups"]]}))
    return file


@pytest.mark.parametrize("name", ["production", "brownfield", "longest"])
def test_the_rules_are_valid(rendered, tmp_path, name):
    rules = rendered(name).objects("PrometheusRule")
    assert rules
    assert "SUCCESS" in run("promtool", "check", "rules", "--lint-fatal", rule_file(tmp_path, rules)).stdout


class Scenario:
    """Series that are constant from the start of the test, whose clock starts at 0."""

    def __init__(self, plane, folder):
        self.plane, self.folder, self.series = plane, folder, []
        self.service = "keystone"
        # This alert fires for every exporter that a test does not simulate.
        self.ignored = "OpenStackMetricsMissing"
        self.cron_job = self.named("CronJob", TASK)
        self.namespace = plane.objects("CronJob")[0]["metadata"]["namespace"]
        self.add("kube_cronjob_created", 0, cronjob=self.cron_job)

    def named(self, kind, task):
        """The name of one of Keystone's objects, by the name of its container."""
        for item in self.plane.objects(kind):
            container = item["spec"].get("jobTemplate", item)["spec"]["template"]["spec"]["containers"][0]
            if container["name"] == task and item["metadata"]["labels"]["app.kubernetes.io/name"] == "keystone":
                return item["metadata"]["name"]
        raise LookupError(task)

    def add(self, metric, value, per_minute=0, **labels):
        selector = ",".join(f'{key}="{text}"' for key, text in {"namespace": self.namespace, **labels}.items())
        self.series.append({"series": f"{metric}{{{selector}}}", "values": f"{value}+{per_minute}x400"})

    def succeeded(self, minute):
        self.add("kube_cronjob_status_last_successful_time", minute * MINUTE, cronjob=self.cron_job)

    def failed(self, minute, reason):
        job = f"{self.cron_job}-{minute}"
        self.add("kube_job_status_start_time", minute * MINUTE, job_name=job)
        self.add("kube_job_failed", 1, job_name=job, condition="true")
        for each in ["BackoffLimitExceeded", "DeadlineExceeded", "Evicted"]:
            self.add("kube_job_status_failed", int(each == reason), job_name=job, reason=each)
        if reason == "PodFailurePolicy":
            self.add("kube_job_status_failed", 1, job_name=job, reason="")

    def expect(self, minute, *alerts):
        """Exactly these alerts fire at that minute, all of them for one service."""
        samples = [{"labels": f'{{alertname="{alert}", service="{self.service}"}}', "value": 1} for alert in alerts]
        firing = f'count by (alertname, service) (ALERTS{{alertstate="firing", alertname!="{self.ignored}"}})'
        check = {"expr": firing, "eval_time": f"{minute}m", "exp_samples": samples}
        test = {"interval": "1m", "input_series": self.series, "promql_expr_test": [check]}
        rules = rule_file(self.folder, self.plane.objects("PrometheusRule"))
        (self.folder / "test.json").write_text(json.dumps({"rule_files": [str(rules)], "tests": [test]}))
        assert "SUCCESS" in run("promtool", "test", "rules", self.folder / "test.json").stdout


@pytest.fixture(params=["production", "longest"])
def scenario(request, rendered, tmp_path):
    return Scenario(rendered(request.param), tmp_path)


@pytest.mark.parametrize("reason", ["BackoffLimitExceeded", "DeadlineExceeded"])
def test_a_failed_task_fires_until_a_later_run_succeeds(scenario, reason):
    scenario.failed(60, reason)
    scenario.expect(70, "OpenStackTaskFailed")
    scenario.succeeded(120)
    scenario.expect(130)


def test_one_skipped_run_fires_nothing_and_two_make_the_task_overdue(scenario):
    scenario.succeeded(60)
    scenario.failed(120, "PodFailurePolicy")
    scenario.expect(179)
    scenario.failed(180, "PodFailurePolicy")
    scenario.expect(239, "OpenStackTaskOverdue")


def test_a_task_that_has_never_run_becomes_overdue(scenario):
    scenario.expect(100)
    scenario.expect(200, "OpenStackTaskOverdue")


@pytest.mark.parametrize("job", ["db-sync", "db-contract"])
def test_a_failed_schema_job_fires(scenario, job):
    scenario.add("kube_job_failed", 1, job_name=scenario.named("Job", job), condition="true")
    scenario.expect(10, "OpenStackUpgradeStuck")


@pytest.mark.parametrize(("kind", "part"), [("Backup", "-keystone-scheduled"), ("CronJob", "-archive")])
def test_a_failed_or_overdue_backup_fires(rendered, tmp_path, kind, part):
    """The operator names a Backup's CronJob like the Backup."""
    scenario = Scenario(rendered("production"), tmp_path)
    backup = next(item["metadata"] for item in scenario.plane.objects(kind) if part in item["metadata"]["name"])
    scenario.series, scenario.cron_job = [], backup["name"]
    scenario.service = backup["labels"]["app.kubernetes.io/name"]
    scenario.add("kube_cronjob_created", -46 * 60 * MINUTE, cronjob=scenario.cron_job)

    scenario.expect(10)
    scenario.failed(60, "BackoffLimitExceeded")
    scenario.expect(70, "OpenStackBackupFailed")
    scenario.expect(200, "OpenStackBackupFailed", "OpenStackBackupOverdue")


def test_a_failed_dump_before_a_migration_fires(rendered, tmp_path):
    scenario = Scenario(rendered("production"), tmp_path)
    names = [item["metadata"]["name"] for item in scenario.plane.objects("Backup")]
    scenario.add(
        "kube_job_failed", 1, job_name=next(name for name in names if "-keystone-before" in name), condition="true"
    )
    scenario.expect(10, "OpenStackBackupFailed")


def test_a_stalled_rollout_fires(scenario):
    labels = {"deployment": scenario.named("Deployment", "keystone"), "condition": "Progressing", "status": "false"}
    scenario.add("kube_deployment_status_condition", 1, **labels)
    scenario.expect(10, "OpenStackUpgradeStuck")


@pytest.fixture
def production(rendered, tmp_path):
    scenario = Scenario(rendered("production"), tmp_path)
    scenario.series = []
    return scenario


def members(metric, *values, **labels):
    return [(metric, value, {"pod": f"ovn-nb-{number}", **labels}) for number, value in enumerate(values)]


def ovn(leaders, joined):
    southbound = [("ovn_raft_cluster_leader", 1, {"pod": "ovn-sb-0"})]
    status = members("ovn_raft_cluster_server_status", *[1] * joined, status="cluster member")
    return members("up", 1) + southbound + members("ovn_raft_cluster_leader", *leaders) + status


def connections(count):
    return members("mysql_global_status_threads_connected", count) + members(
        "mysql_global_variables_max_connections", 100
    )


def agent(state, admin_state):
    return members("openstack_nova_agent_state", state, hostname="one", service="nova-compute", adminState=admin_state)


DATABASE, BROKER = ("openstack-db", "openstack-db-database"), ("openstack-rabbitmq", "openstack-rabbitmq-broker")
CACHE, OVN = ("openstack-memcached", "openstack-memcached-cache"), ("ovn-central-ovn", "ovn")
GALERA_STATE, REPLICAS = "mysql_global_status_wsrep_local_state", "kube_deployment_status_replicas_available"
ALARM, WAITING = "rabbitmq_alarms_free_disk_space_watermark", "rabbitmq_queue_messages_ready"
# The alerts, their service and its PodMonitor, the series that must not raise them, and the series that must.
SYMPTOMS = [
    (["DatabaseDown"], DATABASE, members("mysql_up", 0, 1, 0), members("mysql_up", 0, 0, 0)),
    (["DatabaseDegraded"], DATABASE, members(GALERA_STATE, 4, 4, 4), members(GALERA_STATE, 4, 4, 1)),
    (["DatabaseConnections"], DATABASE, connections(89), connections(91)),
    (["BrokerDegraded"], BROKER, members("up", 1, 1, 1), members("up", 1, 1)),
    (["BrokerDegraded", "BrokerDown"], BROKER, members("up", 1, 1, 1), members("up", 1, 0, 0)),
    (["BrokerBlocked"], BROKER, members(ALARM, 0, 0), members(ALARM, 0, 1)),
    (["BrokerBacklog"], BROKER, members(WAITING, 4000, 4000), members(WAITING, 6000, 6000)),
    (["CacheDegraded"], CACHE, members("memcached_up", 1, 1, 1), members("memcached_up", 1, 0, 1)),
    (["OvnNoLeader"], OVN, ovn([0, 1, 0], 3), ovn([0, 0, 0], 3)),
    (["OvnDegraded"], OVN, ovn([1, 0, 0], 3), ovn([1, 0], 2)),
    (["AgentDown"], ("watchdog", "cloud-watchdog"), agent(0, "disabled"), agent(0, "enabled")),
    (
        ["WorkloadDown"],
        ("nova", "cloud-nova"),
        members(REPLICAS, 1, deployment="cloud-nova-conductor"),
        members(REPLICAS, 0, deployment="cloud-nova-conductor"),
    ),
]


@pytest.mark.parametrize(("alerts", "owner", "healthy", "broken"), SYMPTOMS, ids=[row[0][-1] for row in SYMPTOMS])
def test_a_symptom_fires_its_alert_and_its_absence_does_not(production, alerts, owner, healthy, broken):
    production.service, monitor = owner
    for series, expected in [(healthy, []), (broken, alerts)]:
        production.series = []
        for metric, value, labels in series:
            production.add(metric, value, job=f"openstack/{monitor}", **labels)
        production.expect(20, *(f"OpenStack{alert}" for alert in expected))


@pytest.mark.parametrize(("failing", "alerts"), [(4, []), (6, ["OpenStackApiErrors"])])
def test_server_errors_fire_and_client_errors_do_not(production, failing, alerts):
    for code, per_minute in [("200", 50), ("404", 50 - failing), ("503", failing)]:
        production.add("traefik_service_requests_total", 0, per_minute, job="openstack/cloud-keystone", code=code)
    production.expect(30, *alerts)


@pytest.mark.parametrize(("quick", "alerts"), [(60, []), (40, ["OpenStackApiSlow"])])
def test_slow_reads_fire_only_if_they_are_the_majority(production, quick, alerts):
    for bound, per_minute in [("2.5", quick), ("30", 100), ("+Inf", 100)]:
        labels = {"job": "openstack/cloud-keystone", "method": "GET", "le": bound}
        production.add("traefik_service_request_duration_seconds_bucket", 0, per_minute, **labels)
    production.expect(30, *alerts)


def test_an_exporter_that_is_not_scraped_fires(production):
    for monitor in production.plane.objects("PodMonitor"):
        name = monitor["metadata"]["name"]
        for member in range(3):
            production.add("up", int(name != "cloud-keystone"), job=f"openstack/{name}", pod=member)
    for source in ("nova", "cinder", "neutron"):
        production.add(f"openstack_{source}_up", 1, job="openstack/cloud-watchdog")
    for database in ("nb", "sb"):
        production.add("ovn_raft_cluster_leader", 1, job="openstack/ovn", pod=f"ovn-{database}-0")
    production.ignored = ""
    production.expect(10)
    production.expect(20, "OpenStackMetricsMissing")
