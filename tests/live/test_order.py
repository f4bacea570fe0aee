"""The order of an upgrade's phases, holds, aborts and the way back, on a service whose schemas really differ."""

import pytest

from .ledger import ENTRY, Ledger, ledger_plane
from .plane import NAMESPACE


@pytest.fixture(scope="module", params=["flux", "runner"])
def driver(request):
    return request.param


@pytest.fixture(scope="module")
def plane(cluster, driver):
    return ledger_plane(cluster, driver)


@pytest.fixture
def ledger(plane):
    return Ledger(plane)


def test_a_service_that_is_only_a_folder_installs(plane, ledger, stored):
    ledger.install()
    assert ledger.answer() == "v1 first"
    assert plane.run_task("ledger-audit") == ""
    stored["schema"] = ledger.schema()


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

        ledger.order(contract="hang")
        ledger.kill_runner("RollingUpdate")
        ledger.wait_journal(*migrated, "contract v2")
        running = [pod for pod in plane.pods("ledger") if pod["status"]["phase"] == "Running"]
        assert [pod["metadata"]["labels"]["forgec.dev/release"] for pod in running] == ["2026.2"]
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
    assert len([config_map for config_map in config_maps if "-config-" in config_map["metadata"]["name"]]) == 1


def test_a_downgrade_past_the_compilers_veto_is_refused_in_the_cluster(ledger):
    ledger.go("2026.1", past_the_veto=True)
    ledger.assert_refused("DowngradeNotSupported", "v2 third")
    assert ledger.journal() == []


def test_restoring_the_gating_backup_brings_back_the_old_schema_exactly(cluster, plane, ledger, stored):
    plane.control("restore.services.ledger.dump", plane.dumps("ledger", "2026.2")[0])
    plane.commit("Restore the dump")
    plane.wait_ready()
    assert ledger.schema() == stored["schema"]
    cluster.wait_for(lambda: len(plane.pods("ledger")) == 1, 60, "the newer pod to go")
    assert plane.status("ledger") == ("Idle", "2026.1")
    assert ledger.answer() == "v1 third"
