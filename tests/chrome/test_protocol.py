"""The hand-written commands against PyCDP's, which are generated from the protocol."""

import pytest
from cdp import emulation, fetch, input_, inspector, network, page, runtime, target

from dual_bridge.chrome import protocol

_HANDLE, _ARGUMENT = runtime.RemoteObjectId("o"), runtime.CallArgument(value=1)
_HOW = {"return_by_value": True, "user_gesture": False, "await_promise": True}
PAIRS = [
    (protocol.discover_tabs(), target.set_discover_targets(True)),
    (protocol.attach("t"), target.attach_to_target(target.TargetID("t"), flatten=True)),
    (protocol.detach("s"), target.detach_from_target(target.SessionID("s"))),
    (protocol.close_tab("t"), target.close_target(target.TargetID("t"))),
    (protocol.enable_inspector(), inspector.enable()),
    (protocol.enable_page(), page.enable()),
    (protocol.navigate("u"), page.navigate("u")),
    (protocol.reload(), page.reload()),
    (protocol.unfreeze(), page.set_web_lifecycle_state("active")),
    (protocol.emulate_focus(False), emulation.set_focus_emulation_enabled(False)),
    (protocol.start_tiny_screencast(), page.start_screencast("jpeg", 1, 16, 16, 1000)),
    (protocol.stop_screencast(), page.stop_screencast()),
    (protocol.insert_text("x"), input_.insert_text("x")),
    (protocol.create_world("f", "w"), page.create_isolated_world(page.FrameId("f"), "w")),
    (protocol.evaluate("1"), runtime.evaluate("1", await_promise=True)),
    (
        protocol.call_function("f", {"objectId": "o"}, [1]),
        runtime.call_function_on("f", _HANDLE, [_ARGUMENT], **_HOW),
    ),
    (protocol.pause_requests(["u"]), fetch.enable([fetch.RequestPattern(url_pattern="u")])),
    (protocol.continue_request("r"), fetch.continue_request(fetch.RequestId("r"))),
    (protocol.stop_pausing(), fetch.disable()),
    (protocol.disable_network(), network.disable()),
    (protocol.response_body("r"), network.get_response_body(network.RequestId("r"))),
]


@pytest.mark.parametrize(("ours", "theirs"), PAIRS, ids=[theirs.__name__ for _, theirs in PAIRS])
def test_a_command_is_the_one_that_pycdp_builds(ours, theirs):
    assert next(ours) == {"params": {}, **next(theirs)}
