"""Runs Tempest in the node, against the OpenStack behind the Gateway."""

import configparser
import json
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import gateway
from .cluster import Cluster
from .layout import CACHE, GATEWAY_DOMAIN, LOGS, PACKAGE
from .process import CommandError

PYTHON = CACHE / "tempest/bin/python"
RUNNER = PACKAGE / "tempest_runner.py"
FOLDER = LOGS / "tempest"
IDENTITY_URL = f"https://keystone.{GATEWAY_DOMAIN}:{gateway.PORT}/v3"
SMOKE = (r"^tempest\.api\.(identity|image)\..*\[.*\bsmoke\b",)
# The scenario tests are left out, since they log in to a guest.
ALL_SMOKE = (r"^tempest\.api\.(compute|identity|image|network|volume)\..*\[.*\bsmoke\b",)
# What Neutron has with OVN. Tempest would otherwise expect the extensions of the agents too.
NETWORK_EXTENSIONS = (
    "agent,allowed-address-pairs,binding,ext-gw-mode,external-net,extra_dhcp_opt,extraroute,net-mtu,port-security,"
    "project-id,provider,quotas,router,security-group,standard-attr-description,standard-attr-tag,subnet_allocation"
)
NO_IMAGE = "http://images.invalid/none"  # the node has no web server to import an image from


@dataclass(frozen=True)
class Results:
    """Test ids. A failed one maps to its traceback, a skipped one to the reason."""

    passed: list[str]
    failed: dict[str, str]
    skipped: dict[str, str]

    def summary(self) -> str:
        passed = dict(Counter(test.split(".")[2] for test in self.passed))
        return f"passed: {passed}, failed: {len(self.failed)}, skipped: {dict(Counter(self.skipped.values()))}"


@dataclass(frozen=True)
class Prepared:
    """What the tests of Nova, Neutron and Cinder need to find in the cloud, each by its ID."""

    region: str
    image: str
    flavor: str
    public_network: str
    # The NFS driver is set up without them.
    snapshots: bool = False


def run(
    cluster: Cluster,
    admin_password: str,
    regexes: Sequence[str] = SMOKE,
    *,
    prepared: Prepared | None = None,
    timeout: float = 900,
) -> Results:
    """Run, one after another, the tests whose id matches a regex. A regex that matches none is an error.

    Without `prepared`, the cloud has only Keystone and Glance. A test that has not ended by the
    timeout has failed. The configuration and Tempest's log of the last run are kept with the cluster's logs.
    """
    if not PYTHON.exists():
        raise FileNotFoundError(f"Tempest is missing: run {PACKAGE / 'install.sh'} tempest")
    if not regexes:
        raise ValueError("no tests were asked for")
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    config, record = FOLDER / "tempest.conf", FOLDER / "results.jsonl"
    write_config(config, admin_password, cluster.ca_file, prepared)
    environment = {"TEMPEST_CONFIG_DIR": str(FOLDER), "TEMPEST_CONFIG": config.name}
    # -I keeps this folder off the module path, where this file would hide Tempest.
    done = cluster.run([PYTHON, "-I", RUNNER, record, *regexes], environment, check=False, timeout=timeout)
    ending = f"Tempest exited with {done.returncode}{' (timed out)' if done.returncode == 124 else ''}"
    problem = f"{ending}:\n{done.stderr[-4000:]}"
    if not record.exists():
        raise CommandError(problem)
    results = _read(record, problem)
    if done.returncode != 0 and not results.failed:
        raise CommandError(problem)
    return results


def write_config(path: Path, admin_password: str, ca_file: Path, prepared: Prepared | None) -> None:
    available = {"glance": True, "swift": False, "horizon": False}
    sections: dict[str, dict[str, object]] = {
        "DEFAULT": {"log_dir": path.parent, "log_file": "tempest.log", "use_stderr": False},
        "oslo_concurrency": {"lock_path": path.parent / "locks"},
        "auth": {
            "use_dynamic_credentials": True,
            "admin_username": "admin",
            "admin_password": '"' + admin_password.replace("$", "$$") + '"',
            "admin_project_name": "admin",
            "admin_domain_name": "Default",
            "create_isolated_networks": prepared is not None,
        },
        "identity": {"uri_v3": IDENTITY_URL, "auth_version": "v3", "ca_certificates_file": ca_file},
        "image": {
            "container_formats": "bare",
            "disk_formats": "raw",  # the tests upload random bytes, and Glance checks any other format
            "http_image": NO_IMAGE,
            "http_qcow2_image": NO_IMAGE,
        },
        "service_available": {**available, **dict.fromkeys(("nova", "neutron", "cinder"), prepared is not None)},
    }
    if prepared:
        sections["identity"]["region"] = prepared.region
        sections["compute"] = {"image_ref": prepared.image, "flavor_ref": prepared.flavor}
        sections["network"] = {"public_network_id": prepared.public_network}
        sections["network-feature-enabled"] = {"api_extensions": NETWORK_EXTENSIONS}
        # The test bed's guest has no SSH server.
        sections["validation"] = {"run_validation": False}
        sections["volume-feature-enabled"] = {"snapshot": prepared.snapshots}
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_dict(sections)
    with path.open("w") as file:
        parser.write(file)


def _read(record: Path, unfinished: str) -> Results:
    outcomes: dict[str, dict[str, str]] = {"selected": {}, "passed": {}, "failed": {}, "skipped": {}}
    for line in record.read_text().splitlines():
        outcome, test, detail = json.loads(line)
        outcomes[outcome].setdefault(test, detail)
    selected, passed, failed, skipped = outcomes.values()
    failed |= {test: unfinished for test in selected if not any(test in each for each in (passed, failed, skipped))}
    return Results([test for test in passed if test not in failed], failed, skipped)
