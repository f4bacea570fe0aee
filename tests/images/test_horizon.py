"""The real Horizon, with its rendered settings and files. It needs root and the package index."""

import json
import subprocess

import pytest

from pod_files import example, mount, render, variables
from testbed import images, pins
from testbed.layout import tool

RELEASES = [release for service, release in pins.releases() if service == "horizon"]
LOGO = "/var/lib/openstack/horizon-static/dashboard/img/logo-splash.svg"
# The pod's files lie over the image's, and both over this machine's. No route leads out.
ENTER = """
for folder in etc opt var/lib; do
  mkdir -p "$1/$folder" "$2/$folder" "$1/work/$folder"
  mount -t overlay overlay -o "lowerdir=$2/$folder:/$folder,upperdir=$1/$folder,workdir=$1/work/$folder" "/$folder"
done
shift 2
exec "$@"
"""
PROBE = """
import json, pathlib, re
import openstack_dashboard.wsgi
import horizon
from django.conf import settings
from django.test import Client

page = Client(HTTP_HOST="localhost").get("/auth/login/")
assets = re.findall(r'(?:href|src)="?/static/([^"> ]+[.](?:css|svg))', page.content.decode())
json.dump({
    "status": page.status_code,
    "assets": {name: pathlib.Path(settings.STATIC_ROOT, name).read_text() for name in assets},
    "panels": [panel.slug for panel in horizon.get_dashboard("project").get_panels()],
    "policies": settings.POLICY_FILES,
    "config": {key: repr(value) for key, value in settings.HORIZON_CONFIG.items()},
}, open("/opt/result.json", "w"))
"""


def start(release, folder, fields, services=None, plugins=()):
    """Runs the pod's init containers, and returns what its Horizon then shows."""
    documents = example("horizon", release)
    documents[0]["spec"]["services"] |= {"horizon": fields, **(services or {})}
    documents[0]["spec"]["infrastructure"] = {"messaging": {}}
    objects = render(documents, cwd=folder)
    deployment = next(
        item for item in objects if (item["kind"], item["metadata"]["name"]) == ("Deployment", "cloud-horizon")
    )
    pod, root = deployment["spec"]["template"]["spec"], folder / "root"
    python = images.service_python("horizon", release)
    (main,) = pod["containers"]
    mount(objects, pod, main, root)

    if plugins:
        packages = next(python.parents[1].glob("lib/*/site-packages")).relative_to(python.parents[4])
        install = [tool("uv"), "pip", "install", "--quiet", "--no-deps", f"--python={python}"]
        subprocess.run([*install, f"--target={root / packages}", *plugins], check=True)
    env = variables(main, lambda name, key: "k" * 64) | {"PATH": "/var/lib/openstack/bin:/usr/bin:/bin"}
    for command in [*(init["command"] for init in pod.get("initContainers", [])), ["python3", "-c", PROBE]]:
        enter = ["unshare", "--mount", "--net", "sh", "-ec", ENTER, "sh", root, python.parents[4]]
        done = subprocess.run([*enter, *command], env=env, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr[-3000:]
    shown = json.loads((root / "opt/result.json").read_text())
    assert shown["status"] == 200
    return shown


@pytest.mark.parametrize("release", RELEASES)
def test_one_key_of_a_dictionary_changes_and_a_logo_is_served_without_compiling(release, tmp_path):
    settings = {"HORIZON_CONFIG": {"help_url": "https://help.test", "auto_fade_alerts": {"delay": 1}}}
    fields = {"extraConfig": settings, "extraMounts": [{"path": LOGO, "text": "<svg>ours</svg>"}]}
    shown = start(release, tmp_path, fields, {"heat": {}})

    assert shown["config"]["help_url"] == "'https://help.test'"
    assert (
        "'delay': 1," in shown["config"]["auto_fade_alerts"] and "fade_duration" in shown["config"]["auto_fade_alerts"]
    )
    assert "get_user_home" in shown["config"]["user_home"] and "Unauthorized" in shown["config"]["exceptions"]
    assert "<svg>ours</svg>" in shown["assets"].values()
    assert "stacks" not in shown["panels"]


def test_a_mounted_theme_is_compiled_and_the_panels_that_the_image_holds_are_turned_on(tmp_path):
    (tmp_path / "theme/img").mkdir(parents=True)
    (tmp_path / "theme/_variables.scss").write_text('$brand-primary: #123456;\n@import "../default/variables";\n')
    (tmp_path / "theme/_styles.scss").write_text('@import "../default/styles";\n')
    (tmp_path / "theme/img/logo-splash.svg").write_text("<svg>themed</svg>")
    fields = {"extraMounts": [{"path": "/etc/horizon-themes/corp", "from": "theme"}]}
    plugins = [
        "heat-dashboard",
        "python-heatclient",
        "xstatic-angular-uuid",
        "xstatic-angular-vis",
        "xstatic-filesaver",
    ]
    plugins += ["xstatic-js-yaml", "xstatic-json2yaml"]
    shown = start(RELEASES[-1], tmp_path, fields, {"heat": {}}, plugins)

    assert "<svg>themed</svg>" in shown["assets"].values()
    assert any("#123456" in text for text in shown["assets"].values())
    assert "stacks" in shown["panels"]
    assert shown["policies"]["orchestration"].endswith("heat_dashboard/conf/heat_policy.yaml")
