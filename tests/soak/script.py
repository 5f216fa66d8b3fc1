"""A script that detaches its questions, and then waits for, stops or kills the worker."""

import contextlib
import subprocess
import time

import psutil

from .beside import Beside, wait_for
from .errands import Said

_NOTICE_S = 20  # for `stop` to start and be obeyed, on a busy machine


class Script(Beside):
    KINDS = ("detached ask", "detached ask stopped", "worker killed")
    _last = None  # the conversation that it can go on in, with its last errand

    def _round(self, kind):
        chance, stage = self._chance, self._stage
        files = [stage.files.held()] if kind == "detached ask stopped" else stage.files.some(chance)
        reply = "slow text" if kind == "worker killed" else "text"
        last, self._last = self._last, None
        if last and chance.random() < 0.5:
            id_, before = last
            errand = stage.errands.new(before.site, files, (*before.earlier, before.number), reply)
            where = ("--conversation", id_)
        else:
            errand = stage.errands.new(chance.choice(sorted(stage.rig.sites)), files, (), reply)
            where = ("--to", errand.site, "--new")
        named = [word for file in files for word in ("--file", file.path)]
        started = self._run("ask", "--detach", *where, *named, errand.text)
        if started.status:
            self.faults.append(f"`ask --detach` was refused: {started.stderr}")
            return "refused"
        id_ = started.stdout.strip()
        if kind == "detached ask stopped":
            self._stop_worker(errand, id_)
        elif kind == "worker killed":
            wait_for(lambda: errand.exchanges or not self._workers(), "no send and no end")
            time.sleep(chance.random() * 1.5)
            self._close()
        result = self._run("wait", "--json", id_)
        errand.got += [Said(turn["text"]) for turn in result.turns if turn["state"] == "completed"]
        if result.status == 0 and not errand.got:
            self.faults.append(f"`wait {id_}` exited with 0 and no answer")
        if errand.got and kind == "detached ask":
            self._succeeded, self._last = True, (id_, errand)
        return result.turns[-1]["state"] if result.turns else f"status {result.status}"

    def _stop_worker(self, errand, id_):
        """While the site still works on its file."""
        [file] = errand.files
        wait_for(lambda: file.arrived or not self._workers(), "no upload and no end")
        stopping = self._stage.rig.start("stop", id_)
        with contextlib.suppress(subprocess.TimeoutExpired):
            stopping.process.wait(_NOTICE_S)
        errand.stopped_at = file.held_until = time.time()
        self._checked(stopping.wait())

    def _run(self, *arguments):
        return self._checked(self._stage.rig.run(*arguments))

    def _workers(self):
        """Ours alone. They have left their parent, and are known by their home."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                is_worker = process.cmdline()[-1:] == ["dual_bridge.cli.worker"]
                home = is_worker and process.environ().get("DUAL_BRIDGE_HOME")
                if home == str(self._stage.rig.home):
                    found.append(process)
        return found

    def _close(self):
        for worker in self._workers():
            with contextlib.suppress(psutil.NoSuchProcess):
                worker.kill()
