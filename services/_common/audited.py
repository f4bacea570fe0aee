"""The WSGI application that AUDITED_APPLICATION names as MODULE:NAME, with a CADF event in the log for each request.

The audit middleware must come right after the middleware that checks tokens. Some services have a paste file that could
put it there, and others build their pipeline in code. So this module loads the application, and inserts it afterwards.
"""

import configparser
import gc
import importlib
import os
import sys
import tempfile
from pathlib import Path
from typing import Any


def write_audit_map(path: Path, package: str, service_type: str) -> None:
    """A map names the resources in a service's URLs. pycadf has one for some services, with their older types."""
    audit_map = configparser.ConfigParser()
    audit_map.read(Path(sys.prefix, "etc/pycadf", f"{package}_api_audit_map.conf"))
    endpoints = {service_type: f"service/{service_type}"}
    audit_map.read_dict({"DEFAULT": {"target_endpoint_type": service_type}, "service_endpoints": endpoints})
    with path.open("w") as file:
        audit_map.write(file)


def load(reference: str) -> Any:
    module, _, name = reference.partition(":")
    loaded = getattr(importlib.import_module(module), name or "application")
    # These imports come late, because a service may have to patch the standard library first.
    from keystonemiddleware.audit import AuditMiddleware
    from keystonemiddleware.auth_token import AuthProtocol

    token_checks = [found for found in gc.get_objects() if issubclass(type(found), AuthProtocol)]
    if not token_checks:
        raise RuntimeError(f"{module} does not check tokens with keystonemiddleware, so it cannot be audited")
    with tempfile.TemporaryDirectory() as folder:
        audit_map = Path(folder, "map.conf")
        write_audit_map(audit_map, module.partition(".")[0], os.environ["AUDITED_TYPE"])
        for check in token_checks:
            check._app = AuditMiddleware(
                check._app, audit_map_file=str(audit_map), log_name="audit", use_oslo_messaging="false"
            )
    return loaded


application = load(os.environ["AUDITED_APPLICATION"])
