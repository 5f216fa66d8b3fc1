from dual_bridge.core.events import Accepted, ConversationOpened
from dual_bridge.tui.link import Link


def test_what_a_held_command_brings_about_comes_at_once_with_its_answer():
    link, woken = Link(lambda put: put), []
    link.listen(lambda: woken.append(True))
    events = [Accepted(command_id="earlier"), Accepted(command_id="stop")]
    link.hold("stop")
    link.engine(events[0])
    assert (woken, link.take()) == ([], [])
    link.engine(events[1])
    assert (woken, link.take()) == ([True], events)
    link.engine(later := ConversationOpened(conversation_id="next"))
    assert (woken, link.take()) == ([True, True], [later])
