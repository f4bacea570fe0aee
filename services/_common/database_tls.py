"""Turn the query of a database URL into PyMySQL's arguments, as SQLAlchemy does for the service itself."""

from typing import Any
from urllib.parse import parse_qsl


def connect_options(query: str) -> dict[str, Any]:
    options: dict[str, Any] = dict(parse_qsl(query))
    tls = {name: options.pop(f"ssl_{name}") for name in ("ca", "cert", "key") if f"ssl_{name}" in options}
    if tls:
        options["ssl"] = {**tls, "check_hostname": options.pop("ssl_check_hostname", "true") == "true"}
    return options
