"""The command line of schema.py. `SchemaCommand` in src/model/scripts/mod.rs writes it."""

import argparse
from dataclasses import dataclass

import steps
from database import Database
from steps import Step


@dataclass(frozen=True)
class SchemaCommand:
    # This is `before-rollout` or `after-rollout`.
    part: str
    release: str
    deadline: int
    instance: str
    rerun: int
    # The image must hold this package, written as NAME==VERSION. Only the major version is compared.
    package: str | None
    # The first of these holds the guard's record.
    database: list[Database]
    # This selects a dump to load first, by its key in the bucket or by a time.
    restore: str | None
    restore_id: str | None
    # `stop` names the Deployments to stop for the restore. `autoscaled` names those that Flux does not start again.
    stop: list[str]
    autoscaled: list[str]
    # There is one SECRET=PATH entry for each key that stored data is encrypted with.
    key: list[str]
    # If this is true, the old release cannot run again once pods of the new release have started.
    irreversible_rollout: bool
    # This release is assumed for a schema that has tables but no record.
    adopt: str | None
    sync: list[Step]
    expand: list[Step]
    migrate: list[Step]
    setup: list[Step]
    contract: list[Step]
    # These Deployments are restarted after the contract phase.
    restart: list[str]

    @classmethod
    def parse(cls, arguments: list[str]) -> "SchemaCommand":
        parser = argparse.ArgumentParser()
        parser.add_argument("part", choices=["before-rollout", "after-rollout"])
        parser.add_argument("--instance", required=True)
        parser.add_argument("--release", required=True)
        parser.add_argument("--deadline", type=int, required=True)
        parser.add_argument("--rerun", type=int, default=0)
        parser.add_argument("--database", type=Database.parse, action="append", default=[])
        parser.add_argument("--irreversible-rollout", action="store_true")
        for name in ("package", "restore", "restore-id", "adopt"):
            parser.add_argument(f"--{name}")
        for name in ("stop", "autoscaled", "key", "restart"):
            parser.add_argument(f"--{name}", action="append", default=[])
        steps.add_options(parser, "sync", "expand", "migrate", "setup", "contract")
        return cls(**vars(parser.parse_args(arguments)))

    @property
    def key_paths(self) -> dict[str, str]:
        """Map the name of each key's Secret to the key's path in OpenBao."""
        return dict(key.split("=", 1) for key in self.key)
