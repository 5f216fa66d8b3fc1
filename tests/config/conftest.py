import pytest


@pytest.fixture
def file(home):
    home.mkdir()
    return home / "config.toml"
