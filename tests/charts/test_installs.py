"""The platform's HelmReleases and Kustomizations, against the sources of what they install."""

import os
import re
import sys
from pathlib import Path

import pytest
import yaml

sys.path.append(str(Path(__file__).parents[1] / "platform"))

from planes import SPECS, load, render
from programs import forgec, run

DIGEST = "sha256:" + "ab" * 32
IMAGE = re.compile(r"[a-z0-9.-]+\.[a-z]+(?::[0-9]+)?/[a-z0-9/._-]+(?::[\w.-]+(?:@sha256:\w+)?|@sha256:\w+)")
# The Prometheus operator has a default for a sidecar that the platform does not use.
UNUSED = "quay.io/thanos/"
CHARTS = (
    "cert-manager external-secrets mariadb-operator openbao openbao-operator prometheus traefik vertical-pod-autoscaler"
)
FOLDERS = "gateway-api k-orc rabbitmq-operator rabbitmq-topology-operator"


@pytest.fixture(scope="module", params=["tags", "digests"])
def plane(request, tmp_path_factory):
    root, spec = tmp_path_factory.mktemp("project"), SPECS / "platform.yaml"
    if request.param == "digests":
        control_plane, settings = load(spec.read_text())
        mirrored = settings["spec"].pop("images")
        (root / "plain.yaml").write_text(yaml.safe_dump_all([control_plane, settings]))
        plain = render(tmp_path_factory.mktemp("plain"), "platform", [root / "plain.yaml"])
        settings["spec"]["images"] = mirrored | {"digests": dict.fromkeys(images_of(plain), DIGEST)}
        spec = root / "platform.yaml"
        spec.write_text(yaml.safe_dump_all([control_plane, settings]))
    return render(root, "platform", [spec])


def images_of(plane):
    return set(run(forgec(), "-C", plane.root, "images").stdout.split())


def source(part):
    folder = Path(os.environ.get("FORGEC_SOURCES", ""), part)
    assert folder.is_absolute() and folder.is_dir(), f"FORGEC_SOURCES must hold `{part}`: see docs/testing.md"
    return folder


def installer(plane, kind, name):
    (found,) = [item for item in plane.objects(kind) if item["metadata"]["name"] == name]
    return found


def templated(release, chart, folder):
    """The chart's objects after Helm and Flux's post-renderer."""
    spec = release["spec"]
    (folder / "values.yaml").write_text(yaml.safe_dump(spec["values"]))
    options = [f"--namespace={spec['targetNamespace']}", f"--values={folder}/values.yaml", "--kube-version=1.33.0"]
    options += ["--skip-tests", "--api-versions=gateway.networking.k8s.io/v1"]
    (folder / "all.yaml").write_text(run("helm", "template", spec["releaseName"], chart, *options).stdout)
    patches = spec["postRenderers"][0]["kustomize"]["patches"]
    (folder / "kustomization.yaml").write_text(yaml.safe_dump({"resources": ["all.yaml"], "patches": patches}))
    return load(run("kustomize", "build", folder).stdout)


def without_needless_tag(image):
    return re.sub(r":[\w.-]+@", "@", image)


def assert_pulls_only_listed_images(objects, installed_by):
    others = [item for item in objects if item["kind"] not in ("CustomResourceDefinition", "ConfigMap")]
    found = [image for image in IMAGE.findall(yaml.safe_dump(others, width=1000)) if not image.startswith(UNUSED)]
    listed = installed_by["metadata"]["annotations"]["forgec.dev/images"].split()
    assert set(map(without_needless_tag, found)) == set(map(without_needless_tag, listed))
    accounts = [item for item in objects if item["kind"] == "ServiceAccount"]
    assert all(account["imagePullSecrets"] == [{"name": "mirror"}] for account in accounts)


def paths(values, above=()):
    for key, value in values.items():
        yield from paths(value, (*above, key)) if isinstance(value, dict) else [(*above, key)]


def is_declared(chart, path):
    """Whether the chart's values have this path, perhaps as a comment or under a subchart's name."""
    text = (chart / "values.yaml").read_text()
    values = yaml.safe_load(text)
    if (subchart := chart / "charts" / path[0]).is_dir() and is_declared(subchart, path[1:]):
        return True
    for key in path:
        if not isinstance(values, dict) or key not in values:
            return values in ({}, None) or f"# {key}:" in text
        values = values[key]
    return True


@pytest.mark.parametrize("part", CHARTS.split())
def test_a_chart_takes_its_values_and_pulls_only_what_forgec_lists(plane, part, tmp_path):
    release, chart = installer(plane, "HelmRelease", f"platform-{part}"), source(part)
    assert yaml.safe_load((chart / "Chart.yaml").read_text())["version"] == release["spec"]["chart"]["spec"]["version"]
    assert [path for path in paths(release["spec"]["values"]) if not is_declared(chart, path)] == []

    objects = templated(release, chart, tmp_path)
    assert_pulls_only_listed_images(objects, release)
    assert set(release["metadata"]["annotations"]["forgec.dev/images"].split()) <= images_of(plane)
    # Helm runs a hook without the post-renderer.
    assert not [item for item in objects if "helm.sh/hook" in (item["metadata"].get("annotations") or {})]
    for crd in (item for item in objects if item["kind"] == "CustomResourceDefinition"):
        assert crd["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep"


@pytest.mark.parametrize("part", FOLDERS.split())
def test_a_folder_builds_with_its_image_and_keeps_its_crds(plane, part, tmp_path):
    stage = installer(plane, "Kustomization", f"platform-{part}-manifests")
    (tmp_path / "stage.yaml").write_text(yaml.safe_dump(stage))
    options = [f"--path={source(part) / stage['spec']['path']}", f"--kustomization-file={tmp_path}/stage.yaml"]
    objects = load(run("flux", "build", "kustomization", stage["metadata"]["name"], "--dry-run", *options).stdout)

    assert_pulls_only_listed_images(objects, stage)
    crds = [item for item in objects if item["kind"] == "CustomResourceDefinition"]
    assert {crd["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/prune"] for crd in crds} == {"disabled"}
