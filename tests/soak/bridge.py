"""The bridge's process, and what it has told: all that a person at its screen would know."""

import json
import os
import pickle
import subprocess
import sys
import threading
from collections import Counter

PATIENCE_S = 60  # far below the bridge's own limit for a silent site, which hides no hang then
ENDS = ("completed", "stopped", "incomplete", "uncertain", "failed")


class Hang(Exception):
    pass


def flat(turn):
    """A turn's JSON, with its prompt as text and its answer's fields beside the rest."""
    prompt = turn["prompt"]
    return {**turn, **turn["answer"], "prompt": prompt["text"], "files": prompt["attachments"]}


class Bridge:
    """Outlives its processes, so that the judges get the whole story."""

    def __init__(self, home):
        self.turns = {}  # by id, as last told
        self.completed = {}  # by id, as first told to be completed
        self.sent_at = {}  # by site and prompt
        self.relayed = 0
        self.told = Counter()  # changes of any turn's state
        self.refusals = Counter()
        self.notes = set()
        self._home = home
        self._replies = {}
        self._changed = threading.Condition()

    def start(self):
        self.windows, self.relay, self.open = {}, {}, {}
        with (self._home / "stderr.txt").open("ab") as errors:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "tests.soak.host"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env={**os.environ, "DUAL_BRIDGE_HOME": str(self._home), "LANGUAGE": "en"},
            )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def kill(self):
        self.process.kill()
        self.quit()

    def quit(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE_S)
        self._reader.join()

    def order(self, command):
        """Give a command, and wait for the event that answers it."""
        return self._ask(pickle.dumps(command).hex(), command.id)

    def weigh(self):
        return self._ask("weigh", "weigh")

    def _ask(self, line, key):
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()
        self.wait(lambda: key in self._replies, "no answer to a command")
        return self._replies.pop(key)

    def wait(self, holds, otherwise):
        with self._changed:
            if not self._changed.wait_for(holds, PATIENCE_S):
                raise Hang(f"{otherwise}: {self._situation()}")

    @property
    def flowing(self):
        return self.relay.get("state") == "on"

    @property
    def at_rest(self):
        states = [status["state"] for status in self.windows.values()]
        return states == ["ready", "ready"] and not self.open

    @property
    def phase(self):
        """How far the relay's present step has come."""
        with self._changed:
            return next(iter(self.open.values()), "debounce" if self.flowing else "rest")

    def _situation(self):
        windows = [(status["state"], status["problem"]) for status in self.windows.values()]
        return f"windows {windows}, relay {self.relay.get('state')}, turns {self.open}"

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                if line.endswith(b"\n"):  # a kill can cut the last one
                    with self._changed:
                        self._take(json.loads(line))
                        self._changed.notify_all()

    def _take(self, event):
        if event["command_id"]:
            self._replies[event["command_id"]] = event
        if "turn" in event:
            self._turn(flat(event["turn"]), event["time"])
        elif event["type"] == "TabStatus":
            self.windows[event["window"]] = event["status"]
            self.notes.update(str(note["params"]) for note in event["status"]["notes"])
        elif event["type"] == "RelayStatus":
            self.relay = event
        elif event["type"] == "Error":
            self.refusals[event["problem"]["code"]] += 1

    def _turn(self, turn, now):
        key, state = turn["id"], turn["state"]
        if state != self.turns.get(key, {}).get("state"):
            self.told[state] += 1
        self.turns[key] = turn
        self.notes.update(str(note["params"]) for note in turn["notes"])
        if state == "sent":
            self.sent_at[turn["site"], turn["prompt"]] = now
        if state == "completed" and key not in self.completed:
            self.completed[key] = turn
            self.relayed += turn["auto_relay"]
            if turn["auto_relay"] and self.relayed % 100 == 0:
                print(f"{self.relayed} turns", file=sys.stderr, flush=True)
        if state in ENDS:
            self.open.pop(key, None)
        else:
            self.open[key] = state
