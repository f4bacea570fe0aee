"""How one RabbitMQ node is started."""

import ipaddress
from pathlib import Path

from .layout import tool

PORT, TLS_PORT, MANAGEMENT_PORT, METRICS_PORT = 5672, 5671, 15672, 15692
FIRST_DISTRIBUTION_PORT = 25672
# One scheduler of each kind, and none that spins while it waits for work.
ERLANG_FLAGS = "+S 1:1 +SDcpu 1:1 +SDio 2 +sbwt none +sbwtdcpu none +sbwtdio none"

# Erlang terms, since a value in rabbitmq.conf cannot hold every character.
CONFIG = """\
[{{rabbit, [
  {{tcp_listeners, [{{"{address}", {port}}}]}},
  {tls}
  {{default_user, {username}}},
  {{default_pass, {password}}},
  {{loopback_users, []}},
  {{collect_statistics_interval, 5000}}
]}},
{{rabbitmq_management, [{{tcp_config, [{{ip, "{address}"}}, {{port, {management_port}}}]}}]}},
{{rabbitmq_prometheus, [{{tcp_config, [{{ip, "{address}"}}, {{port, {metrics_port}}}]}}]}},
{{kernel, [{{inet_dist_use_interface, {{127, 0, 0, 1}}}}]}}].
"""
TLS = """
  {{ssl_listeners, [{{"{address}", {port}}}]}},
  {{ssl_options, [{{certfile, "{folder}/tls.crt"}}, {{keyfile, "{folder}/tls.key"}}, {{verify, verify_none}}]}},
"""


def prepare(folder: Path, address: str, username: str, password: str, *, has_tls: bool = False) -> list[str]:
    """Write the node's files and return its command. Only a node without data takes its user from the arguments."""
    folder.mkdir(parents=True, exist_ok=True)
    login = {"username": _binary(username), "password": _binary(password)}
    tls = TLS.format(address=address, port=TLS_PORT, folder=folder) if has_tls else ""
    config = CONFIG.format(
        address=address, tls=tls, port=PORT, management_port=MANAGEMENT_PORT, metrics_port=METRICS_PORT, **login
    )
    (folder / "rabbitmq.config").write_text(config)
    (folder / "enabled_plugins").write_text("[rabbitmq_management, rabbitmq_prometheus].\n")
    number = ipaddress.ip_address(address).packed[-1]  # nodes share the loopback address for Erlang's own traffic
    environment = {
        "HOME": folder,
        "PATH": f"{Path(tool('rabbitmq-server')).parent}:/usr/bin:/bin",
        "ERL_EPMD_ADDRESS": "127.0.0.1",
        "ERL_CRASH_DUMP": folder / "erl_crash.dump",
        "RABBITMQ_NODENAME": f"rabbit{number}@localhost",
        "RABBITMQ_DIST_PORT": FIRST_DISTRIBUTION_PORT + number,
        "RABBITMQ_CONFIG_FILE": folder / "rabbitmq.config",
        "RABBITMQ_ENABLED_PLUGINS_FILE": folder / "enabled_plugins",
        "RABBITMQ_MNESIA_BASE": folder / "data",
        "RABBITMQ_LOG_BASE": folder / "log",
        "RABBITMQ_LOGS": "-",
        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": ERLANG_FLAGS,
    }
    return ["env", *(f"{name}={value}" for name, value in environment.items()), tool("rabbitmq-server")]


def _binary(text: str) -> str:
    return f"<<{','.join(map(str, text.encode()))}>>"
