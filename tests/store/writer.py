"""A process that stores turns and reports each commit: python -m tests.store.writer FILE NAME N"""

import sys
from pathlib import Path

from dual_bridge.store.history import History
from tests.store.turns import turn

STEPS = (("queued", ""), ("sent", ""), ("generating", "so far"), ("completed", "so far " * 900))

if __name__ == "__main__":
    _, file, name, count = sys.argv
    print("ready", flush=True)
    sys.stdin.readline()
    with History(Path(file)) as history:
        for number in range(int(count)):
            for step, (state, text) in enumerate(STEPS):
                id = f"{name}-{number}"
                history.save(turn(id, text, id=id, state=state, conversation_id=name))
                print(f"{id} {step}\n", end="", flush=True)  # one write, so never half
        for state, text in STEPS[:3]:
            history.save(turn(state, text, state=state, conversation_id=f"{name}-open"))
        print("holding", flush=True)
        sys.stdin.readline()
