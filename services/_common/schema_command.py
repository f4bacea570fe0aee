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
    # The NAME==VERSION that the image must hold, by its major version.
    package: str | None
    # The first of these holds the guard's record.
    database: list[Database]
    # The key or the time of a dump to load first.
    restore: str | None
    restore_id: str | None
    # The Deployments to stop for the restore, and those of them that Flux does not start again.
    stop: list[str]
    autoscaled: list[str]
    # SECRET=PATH for each key that stored data is encrypted under.
    key: list[str]
    # The old release cannot run again once pods of the new one have started.
    irreversible_rollout: bool
    # The release of a schema that has tables but no record.
    adopt: str | None
    sync: list[Step]
    expand: list[Step]
    migrate: list[Step]
    setup: list[Step]
    contract: list[Step]
    # The Deployments to roll after the contract.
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
        """The path of each key in OpenBao, by the name of its Secret."""
        return dict(key.split("=", 1) for key in self.key)
