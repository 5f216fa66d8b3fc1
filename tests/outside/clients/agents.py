"""Coding agents, set up as docs/serve.md says. `more` adds to an agent's configuration."""

import json
import re

MODEL = "chatgpt-web/auto"

_CODEX = """\
model = "{model}"
model_provider = "bridge"
model_providers.bridge = {{name="bridge", base_url="{url}", env_key="DUAL_BRIDGE_TOKEN"}}
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
{more}
[features]
plugins = false
remote_plugin = false
apps = false
daemon_auto_start = false
daemon_updates = false
"""
_HARNESS = """\
- id: llm-pi-ai
  config:
    providers:
      bridge:
        api: openai-completions
        baseURL: {url}
        apiKeyEnv: DUAL_BRIDGE_TOKEN
        models: [{{id: {model}}}]
        {more}
- id: agent-default-model
  config: {{provider: bridge, model: {model}}}
"""


class Codex:
    def __init__(self, workplace, url, more=""):
        self._workplace = workplace
        workplace.configure(".codex/config.toml", _CODEX.format(model=MODEL, url=url, more=more))

    def say(self, text):
        return self._workplace.run("agents", "codex", "exec", "--sandbox", "workspace-write", text)


class Opencode:
    def __init__(self, workplace, url, more=None):
        self._workplace = workplace
        options = {"baseURL": url, "apiKey": "{env:DUAL_BRIDGE_TOKEN}"}
        provider = {"npm": "@ai-sdk/openai-compatible", "models": {MODEL: {}}, "options": options}
        config = {
            "model": f"bridge/{MODEL}",
            "provider": {"bridge": provider},
            "enabled_providers": ["bridge"],
            "autoupdate": False,
            "share": "disabled",
        }
        workplace.configure(".config/opencode/opencode.json", json.dumps(config | (more or {})))

    def say(self, text):
        off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE")
        env = {f"OPENCODE_DISABLE_{name}": "1" for name in off}
        env |= {"OPENCODE_PURE": "1", "npm_config_offline": "true"}
        return self._workplace.run("agents", "opencode", "run", text, env=env)


class Harness:
    """DeepSeek Harness. Each `say` goes on in the same session."""

    def __init__(self, workplace, url, more=""):
        self._workplace = workplace
        self._session = None
        workplace.configure("bridge.yml", _HARNESS.format(model=MODEL, url=url, more=more))

    def say(self, text):
        home = self._workplace.home
        env = {"DSH_HOME": str(home / "dsh"), "DSH_TELEMETRY_DISABLED": "1"}
        flags = ["--profile", "headless", "--patch", home / "bridge.yml", "--json"]
        flags += ["--session-id", self._session] if self._session else []
        done = self._workplace.run("clients", "dsh", *flags, text, env=env)
        self._session = re.search(r'"sessionId": ?"([^"]+)"', done.stdout)[1]
        return done
