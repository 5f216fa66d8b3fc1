"""What a command leaves unloaded, and that the garbage collector comes back."""

import subprocess
import sys

import typer.main

from dual_bridge.cli.app import build_app


def printed_by(source):
    return subprocess.check_output([sys.executable, "-c", source], text=True).split()


def test_a_send_imports_no_slow_library_that_it_does_not_use():
    source = "import sys, dual_bridge.cli.sending, dual_bridge.chats.source; print(*sys.modules)"
    slow = {"cdp", "textual", "rich", "openai", "httpx2", "bs4", "tomlkit", "keyring", "mcp"}
    slow |= {"chardet", "localizer"}
    assert slow & set(printed_by(source)) == set()


def test_each_command_can_be_loaded_alone():
    for name in typer.main.get_command(build_app()).commands:
        assert name in typer.main.get_command(build_app(name)).commands


def test_cycles_are_collected_again_after_start_up():
    source = """
import gc, weakref
from dual_bridge.cli.process import tune_process
usual = gc.get_threshold()
tune_process()
kept = [[] for _ in range(200_000)]
class Node: pass
node = Node(); node.next = node; alive = weakref.ref(node); del node
more = [[] for _ in range(20_000)]
print(gc.get_threshold() == usual, alive())
"""
    assert printed_by(source) == ["True", "None"]
