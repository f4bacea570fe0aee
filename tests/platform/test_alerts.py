"""The PrometheusRules, evaluated by promtool over the series that kube-state-metrics would export."""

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

    def add(self, metric, value, **labels):
        selector = ",".join(f'{key}="{text}"' for key, text in {"namespace": self.namespace, **labels}.items())
        self.series.append({"series": f"{metric}{{{selector}}}", "values": f"{value}+0x400"})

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
        firing = 'count by (alertname, service) (ALERTS{alertstate="firing"})'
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
