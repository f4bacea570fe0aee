"""The order of an upgrade and the release guard, on a service whose releases really differ in their schemas."""

import shutil
from pathlib import Path

import pytest

from testbed import condition, custom_image, is_true

from .cloud import Cloud, call
from .plane import BACKUP, NAME, NAMESPACE, Plane

HERE = Path(__file__).parent / "ledger"
REPOSITORY = "localhost/ledger"
PACKAGES = "/var/lib/openstack/lib/python3.11/site-packages"
ENTRY = call("GET", f"http://{NAME}-ledger.{NAMESPACE}.svc:8000/entries")
# The tag `mislabelled` holds the first release's package under the second's name.
IMAGES = {"2026.1": 1, "2026.2": 2, "2027.1": 3, "2026.2-mislabelled": 1}


class Ledger:
    def __init__(self, plane):
        self.plane, self.cluster, self.cloud = plane, plane.cluster, Cloud(plane)
        self.has_runner = "runner" in plane.settings

    def go(self, tag, *, rollback=False, past_the_veto=False):
        before, release = self.plane.spec["openStackRelease"], tag.partition("-")[0]
        self.plane.set("openStackRelease", release)
        self.plane.set("services.ledger.image", {"repository": REPOSITORY, "tag": tag})
        self.plane.control("upgrade.rollback", {"from": before, "to": release} if rollback else None)
        self.plane.commit(f"Go to {tag}", past_the_veto=past_the_veto)

    def order(self, **actions):
        """In one transaction, since a hanging command goes on as soon as it finds no order."""
        rows = "".join(f"INSERT INTO control.orders VALUES ('{name}', '{action}');" for name, action in actions.items())
        self.cluster.sql(f"BEGIN; DELETE FROM control.orders; {rows} COMMIT")

    def rerun(self):
        controls = self.plane.settings.setdefault("upgrade", {}).setdefault("services", {}).setdefault("ledger", {})
        controls["rerun"] = controls.get("rerun", 0) + 1
        self.plane.commit("Run the Jobs again")

    def journal(self):
        return [event for (event,) in self.cluster.sql("SELECT event FROM control.journal ORDER BY id")]

    def wait_journal(self, *events):
        self.cluster.wait_for(lambda: self.journal() == list(events), 200, f"the journal to be {events}")

    def answer(self):
        answer = self.cloud.send(ENTRY)
        assert answer["status"] == 200, answer
        return answer["text"]

    def schema(self):
        tables = [name for (name,) in self.cluster.sql("SHOW TABLES FROM ledger")]
        columns = {name: self.cluster.sql(f"SHOW COLUMNS FROM ledger.{name}") for name in tables}
        return columns, self.cluster.sql("SHOW TRIGGERS FROM ledger")

    def kill(self, job):
        """SIGKILL the Job's running container, as the kernel does when memory runs out."""
        (pod,) = self.cluster.wait_for(
            lambda: list(filter(is_true, self.plane.pods("ledger", job))), 60, "the Job's pod"
        )
        container = pod["status"]["containerStatuses"][0]["containerID"].removeprefix("containerd://")
        self.cluster.run(["ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=KILL", container])

    def kill_runner(self, phase):
        """In `phase`, if there is a runner. Its successor must take over without running anything again."""
        if self.has_runner:
            self.cluster.wait_for(lambda: self.managed().get("upgradePhase") == phase, 120, phase, interval=0.2)
            self.plane.kubectl("delete", "pod", "--force", "--selector=app.kubernetes.io/name=upgrade-runner")

    def managed(self):
        return self.plane.get("ManagedService", "ledger")["status"]

    def ready_reason(self):
        return condition(self.plane.get("ManagedService", "ledger"), "Ready")["reason"]

    def assert_refused(self, reason, answer):
        """The Job fails at once with the reason, and the pods that were serving still are."""
        self.plane.wait_status("ledger", reason=reason)
        pod = max(self.plane.pods("ledger", "db-sync"), key=lambda it: it["metadata"]["creationTimestamp"])
        succeeded, messages = self.plane.finish(pod["metadata"]["ownerReferences"][0]["name"])
        reasons = [line.partition(":")[0] for line in messages.splitlines() if not line.startswith("Record")]
        assert (succeeded, reasons) == (False, [reason])
        if self.has_runner:
            self.cluster.wait_for(lambda: self.ready_reason() == reason, 30, "the runner to show the reason")
        assert self.answer() == answer


@pytest.fixture(scope="module", params=["flux", "runner"])
def driver(request):
    return request.param


@pytest.fixture(scope="module")
def plane(cluster, driver):
    for tag, major in IMAGES.items():
        metadata = f"Metadata-Version: 2.1\nName: ledger\nVersion: {major}.0.0\n"
        files = {
            f"{PACKAGES}/ledger.py": (HERE / "ledger.py").read_text(),
            f"{PACKAGES}/ledger-{major}.0.0.dist-info/METADATA": metadata,
        }
        cluster.import_image(custom_image(f"{REPOSITORY}:{tag}", files=files))
    shutil.copytree(HERE / "service", cluster.repo / "services/ledger", dirs_exist_ok=True)
    plane = Plane(cluster, {"ledger": {"image": {"repository": REPOSITORY, "tag": "2026.1"}}}, {"backup": BACKUP})
    if driver == "runner":
        plane.use_runner()
    return plane


