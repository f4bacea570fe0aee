"""CobaltCore's own specs: forgec accepts and refuses the same ones, and blames the same field."""

import csv
import json
import os
from pathlib import Path

import pytest

from planes import QUICK_START, completed, corpus, load
from programs import forgec, run


def rows() -> list[dict[str, str]]:
    with (corpus()[0].parent.parent / "expected.tsv").open() as table:
        return list(csv.DictReader(table, delimiter="\t"))


def test_the_quick_start_renders_unchanged_with_a_deployment_for_each_service():
    (file,) = [file for file in corpus() if file.name == QUICK_START]
    (spec,) = load(file.read_text())
    objects = load(run(forgec(), "render", "--file", file).stdout)
    deployments = {item["metadata"]["name"] for item in objects if item["kind"] == "Deployment"}
    assert deployments >= {f"{spec['metadata']['name']}-{service}" for service in spec["spec"]["services"]}


@pytest.mark.parametrize("row", rows(), ids=lambda row: row["file"])
def test_the_verdict_is_reproduced(row, tmp_path):
    source = Path(os.environ["FORGEC_CORPUS"], row["file"])
    plane = tmp_path / "environments/test/plane.yaml"
    plane.parent.mkdir(parents=True)
    if source.name == "after.yaml":
        plane.write_text(completed(source.with_name("before.yaml")))
        run(forgec(), "-C", tmp_path, "render")
    plane.write_text(completed(source))

    result = run(forgec(), "-C", tmp_path, "check", "--format=json", status={"accept": 0, "reject": 1}[row["verdict"]])
    errors = [
        diagnostic for diagnostic in json.loads(result.stdout)["diagnostics"] if diagnostic["severity"] == "error"
    ]
    if row["verdict"] == "reject":
        assert row["field"] in [error["field"] for error in errors], result.stdout
    lines = plane.read_text().splitlines()
    for error in errors:
        assert tmp_path / error["file"] == plane
        assert (error["line"], error["column"]) != (1, 1), error
        assert not lines[error["line"] - 1][error["column"] - 1].isspace(), error
