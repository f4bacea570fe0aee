from functools import cache

import pytest

import planes


def pytest_generate_tests(metafunc):
    if "plane" in metafunc.fixturenames:
        metafunc.parametrize("plane", [*planes.sources(), "longest"], indirect=True)


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    """Gives the plane of a name, which is rendered once."""

    @cache
    def render(name):
        root = tmp_path_factory.mktemp("project")
        return planes.render_longest(root) if name == "longest" else planes.render(root, name, planes.sources()[name])

    return render


@pytest.fixture
def plane(request, rendered):
    return rendered(request.param)