@pytest.fixture
def ledger(cluster, plane):
    if cluster.find("MariaDB", "openstack-db", NAMESPACE):
        cluster.sql("DELETE FROM control.journal")
    return Ledger(plane)


@pytest.fixture(scope="module")
def first_schema():
    return {}


def test_a_service_that_is_only_a_folder_installs(cluster, plane, ledger, first_schema):
    cluster.s3.create_bucket("backups")
    plane.install()
    plane.wait_ready()
    cluster.sql(f"""CREATE DATABASE control; GRANT ALL ON control.* TO '{NAME}-ledger';
        CREATE TABLE control.journal (id SERIAL, event TEXT);
        CREATE TABLE control.orders (command TEXT, action TEXT)""")

    assert ledger.answer() == "v1 first"
    assert plane.run_task("ledger-audit") == ""
    first_schema["schema"] = ledger.schema()


def test_a_failing_expand_leaves_the_old_pods_serving_and_a_deleted_one_comes_back(cluster, plane, ledger):
    ledger.order(expand="fail")
    pods = plane.serving()
    # The config changes too, so the old pods depend on a ConfigMap that has left git.
    plane.set("services.ledger.extraConfig", {"ledger": {"motto": "second"}})
    ledger.go("2026.2")
    plane.wait_status("ledger", reason="ExpandFailed")

    assert plane.status("ledger") == ("Expanding", "2026.1", "2026.2", "ExpandFailed")
    assert plane.serving() == pods
    plane.wait_ready(["ledger-base"])
    succeeded, message = plane.finish(plane.start_task("ledger-audit"))
    assert (succeeded, message.partition(":")[0]) == (False, "Skipped")

    plane.kubectl("delete", "pod", plane.pods("ledger")[0]["metadata"]["name"])
    cluster.wait_for(lambda: plane.serving() and plane.serving() != pods, 90, "the old pod's replacement")
    assert ledger.answer() == "v1 first"
    assert set(ledger.journal()) == {"expand v2"}


def test_a_third_release_is_refused_while_an_upgrade_is_open(ledger):
    ledger.go("2027.1")
    ledger.assert_refused("UpgradeTargetChanged", "v1 first")


def test_an_upgrade_resumes_and_holds_before_its_contract(plane, ledger):
    ledger.order()
    plane.control("upgrade.holdBeforeContract", True)
    ledger.go("2026.2", rollback=True)
    plane.wait_ready()

    assert plane.status("ledger") == ("RollingUpdate", "2026.1", "2026.2")
    assert ledger.journal() == ["expand v2", "migrate v2"]


def test_an_abort_before_the_contract_works_and_a_config_change_after_it_lands(cluster, plane, ledger):
    plane.control("upgrade.holdBeforeContract", None)
    ledger.go("2026.1", rollback=True)
    plane.wait_ready()
    assert plane.status("ledger") == ("Aborted", "2026.1", "2026.2")
    assert plane.events("ledger")[-1:] == (["UpgradeAborted"] if ledger.has_runner else [])

    plane.set("services.ledger.extraConfig.ledger.motto", "third")
    plane.control("upgrade.rollback", None)
    plane.land("Change the motto")
    cluster.wait_for(lambda: len(plane.pods("ledger")) == 1, 60, "the old pod to go")
    assert ledger.answer() == "v1 third"
    assert ledger.journal() == []


def test_phases_run_in_order_through_kills_and_an_unrelated_commit(cluster, plane, ledger, figure):
    with ledger.cloud.under_load({"ledger": [{"request": ENTRY}]}, pause=0.1, at_least=100) as load:
        ledger.order(expand="hang", migrate="hang", contract="hang")
        ledger.go("2026.2")
        ledger.wait_journal("expand v2")
        ledger.kill("db-sync")
        ledger.wait_journal("expand v2", "expand v2")
        ledger.kill_runner("Expanding")

        ledger.order(migrate="hang", contract="hang")
        expanded = ["expand v2", "expand v2", "migrate v2"]
        ledger.wait_journal(*expanded)
        (cluster.repo / "NOTES.md").write_text("An unrelated change.\n")
        cluster.commit("Add notes")
        plane.wait_ready(["ledger-base", "ledger-backup"])
        assert (ledger.journal(), ledger.answer()) == (expanded, "v1 third")
        ledger.kill("db-sync")
        # One Job for both phases starts over, and the runner repeats only the one that failed.
        migrated = [*expanded, *([] if ledger.has_runner else ["expand v2"]), "migrate v2"]
        ledger.wait_journal(*migrated)
        ledger.kill_runner("Migrating")
        if ledger.has_runner:
            cluster.restart_api_server()

        ledger.order(contract="hang")
        ledger.kill_runner("RollingUpdate")
        ledger.wait_journal(*migrated, "contract v2")
        assert [pod["metadata"]["labels"]["forgec.dev/release"] for pod in plane.pods("ledger")] == ["2026.2"]
        ledger.kill("db-contract")
        ledger.wait_journal(*migrated, "contract v2", "contract v2")
        ledger.kill_runner("Contracting")

    figure("requests through the upgrade", load["requests"])
    assert load["failures"] == []


