"""The demo keeps to itself, and leaves nothing behind."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from dual_bridge.chrome.installs import usual_places
from dual_bridge.core.phrase import BridgeError
from dual_bridge.demo import demo_config
from tests.rig.browser import need_browser, wait_until
from tests.rig.devtools import DevTools

HOLD_A_DEMO = """
import json, sys
from dual_bridge.demo import demo_config
with demo_config(["qwen", "ollama", "qwen"], headless=True) as config:
    found = [config.demo, str(config.paths.config_dir), config.settings.browser.cdp]
    print(json.dumps([*found, config.settings.sites["qwen"]["url"]]), flush=True)
    sys.stdin.read()
"""


@pytest.mark.browser
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals.")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGKILL"])
def test_a_demo_that_is_killed_leaves_nothing(name, home):
    need_browser()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD_A_DEMO], **pipes) as bridge:
        is_demo, demo_home, port, url = json.loads(bridge.stdout.readline())
        devtools = DevTools(port)
        targets = devtools.call("Target.getTargets")["targetInfos"]
        devtools.close()
        assert [one["url"] for one in targets if one["type"] == "page"] == [url + "/"] * 2
        assert is_demo and Path(demo_home).is_dir()
        (stage,) = psutil.Process(bridge.pid).children()
        (browser,) = stage.children()
        bridge.send_signal(getattr(signal, name))
        assert bridge.wait() == -getattr(signal, name)
    if name == "SIGKILL":
        wait_until(lambda: not Path(demo_home).exists(), "The demo's home is still there.")
    assert not Path(demo_home).exists()
    assert not browser.is_running()
    assert not home.exists()


def test_a_demo_with_no_browser_says_how_to_get_one(monkeypatch, tmp_path):
    if any(place.exists() for place in usual_places(sys.platform, {})):
        pytest.skip("A browser is installed where it is always found.")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BridgeError, match="Install one") as raised, demo_config(["qwen"]):
        pass
    assert raised.value.problem.code == "NO_BROWSER"
