"""A window's status, from what its page reports and when."""

import json
from unittest.mock import Mock

import trio

from dual_bridge.chats.browser.shared import Shared
from dual_bridge.chats.browser.status import status_of
from dual_bridge.chats.browser.turns import Turns
from dual_bridge.chats.chat import Placement
from dual_bridge.chrome.connection import Session
from dual_bridge.chrome.page import PageState
from dual_bridge.chrome.script import BINDING
from dual_bridge.chrome.tab import Tab
from dual_bridge.core.status import TabInfo
from tests.engine.fake import make_config

EMPTY_PAGE = {name: False for name, each in PageState.model_fields.items() if each.is_required()}


async def test_a_slow_load_does_not_use_up_the_wait_for_the_composer(home, autojump_clock):
    config = make_config(home)
    profile, session = config.profiles["qwen"], Session(Mock(), "session")
    info = TabInfo(id="tab", title="", url=profile.url)
    shared = Shared(profile, config, Placement(), Mock())
    turns = Turns(Tab(session, info, profile), shared)
    selector = Mock(opening=False, problem=None, tab=info, others=())
    selector.link.awaits_approval = False

    async def state_after(seconds, *, loaded):
        state = {**EMPTY_PAGE, "loaded": loaded, "bad_selectors": []}
        report = {"name": BINDING, "payload": json.dumps({"kind": "state", "state": state})}
        session.receive({"method": "Runtime.bindingCalled", "params": report})
        await trio.sleep(seconds)
        status = status_of(shared, selector, turns, "over")
        return status.problem.code if status.problem else status.state

    assert await state_after(20, loaded=False) == "loading"
    assert await state_after(14, loaded=True) == "loading"
    assert await state_after(2, loaded=True) == "INJECTION_FAILED"
