"""What Keystone's pod makes of its identity backends, with a real Apache in front of a server that echoes headers."""

import http.server
import importlib
import json
import threading
from urllib.parse import parse_qs, urlsplit

import pytest
import requests

from programs import free_ports, listens, run, server
from testbed.layout import PROJECT

MODULES = "authn_core authz_core authz_user headers proxy proxy_http mpm_event auth_openidc auth_mellon"
ORIGIN = "https://login.example.com"


class Echo(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.dumps([name.upper().replace("-", "_") for name in self.headers]).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture(scope="module")
def pod(rendered, tmp_path_factory):
    """The folder in which the rendered init container's script has run, and the proxy's port."""
    folder, (port,) = tmp_path_factory.mktemp("pod"), free_ports(1)
    configs = [
        config_map["data"]
        for config_map in rendered("federated").objects("ConfigMap")
        if "backends.json" in config_map.get("data", {})
    ]
    (folder / "backends.json").write_text(configs[0]["backends.json"])
    for name in (
        "backend_secrets/directory",
        "backend_secrets/partners",
        "backend_secrets/university",
        "domains",
        "proxy",
    ):
        (folder / name).mkdir(parents=True)
    secrets = {"directory/username": "cn=reader", "directory/password": ' "a$b"\n', "partners/client-secret": 'c"d\\'}
    for name, value in {**secrets, ".passphrase": "p" * 64}.items():
        (folder / "backend_secrets" / name).write_text(value)
    pair = [
        "-keyout",
        folder / "backend_secrets/university/tls.key",
        "-out",
        folder / "backend_secrets/university/tls.crt",
    ]
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=sp", *pair)

    with http.server.HTTPServer(("127.0.0.1", 0), Echo) as keystone, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=keystone.serve_forever, daemon=True).start()
        patch.setattr("sys.dont_write_bytecode", True)
        patch.syspath_prepend(PROJECT / "services/keystone")
        files = importlib.import_module("pod_files")
        for name in ("BACKEND_SECRETS", "DOMAINS", "PROXY"):
            patch.setattr(files, name, folder / name.lower())
        patch.setattr(files.proxy_config, "LISTEN", f"127.0.0.1:{port}")
        patch.setattr(files.proxy_config, "KEYSTONE", f"http://127.0.0.1:{keystone.server_port}/")
        files.main(files.Spec.read(str(folder / "backends.json")))
        yield folder, port
        keystone.shutdown()


@pytest.fixture(scope="module")
def get(pod):
    folder, port = pod
    lines = [f"LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so" for name in MODULES.split()]
    lines += [f"DefaultRuntimeDir {folder}", "PidFile pid", f"ErrorLog {folder}/errors", f"DocumentRoot {folder}"]
    # Apache leaves root for this user, which must be able to read the providers' metadata.
    lines += ["User nobody", "Group nogroup", f"Include {folder}/proxy/proxy.conf"]
    (folder / "httpd.conf").write_text("\n".join(lines))
    for parent in (directory for directory in (folder, *folder.parents) if not directory.stat().st_mode & 0o001):
        parent.chmod(parent.stat().st_mode | 0o011)
    session = requests.Session()
    session.trust_env = False
    session.headers.update({"Host": "login.example.com", "X-Forwarded-Proto": "https", "Accept": "text/html"})
    with server(folder, "apache2", "-X", "-d", str(folder), "-f", "httpd.conf", ready=lambda: listens(port)):
        yield lambda url, headers=None: session.get(
            f"http://127.0.0.1:{port}{url.removeprefix(ORIGIN)}", headers=headers, allow_redirects=False, timeout=60
        )


@pytest.mark.parametrize(
    "header",
    ["OIDC-iss", "oidc_groups", "OIDC-preferred_username", "OIDC_preferred-username", "MELLON_IDP", "Mellon-mail"],
)
def test_a_claim_that_the_client_sends_never_reaches_keystone(get, header):
    received = get("/v3/auth/tokens", {header: "made-up", "X-Auth-Token": "kept"}).json()
    assert "X_AUTH_TOKEN" in received
    assert header.upper().replace("-", "_") not in received


@pytest.mark.parametrize(
    ("protocol", "provider"),
    [("openid", "https://sso.example.com/authorize"), ("mapped", "https://idp.example.edu/sso")],
)
def test_single_sign_on_leads_to_the_provider_and_back_to_the_public_url(get, protocol, provider):
    start = f"{ORIGIN}/v3/auth/OS-FEDERATION/websso/{protocol}?origin=dashboard"
    own = get(start).headers["Location"]
    assert [start] in parse_qs(urlsplit(own).query).values()
    assert get(own).headers["Location"].startswith(f"{provider}?")


def test_a_domains_file_holds_the_bind_password_as_oslo_config_reads_it(pod):
    lines = (pod[0] / "domains/keystone.staff.conf").read_text().splitlines()
    expected = [
        'password = " "a$$b""',
        'user_name_attribute = "uid"',
        'user_filter = "(!(uid=*$$))"',
        'page_size = "100"',
    ]
    assert set(expected) <= set(lines)
