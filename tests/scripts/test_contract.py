"""The scripts read what the compiler writes. A test in src/model/scripts keeps contract.json up to date."""

import json
import re
import shlex
from dataclasses import asdict, fields
from pathlib import Path

import pytest

import steps
from archive import ArchiveCommand
from complete_registration import RegistrationCommand
from database import Database
from guard import Record, State
from schema_command import SchemaCommand
from seed_keys import SEED_SUFFIX, SeedCommand
from task import TaskCommand

CONTRACT = json.loads(Path(__file__).with_name("contract.json").read_text())
SERVICES = Path(__file__).parents[2] / "services"
COMMANDS = {
    "schema.py": SchemaCommand,
    "task.py": TaskCommand,
    "seed_keys.py": SeedCommand,
    "archive.py": ArchiveCommand,
    "complete_registration.py": RegistrationCommand,
}


def as_the_compiler_has_it(value):
    if isinstance(value, list):
        return [as_the_compiler_has_it(item) for item in value]
    if isinstance(value, steps.Step):
        accept = [] if value.accept == [0] else value.accept
        return {"command": shlex.join(value.command), "accept": accept, "repeat": value.repeat}
    if isinstance(value, Database):
        return "OS_DATABASE__CONNECTION" + ("" if value.name == "main" else f"/{value.name}")
    return str(value) if isinstance(value, Path) else value


@pytest.mark.parametrize("example", CONTRACT["commands"], ids=lambda example: Path(example["words"][1]).name)
def test_a_script_reads_the_fields_that_the_compiler_wrote(example, monkeypatch):
    monkeypatch.setenv("OS_DATABASE__CONNECTION", "mysql+pymysql://user:password@server/main")
    _, script, *arguments = example["words"]
    command = COMMANDS[Path(script).name].parse(arguments)
    read = {field.name: as_the_compiler_has_it(getattr(command, field.name)) for field in fields(command)}
    assert read == example["options"]


def test_quoted_words_arrive_unchanged():
    assert shlex.split(CONTRACT["quoting"]["line"]) == CONTRACT["quoting"]["words"]


def test_the_status_that_ends_a_job_is_the_same():
    assert CONTRACT["finalStatus"] == steps.FINAL


def test_a_key_is_written_to_the_secret_that_is_pushed():
    assert CONTRACT["seedSuffix"] == SEED_SUFFIX


def test_the_scripts_read_the_variables_that_the_compiler_sets():
    code = "".join(script.read_text() for script in SERVICES.glob("*/*.py"))
    read = set(re.findall(r"""["']((?:FORGEC|BUCKET|BAO|AUDITED)_[A-Z_]+|[A-Z]+_BROKER_URL|OS_CACERT)""", code))
    # schema.py sets this one itself, for its steps.
    assert read - {"FORGEC_ADOPTED"} == set(CONTRACT["variables"])


def test_the_runner_can_read_every_record():
    assert set(CONTRACT["record"]["fields"]) <= set(asdict(Record(State.IDLE)))
    assert set(CONTRACT["record"]["states"]) - {"unknown"} == set(State)
