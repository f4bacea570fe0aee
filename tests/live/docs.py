"""What the manual tells users to type, so that a story runs those very words."""

import re
import sys
from pathlib import Path

from testbed import Cluster
from testbed.layout import PROJECT

TYPIST = [sys.executable, "-I", str(Path(__file__).with_name("typist.py"))]


def block(page: str, holding: str) -> str:
    """The one fenced block of the page that holds this text."""
    blocks = re.findall(r"^ *```\w*\n(.*?)^ *```$", (PROJECT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)
    (found,) = [block for block in blocks if holding in block]
    return str(found)


def run(cluster: Cluster, page: str, holding: str, **variables: str) -> str:
    return cluster.run(["bash", "-euc", block(page, holding)], variables).stdout
