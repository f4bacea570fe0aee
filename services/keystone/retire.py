"""retire.py [SPEC]: disable forgec's identity providers whose claims the new pods will no longer strip from requests.

If such a provider stayed enabled, it would log in anyone who sends those headers. Its users and their projects are
kept.
"""

import json
import sys

from backend_spec import MARKER, Spec, claims_of
from database import Database

ENABLED = """
SELECT provider.id, protocol.remote_id_attribute, mapping.rules FROM identity_provider provider
JOIN federation_protocol protocol ON protocol.idp_id = provider.id JOIN mapping ON mapping.id = protocol.mapping_id
WHERE provider.enabled AND provider.description = %s
"""


def retire(database: Database, spec: Spec) -> None:
    kept = {provider.id for provider in spec.providers}
    for provider, remote_id, rules in database.query(ENABLED, MARKER):
        # Keystone encodes the rules twice.
        trusted_claims = claims_of(json.loads(json.loads(rules))) | {remote_id}
        if provider not in kept or not trusted_claims <= spec.claims():
            database.query("UPDATE identity_provider SET enabled = 0 WHERE id = %s", provider)
            print(f"The identity provider {provider} is disabled.")


if __name__ == "__main__":
    retire(
        Database.from_environment("OS_DATABASE__CONNECTION"), Spec.read(sys.argv[1]) if sys.argv[1:] else Spec("", [])
    )
