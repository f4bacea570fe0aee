"""Builds the runner's Containerfile and those that forgec prints, with buildah. It needs root and the package indexes.

There is no registry here, so a Debian 12 from mmdebstrap stands in for `debian:bookworm-slim`. With gcc and this
machine's Rust, it stands in for `rust:1-bookworm` too.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

from testbed import pins
from testbed.layout import PROJECT

FORGEC = os.environ.get("FORGEC", PROJECT / "target/debug/forgec")
# The machine may reach its indexes through a proxy with a CA of its own.
TRUST = "/etc/ssl/certs/ca-certificates.crt"
OPTIONS = ["--isolation=chroot", "--build-arg=BASE=localhost/debian", f"--volume={TRUST}:/trust.crt:ro"]
RUST = """
FROM localhost/debian
RUN apt-get update -qq && apt-get install -qq -y --no-install-recommends gcc libc6-dev
ENV PATH=/rust/bin:/usr/bin:/bin CARGO_HTTP_CAINFO=/trust.crt
"""


def run(*command, stdin=None):
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    folder = tmp_path_factory.mktemp("buildah")
    command = ["buildah", f"--root={folder}/root", f"--runroot={folder}/run", "--storage-driver=vfs"]
    run(
        "unshare", "-m", "mmdebstrap", "--variant=apt", "--include=passwd", "--quiet", "bookworm", folder / "debian.tar"
    )
    container = run(*command, "from", "scratch").strip()
    run(*command, "add", container, folder / "debian.tar", "/")
    run(*command, "commit", "--rm", container, "localhost/debian")
    yield lambda *arguments, stdin=None: run(*command, *arguments, stdin=stdin)
    run(*command, "rm", "--all")
    run(*command, "rmi", "--all", "--force")


# The first needs packages to build with and to run with, and the second a script.
@pytest.mark.parametrize(
    ("service", "works"),
    [("keystone", "python -c 'import ldap' && keystone-manage --help"), ("horizon", "ls ~/horizon-static/dashboard")],
)
def test_the_image_holds_the_pin_runs_unprivileged_and_has_no_build_tools(buildah, tmp_path, service, works):
    release = max(release for name, release in pins.releases() if name == service)
    Path(tmp_path, "Containerfile").write_text(run(FORGEC, "service", "containerfile", service, "--release", release))
    buildah("build", *OPTIONS, "--env=PIP_CERT=/trust.crt", f"--tag={service}", tmp_path)
    container = buildah("from", f"localhost/{service}").strip()

    def inside(script, stdin=None):
        return buildah("run", "--isolation=chroot", container, "sh", "-ec", script, stdin=stdin)

    name, version = pins.packages(service, release)[0].split("==")
    assert inside(f"python -c 'from importlib.metadata import version; print(version(\"{name}\"))'") == f"{version}\n"
    assert inside("id -un; uwsgi --version").split() == ["openstack", "2.0.31"]
    assert inside("for tool in gcc cc make pip pip3; do command -v $tool || true; done") == ""
    assert inside(works)
    if catalog := next(pins.SERVICES.glob(f"{service}/catalogs/{release}.json"), None):
        generated = inside(f"python - {name}", stdin=run(FORGEC, "service", "catalog-script"))
        assert json.loads(generated) == json.loads(catalog.read_text())


def test_the_runners_image_starts_it_unprivileged_and_has_no_compiler(buildah, tmp_path):
    Path(tmp_path, "Containerfile").write_text(RUST)
    buildah("build", "--isolation=chroot", "--tag=rust", tmp_path)
    toolchain = f"--volume={run('rustc', '--print=sysroot').strip()}:/rust:ro"
    buildah("build", *OPTIONS, "--build-arg=BUILDER=localhost/rust", toolchain, "--tag=runner", PROJECT)
    config = json.loads(buildah("inspect", "--type=image", "localhost/runner"))["OCIv1"]["config"]
    inside = ["run", "--isolation=chroot", buildah("from", "localhost/runner").strip()]

    assert buildah(*inside, *config["Entrypoint"], "--version").split()[1] == run(FORGEC, "--version").split()[1]
    # A number, since the kubelet cannot tell whether a name is root's.
    assert config["User"] == "42424:42424"
    assert buildah(*inside, "sh", "-c", "id -u; command -v gcc cargo || true") == "42424\n"
