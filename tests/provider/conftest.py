import pytest
import trio

from tests.provider.site import FakeSites


@pytest.fixture
def sites(home, monkeypatch):
    async def inline(function, *args, **_):
        await trio.lowlevel.checkpoint()
        return function(*args)

    # The clock would jump while a thread writes the state file.
    monkeypatch.setattr(trio.to_thread, "run_sync", inline)
    return FakeSites(home, serve__queue=2, serve__disconnect_grace_s=5, serve__failure_memory_s=120)
