"""`--detach`: a command in a process of its own, which prints into the history.

The command comes pickled on standard input, so it has been read and checked already.
"""

import io
import logging
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import ExitStack
from typing import TYPE_CHECKING, NoReturn

import typer

from dual_bridge.chats.conversation_lock import holding
from dual_bridge.config.logs import start_logs
from dual_bridge.config.signals import INTERRUPTED
from dual_bridge.core.errors import jobs as errors
from dual_bridge.core.phrase import BridgeError, UsageError
from dual_bridge.i18n import _, set_language
from dual_bridge.store.history import History
from dual_bridge.store.jobs import Jobs, Output

if TYPE_CHECKING:
    from dual_bridge.cli.headless import Command

POLL_S = 0.05

log = logging.getLogger("bridge")


def start_worker(command: "Command", title: str) -> NoReturn:
    """Print the conversation's id as soon as the history shows the work as running."""
    config, id_ = command.config, command.options.conversation_id
    if config.demo or not config.settings.history.enabled:
        raise UsageError(errors.DETACH_NEEDS_HISTORY())
    job = (id_, command.options.kind, title, str(config.settings.browser.cdp), command.style)
    # A worker that is not waited for, and that Ctrl+C and a closed terminal do not reach.
    apart = ("DETACHED_PROCESS", "CREATE_NEW_PROCESS_GROUP")
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=sum(getattr(subprocess, flag, 0) for flag in apart),
    )
    assert worker.stdin and worker.stdout
    try:
        with worker.stdin as pipe:
            pickle.dump((config, job, pickle.dumps(command)), pipe)
        with worker.stdout as pipe:
            problem = pickle.load(pipe)
    except (OSError, EOFError):
        problem = errors.WORKER_DID_NOT_START()
    except KeyboardInterrupt:  # nobody has its id, so nobody could stop it
        worker.kill()
        raise
    if problem:
        raise BridgeError(problem)
    print(id_)
    raise typer.Exit


class _Stream(io.TextIOBase):
    def __init__(self, output: deque[Output], *, is_result: bool) -> None:
        self._output, self._is_result = output, is_result
        self._unended = ""  # `print` writes a line's end by itself, and `wait` prints whole lines

    def write(self, text: str) -> int:
        lines, end, self._unended = (self._unended + text).rpartition("\n")
        if end:
            self._output.append(Output(lines + end, self._is_result))
        return len(text)


class _Reporter(threading.Thread):
    """Stores what is printed, and turns `dual-bridge stop` into Ctrl+C."""

    def __init__(self, jobs: Jobs, id_: str) -> None:
        super().__init__(daemon=True)
        self.output: deque[Output] = deque()
        self._jobs, self._id = jobs, id_
        self._ended = threading.Event()

    def run(self) -> None:
        while not self._ended.wait(POLL_S):
            try:
                if self.stop_asked():  # each time, since the command may not listen yet
                    signal.raise_signal(signal.SIGINT)
                if self.output:
                    self._store(None)
            except BridgeError as error:  # the history may be busy, or its disk full for now
                log.error("%s", error.code)

    def stop_asked(self) -> bool:
        job = self._jobs.of(self._id)
        return job is None or job.stop_asked

    def end(self, status: int) -> None:
        self._ended.set()
        self.join()
        self._store(status)

    def _store(self, status: int | None) -> None:
        waiting = list(self.output)
        self._jobs.report(self._id, waiting, status)
        for _each in waiting:
            self.output.popleft()


def _work(pickled: bytes, reporter: _Reporter) -> int:
    from dual_bridge.cli.app import exit_status

    def run() -> None:
        command = pickle.loads(pickled)
        if reporter.stop_asked():
            print(_("Stopped."), file=sys.stderr)
            raise typer.Exit(INTERRUPTED)
        command.run()

    reporter.start()
    return exit_status(run)


def main() -> None:
    config, job, pickled = pickle.load(sys.stdin.buffer)
    set_language(config.settings.ui.language)
    # Only the running command listens: a KeyboardInterrupt can get lost in an import.
    signal.signal(signal.SIGINT, lambda *_signal: None)
    with start_logs(config), History.of(config) as history, ExitStack() as held:
        problem = None
        try:
            held.enter_context(holding(job[0]))
            history.jobs.start(*job)
        except BridgeError as error:
            problem = error.problem
        with sys.stdout.buffer as parent:
            pickle.dump(problem, parent)
        if problem is None:
            reporter = _Reporter(history.jobs, job[0])
            sys.stdout = _Stream(reporter.output, is_result=True)
            sys.stderr = _Stream(reporter.output, is_result=False)
            try:
                with held:  # released before `wait` returns, and its script goes on
                    status = _work(pickled, reporter)
                reporter.end(status)
            except Exception:
                log.exception("the worker failed")


if __name__ == "__main__":
    main()
