"""The rig's fixtures. The package's docstring shows their use."""

import contextlib

import pytest

from dual_bridge.mocks import MockServer

from .browser import Browser, virtual_display
from .editors import built_editors
from .rig import Mocks, Rig

_WITH_BROWSER = {"rig", "windowed_rig", "private_rig"}


def pytest_collection_modifyitems(items):
    for item in items:
        if _WITH_BROWSER.intersection(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def plain_mock_server():
    with MockServer() as server:
        yield server


@pytest.fixture(scope="session")
def mock_server():
    built = built_editors()
    with MockServer(built, built / "pages") as server:
        yield server


@pytest.fixture(scope="session")
def shared_browser():
    with Browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def windowed_browser():
    with virtual_display() as display, Browser(display) as browser:
        yield browser


@pytest.fixture
def mocks(plain_mock_server):
    with contextlib.closing(Mocks(plain_mock_server)) as sites:
        yield sites


@pytest.fixture
def rig(shared_browser, mock_server, home):
    yield from _shared_rig(shared_browser, mock_server, home)


@pytest.fixture
def windowed_rig(windowed_browser, mock_server, home):
    yield from _shared_rig(windowed_browser, mock_server, home)


@pytest.fixture
def private_rig(mock_server, home):
    with (
        contextlib.closing(Mocks(mock_server)) as sites,
        Browser() as browser,
        contextlib.closing(Rig(browser, sites, home)) as rig,
    ):
        yield rig


def _shared_rig(browser, server, home):
    if not browser.alive:  # one test's accident must not fail all that follow
        browser.kill()
        browser.start()
    with contextlib.closing(Mocks(server)) as sites:
        with contextlib.closing(Rig(browser, sites, home)) as rig:
            yield rig
        browser.close_tabs()
