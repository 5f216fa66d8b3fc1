import pytest

from dual_bridge.store.history import History


@pytest.fixture
def path(home):
    return home / "transcripts.db"


@pytest.fixture
def history(path):
    with History(path) as history:
        yield history
