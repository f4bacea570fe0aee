"""CobaltCore's own specs. Each valid one is also a `plane` of the other tests."""

import csv
import json
import os
from pathlib import Path

import pytest

from planes import QUICK_START, completed, corpus, load
from programs import forgec, run, yaml_files


def expected_fields() -> dict[str, str]:
    with Path(os.environ["FORGEC_CORPUS"], "expected.tsv").open() as file:
        return {row["file"]: row["field"] for row in csv.DictReader(file, delimiter="\t")}


def test_the_quick_start_renders_unchanged_with_a_deployment_for_each_service():
    (file,) = [file for file in corpus() if file.name == QUICK_START]
    (spec,) = load(file.read_text())
    objects = load(run(forgec(), "render", "--file", file).stdout)
    deployments = {item["metadata"]["name"] for item in objects if item["kind"] == "Deployment"}
    assert deployments >= {f"{spec['metadata']['name']}-{service}" for service in spec["spec"]["services"]}


@pytest.mark.parametrize("file", corpus(), ids=lambda file: file.stem)
def test_a_valid_spec_renders(file):
    assert load(run(forgec(), "render", "--file=-", stdin=completed(file)).stdout)


@pytest.mark.parametrize("file", yaml_files("FORGEC_CORPUS", "invalid"), ids=lambda file: file.stem)
def test_an_invalid_spec_is_refused_at_the_field_that_cobaltcore_names(file):
    report = json.loads(run(forgec(), "check", "--format=json", "--file", file, status=1).stdout)
    fields = [it["field"] for it in report["diagnostics"] if it["severity"] == "error"]
    assert expected_fields()[f"invalid/{file.name}"] in fields