def test_an_abort_after_the_contract_began_is_refused(cluster, plane, ledger):
    ledger.order(contract="fail")
    plane.wait_status("ledger", reason="ContractFailed")
    ledger.go("2026.1", rollback=True)
    ledger.assert_refused("DowngradeNotSupported", "v2 third")

    ledger.order()
    ledger.go("2026.2")
    plane.wait_ready()
    assert plane.status("ledger") == ("Idle", "2026.2")
    config_maps = cluster.items("ConfigMap", NAMESPACE, "kustomize.toolkit.fluxcd.io/name=openstack-ledger-finish")
    assert len([it for it in config_maps if "-config-" in it["metadata"]["name"]]) == 1


def test_a_downgrade_past_the_compilers_veto_is_refused_in_the_cluster(ledger):
    ledger.go("2026.1", past_the_veto=True)
    ledger.assert_refused("DowngradeNotSupported", "v2 third")
    assert ledger.journal() == []


def test_restoring_the_gating_backup_brings_back_the_old_schema_exactly(cluster, plane, ledger, first_schema):
    plane.restore("ledger", plane.dumps("ledger", "2026.2")[0])
    assert ledger.schema() == first_schema["schema"]

    ledger.rerun()
    plane.wait_ready()
    cluster.wait_for(lambda: len(plane.pods("ledger")) == 1, 60, "the newer pod to go")
    assert plane.status("ledger") == ("Idle", "2026.1")
    assert ledger.answer() == "v1 third"


def test_a_skipped_release_past_the_compilers_veto_is_refused_in_the_cluster(ledger):
    ledger.go("2027.1", past_the_veto=True)
    ledger.assert_refused("UpgradePathInvalid", "v1 third")


def test_an_image_of_another_release_is_refused(ledger):
    ledger.go("2026.2-mislabelled", rollback=True)
    ledger.assert_refused("ImageReleaseMismatch", "v1 third")


def test_an_unreadable_record_is_refused(cluster, ledger):
    cluster.sql("UPDATE ledger.forgec_release SET installed = 'zed'")
    ledger.go("2026.1", rollback=True)
    ledger.assert_refused("VersionParseError", "v1 third")


def test_tables_without_a_record_are_refused_until_the_spec_adopts_them(cluster, plane, ledger):
    cluster.sql("DROP TABLE ledger.forgec_release")
    ledger.rerun()
    ledger.assert_refused("AdoptionRequired", "v1 third")
    entries = cluster.sql("SELECT COUNT(*) FROM ledger.entries")

    plane.control("upgrade.services.ledger.adopt", "2026.1")
    plane.land("Adopt the database")
    assert plane.status("ledger") == ("Idle", "2026.1")
    assert cluster.sql("SELECT COUNT(*) FROM ledger.entries") == entries


def test_an_interrupted_install_clears_its_half_built_schema(cluster, plane, ledger):
    cluster.sql("DROP DATABASE ledger; CREATE DATABASE ledger")
    ledger.order(sync="fail")
    ledger.rerun()
    plane.wait_status("ledger", phase="Installing", reason="DBSyncFailed")
    cluster.sql("CREATE TABLE ledger.half_built (id INT)")
    ledger.order()
    plane.wait_ready()

    assert cluster.sql("SHOW TABLES FROM ledger") == [("entries",), ("forgec_release",)]
    assert ledger.answer() == "v1 third"


def test_a_superseded_job_finishes_its_step_before_its_successor_begins(cluster, plane, ledger):
    ledger.order(migrate="fail")
    ledger.go("2026.2")
    plane.wait_status("ledger", reason="MigrateFailed")
    ledger.order(migrate="hang")
    phases = ["expand v2", "migrate v2"]
    hanging = [*phases, "migrate v2"] if ledger.has_runner else phases * 2
    ledger.wait_journal(*hanging)

    ledger.rerun()

    def successor_waits():
        if ledger.has_runner:
            return ledger.managed()["progress"]["step"] == "sync"
        pods = [
            it for it in plane.pods("ledger", "db-sync") if is_true(it) and "deletionTimestamp" not in it["metadata"]
        ]
        return pods and "another Job to release" in plane.kubectl("logs", pods[0]["metadata"]["name"])

    cluster.wait_for(successor_waits, 120, "the next Job to wait")
    if ledger.has_runner:
        # kubectl removes the Job at once, and leaves its pod running.
        plane.kubectl("delete", "job", "--selector=forgec.dev/step=migrate")
        waits = "the pod of an earlier Job"
        cluster.wait_for(lambda: waits in plane.kubectl("logs", "deploy/upgrade-runner"), 30, "the runner to wait")
    assert ledger.journal() == hanging
    ledger.order()
    plane.wait_ready()
    assert ledger.journal() == [*hanging, *phases, "contract v2"]
