"""Each file is one story on a cluster of its own: its tests run in order, and build on each other."""

import os

import pytest

from testbed import Cluster

from .cloud import Cloud
from .plane import RECOMMENDED_FLAGS

pytest.register_assert_rewrite("live.members", "live.stories")

FIGURES = []


@pytest.fixture(scope="module")
def driver():
    """Who runs the schema Jobs. A file that overrides this with both is told twice, each time on a new cluster."""
    return "flux"


@pytest.fixture(scope="module")
def cluster(driver):
    # For work on one scenario: use the cluster of `python -m testbed up`, and leave it up.
    if os.environ.get("FORGEC_ATTACH"):
        yield Cluster.attach()
    else:
        with Cluster(RECOMMENDED_FLAGS) as started:
            yield started


@pytest.fixture(scope="module")
def cloud(plane):
    return Cloud(plane)


@pytest.fixture(scope="module", autouse=True)
def the_plan_was_true(request, plane):
    """Checked when the story is over, since a wrong prediction harms none of its steps."""
    yield
    FIGURES.append(
        f"{request.node.path.stem}: commits held to their diff: {[message for message, _ in plane.predictions]}"
    )
    assert not [(message, faults) for message, faults in plane.predictions if faults]


@pytest.fixture(scope="module")
def stored():
    """What an earlier test put into the cloud, which every later change must keep."""
    return {}


@pytest.fixture
def figure(request):
    """Records a measurement for the summary. Nothing is asserted about time."""
    return lambda what, value: FIGURES.append(f"{request.node.path.stem}: {what}: {value}")


def pytest_terminal_summary(terminalreporter):
    if FIGURES:
        terminalreporter.section("measured")
        terminalreporter.write_line("\n".join(FIGURES))
