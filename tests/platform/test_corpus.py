"""CobaltCore's own specs. Each valid one is also a `plane` of the other tests."""

import pytest

from planes import QUICK_START, completed, corpus, load
from programs import forgec, run


def test_the_quick_start_renders_unchanged_with_a_deployment_for_each_service():
    (file,) = [file for file in corpus() if file.name == QUICK_START]
    (spec,) = load(file.read_text())
    objects = load(run(forgec(), "render", "--file", file).stdout)
    deployments = {item["metadata"]["name"] for item in objects if item["kind"] == "Deployment"}
    assert deployments >= {f"{spec['metadata']['name']}-{service}" for service in spec["spec"]["services"]}


@pytest.mark.parametrize("file", corpus(), ids=lambda file: file.stem)
def test_a_valid_spec_renders(file):
    assert load(run(forgec(), "render", "--file=-", stdin=completed(file)).stdout)
