"""As in the live tests, each file is one story on a cluster of its own. This cluster has no kubelet."""

import os

import pytest

from live.conftest import cloud, figure, pytest_terminal_summary, stored, the_plan_was_true
from live.plane import RECOMMENDED_FLAGS
from testbed import Cluster

from .premises import Site

__all__ = ["cloud", "figure", "pytest_terminal_summary", "stored", "the_plan_was_true"]


@pytest.fixture(scope="module")
def cluster():
    # For work on one scenario: use the cluster of `python -m testbed up --no-kubelet`, and leave it up.
    if os.environ.get("FORGEC_ATTACH"):
        yield Cluster.attach()
    else:
        with Cluster(RECOMMENDED_FLAGS, kubelet=False) as started:
            yield started


@pytest.fixture(scope="module")
def site(cluster):
    return Site(cluster)
