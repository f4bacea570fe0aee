"""What the release guard refuses, and how it gets over an interrupted install and a superseded Job."""

import time

import pytest

from testbed import is_true

from .ledger import Ledger, ledger_plane


@pytest.fixture(scope="module", params=["flux", "runner"])
def driver(request):
    return request.param


@pytest.fixture(scope="module")
def plane(cluster, driver):
    return ledger_plane(cluster, driver)


@pytest.fixture
def ledger(plane):
    return Ledger(plane)


def test_an_install_writes_the_record(plane, ledger):
    ledger.install()
    assert plane.status("ledger") == ("Idle", "2026.1")


def test_a_skipped_release_past_the_compilers_veto_is_refused_in_the_cluster(ledger):
    ledger.go("2027.1", past_the_veto=True)
    ledger.assert_refused("UpgradePathInvalid", "v1 first")


def test_an_image_of_another_release_is_refused(ledger):
    ledger.go("2026.2-mislabelled", rollback=True)
    ledger.assert_refused("ImageReleaseMismatch", "v1 first")


def test_an_unreadable_record_is_refused(cluster, ledger):
    cluster.sql("UPDATE ledger.forgec_release SET installed = 'zed'")
    ledger.go("2026.1", rollback=True)
    ledger.assert_refused("VersionParseError", "v1 first")


def test_tables_without_a_record_are_refused_until_the_spec_adopts_them(cluster, plane, ledger):
    cluster.sql("DROP TABLE ledger.forgec_release")
    ledger.rerun()
    ledger.assert_refused("AdoptionRequired", "v1 first")
    entries = cluster.sql("SELECT COUNT(*) FROM ledger.entries")

    plane.control("upgrade.services.ledger.adopt", "2026.1")
    plane.land("Adopt the database")
    assert plane.status("ledger") == ("Idle", "2026.1")
    assert cluster.sql("SELECT COUNT(*) FROM ledger.entries") == entries


def test_a_database_that_was_emptied_is_not_installed_afresh(cluster, plane):
    cluster.sql("DROP DATABASE ledger; CREATE DATABASE ledger")
    plane.control("upgrade.services.ledger.adopt", None)
    plane.commit("Change the Job")

    plane.wait_status("ledger", reason="DatabaseWentBack")
    assert cluster.sql("SHOW TABLES FROM ledger") == []


def test_data_that_was_imported_after_a_failed_install_is_not_dropped(cluster, plane, ledger):
    ledger.order(sync="fail")
    ledger.rerun()
    plane.wait_status("ledger", phase="Installing", reason="DBSyncFailed")
    cluster.sql("CREATE TABLE ledger.imported (id INT) AS SELECT 1 AS id")

    plane.wait_status("ledger", reason="AdoptionRequired")
    assert cluster.sql("SELECT id FROM ledger.imported") == [(1,)]


def test_an_interrupted_install_clears_its_half_built_schema(cluster, plane, ledger):
    cluster.sql("DELETE FROM ledger.imported")
    ledger.order()
    ledger.rerun()
    plane.wait_ready()

    assert ("imported",) not in cluster.sql("SHOW TABLES FROM ledger")
    assert ledger.answer() == "v1 first"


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
            pod
            for pod in plane.pods("ledger", "db-sync")
            if is_true(pod) and "deletionTimestamp" not in pod["metadata"]
        ]
        return pods and "another Job to release" in plane.kubectl("logs", pods[0]["metadata"]["name"])

    cluster.wait_for(successor_waits, 120, "the next Job to wait")
    if ledger.has_runner:
        # kubectl removes the Job at once, and leaves its pod running.
        plane.kubectl("delete", "job", "--selector=forgec.dev/step=migrate")
        waits = "the pod of an earlier Job"
        cluster.wait_for(lambda: waits in plane.kubectl("logs", "deploy/upgrade-runner"), 30, "the runner to wait")
        cluster.restart_api_server()
    assert ledger.journal() == hanging
    ledger.order()
    plane.wait_ready()
    assert ledger.journal() == [*hanging, *phases, "contract v2"]


def test_waiting_for_a_dead_pods_lease_takes_nothing_from_the_time_for_commands(cluster, plane, ledger):
    cluster.sql("UPDATE ledger.forgec_release SET holder = 'dead', lease_until = UTC_TIMESTAMP() + INTERVAL 45 SECOND")
    ledger.order(sync="hang")
    plane.control("upgrade.services.ledger.deadlineSeconds", 30)
    plane.commit("Allow less time than the lease has left")
    ledger.wait_journal("sync v2")

    time.sleep(10)
    ledger.order()
    plane.wait_ready()
    assert ledger.journal() == ["sync v2"]


def test_an_abort_is_refused_once_pods_that_the_old_release_cannot_follow_may_run(cluster, plane, ledger):
    descriptor = cluster.repo / "services/ledger/service.yaml"
    descriptor.write_text(descriptor.read_text().replace("  phases:\n", "  phases:\n    pointOfNoReturn: rollout\n"))
    plane.control("upgrade.holdBeforeContract", True)
    ledger.go("2027.1")
    plane.wait_ready()
    assert plane.status("ledger")[0] == "RollingUpdate"

    ledger.go("2026.2", rollback=True)
    ledger.assert_refused("DowngradeNotSupported", "v3 first")
