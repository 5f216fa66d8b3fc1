"""The soak: a long relay through the real bridge and a real browser, under random faults.

    python -m tests.soak --turns 2000 --seed 1
    python -m tests.soak.breakages

Beside the relay, an agent works through `serve` and a script detaches its questions.
The seed fixes the faults, their aim and every answer; the machine's timing is not repeatable.
judges.py and memory.py state what must hold.
"""
