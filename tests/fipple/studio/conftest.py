import itertools

import pytest

from tests.support.web import StudioProcess, User, chromium

_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    with StudioProcess(tmp_path_factory.mktemp("studio")) as running:
        running.owner = User(running).enter("Owner", "/setup")
        yield running


@pytest.fixture(scope="module")
def browser(need):
    need("chromium")
    with chromium() as opened:
        yield opened


@pytest.fixture
def enrol(studio):
    """Each test has people of its own."""

    def add(by=None, **given):
        name = given.pop("name", "Person") + f" {next(_numbers)}"
        user = (by or studio.owner).add(name, **given)
        user.name = name
        return user

    return add
