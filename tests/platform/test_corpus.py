"""CobaltCore's own specs."""

import re

import pytest

from planes import QUICK_START, corpus, load, render_file
from testbed.layout import PROJECT


def test_the_quick_start_renders_unchanged_with_a_deployment_for_each_service():
    (file,) = [file for file in corpus() if file.name == QUICK_START]
    (spec,) = load(file.read_text())
    result = render_file(file)
    assert result.returncode == 0, result.stderr
    deployments = {item["metadata"]["name"] for item in load(result.stdout) if item["kind"] == "Deployment"}
    assert deployments >= {f"{spec['metadata']['name']}-{service}" for service in spec["spec"]["services"]}


@pytest.mark.parametrize("file", corpus(), ids=lambda file: file.stem)
def test_a_valid_spec_renders_or_is_refused_only_for_what_is_not_implemented(file):
    result = render_file(file)
    errors = re.findall(r"^error.*", result.stderr, re.MULTILINE)
    assert result.returncode == (1 if errors else 0), result.stderr
    for error in errors:
        service = re.fullmatch(r"error\[unknown-field\]: the service `(.+)` is not supported", error)
        assert error.startswith("error[unsupported]") or (service and not (PROJECT / "services" / service[1]).exists())
