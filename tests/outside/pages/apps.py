"""Starts the real Gradio and Chainlit on loopback."""

import contextlib
import json
import os
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from tests.outside.programs import installed

HERE = Path(__file__).parent
_START_S = 120
_ARGUMENTS = {
    "gradio": ["{here}/gradio_app.py", "{port}"],
    "multimodal-gradio": ["{here}/gradio_app.py", "{port}", "multimodal"],
    "chainlit": [
        *("-m", "chainlit", "run", "{here}/chainlit_app.py"),
        *("--headless", "--host", "127.0.0.1", "--port", "{port}"),
    ],
}


@dataclass
class App:
    port: int
    process: subprocess.Popen
    folder: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def records(self):
        """Each prompt that reached the app's own code, with the answer that it gave."""
        lines = (self.folder / "records").read_text("utf-8").splitlines()
        return [json.loads(line) for line in lines]

    def forget(self):
        (self.folder / "records").write_text("")

    @contextlib.contextmanager
    def holding(self):
        """No answer ends meanwhile."""
        (self.folder / "held").touch()
        try:
            yield
        finally:
            (self.folder / "held").unlink()

    def wait(self):
        deadline = time.monotonic() + _START_S
        while self.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.1)
        raise RuntimeError((self.folder / "log").read_text("utf-8"))


@contextlib.contextmanager
def started(name, folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [each.format(here=HERE, port=port) for each in _ARGUMENTS[name]]
    env = {key: value for key, value in os.environ.items() if "proxy" not in key.lower()}
    env |= {
        "RECORDS": str(folder / "records"),
        "PYTHONPATH": str(HERE),
        "GRADIO_ANALYTICS_ENABLED": "False",
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "CHAINLIT_APP_ROOT": str(folder),
    }
    command = [installed("pages", "python"), *arguments]
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log) as process,
    ):
        try:
            app = App(port, process, folder)
            app.forget()
            yield app
        finally:
            process.kill()
