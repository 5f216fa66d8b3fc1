import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from dual_bridge.i18n import set_language

pytest_plugins = ["tests.rig.plugin"]

# Speed is the benchmarks' business: a busy machine must not fail a property.
settings.register_profile(
    "suite", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("suite")

# A worker holds every module and test, so searching it for cycles as often as usual is slow.
gc.set_threshold(20_000)

# Under nohup or a script's `&`, the programs that we signal would ignore it too. A handler is not
# inherited.
if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep every test away from the person's settings, history, keys and language."""
    folder = tmp_path / "home"
    monkeypatch.setenv("DUAL_BRIDGE_HOME", str(folder))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("LANGUAGE", "en")
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "DASHSCOPE_", "DUAL_BRIDGE_TOKEN", "NO_COLOR")):
            monkeypatch.delenv(name)
    set_language("en")
    return folder


@pytest.fixture(autouse=True)
def _untuned_process(monkeypatch):
    """A command or screen that runs in this process would set the collector for all later tests.

    Frozen objects are hidden from Hypothesis, and from the tests that count what is retained.
    """
    monkeypatch.setattr("dual_bridge.cli.app.tune_process", lambda: None)
    monkeypatch.setattr(gc, "freeze", lambda: None)
    monkeypatch.setattr(gc, "set_threshold", lambda *_: None)
