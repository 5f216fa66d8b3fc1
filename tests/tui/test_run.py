import json
import os
import signal
import socket
import sys

import pytest

from dual_bridge.mocks import Reply


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_closing_the_terminal_in_mid_stream_ends_the_program_and_keeps_the_draft(rig):
    from tests.bench.terminal import bridge

    rig.open("qwen").site.script(Reply("writing " * 5000, pace=0.05))
    rig.open("chatgpt")
    with bridge(rig) as screen:
        screen.ms_until("-1 go\r", "writing")
        screen.ms_until("未", "未")
        with open(os.devnull) as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), screen.fd)  # closes our end
        screen.process.send_signal(signal.SIGHUP)
        screen.process.wait(60)
    assert json.loads((rig.home / "draft.json").read_text("utf-8"))["text"] == "未"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("theme", "colours"), [("dark", "37;40"), ("light", "30;107")])
def test_with_eight_colours_a_panels_border_is_drawn_in_one_that_shows(home, theme, colours):
    from tests.bench.release import CURRENT
    from tests.bench.terminal import terminal

    home.mkdir()
    (home / "config.toml").write_text(f'ui.theme = "{theme}"')
    with socket.create_server(("127.0.0.1", 0)) as no_browser:
        command = [CURRENT.program, "tui", "--cdp", str(no_browser.getsockname()[1])]
        with terminal(command, TERM="xterm", COLORTERM="") as screen:
            screen.wait_for(f"\x1b[{colours}m│\x1b[0m" * 2)  # where the two panels meet
