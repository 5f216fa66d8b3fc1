"""One test's mock sites, tabs, settings and commands."""

import tomlkit

from dual_bridge.config.paths import Paths

from .command import Command


class Mocks:
    """The sites that one test starts."""

    def __init__(self, server):
        self._server = server
        self._sites = []

    def start(self, name, /, **options):
        site = self._server.start(name, **options)
        site.answer_with(lambda prompt: f"{name} answer {len(site.records.prompts) + 1}")
        self._sites.append(site)
        return site

    def close(self):
        crashes = [crash for site in self._sites for crash in site.crashes]
        for site in self._sites:
            self._server.stop(site)
        if crashes:
            raise ExceptionGroup("A mock site failed.", crashes)


class Rig:
    """Keeps `config.toml` in the test's home pointing at its browser and its sites."""

    def __init__(self, browser, mocks, home):
        self.browser = browser
        self.home = home
        self.sites = {}
        self._mocks = mocks
        self._commands = []
        self._settings = {}
        self.configure({"browser.cdp": browser.port})

    def site(self, name, /, **options):
        """Start a mock with no tab. Unscripted, it says "NAME answer 1", then 2, and so on."""
        site = self.sites[name] = self._mocks.start(name, **options)
        self.configure({f"sites.{name}.url": site.url})
        return site

    def open(self, name, /, *, url=None, wait=True, **options):
        """Open a tab on the mock of that name, which is started, or changed, with `options`."""
        site = self.sites.get(name)
        if site is None:
            site = self.site(name, **options)
        elif options:
            site.set(**options)
        return self.browser.open(url or site.url + site.home_path, site, wait=wait)

    def configure(self, changes):
        """Add settings by dotted key, such as `{"timeouts.injection_s": 2}`."""
        for key, value in changes.items():
            *tables, last = key.split(".")
            table = self._settings
            for name in tables:
                table = table.setdefault(name, {})
            table[last] = value
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / "config.toml").write_text(tomlkit.dumps(self._settings), "utf-8")

    def config(self):
        """The settings as the bridge loads them, for a test that runs it in this process."""
        from dual_bridge.config.load import load_config

        return load_config(Paths.under(self.home))

    def start(self, *arguments, stdin=None, env=None):
        self._commands.append(Command(arguments, self.home, stdin, env))
        return self._commands[-1]

    def run(self, *arguments, stdin=None, env=None):
        return self.start(*arguments, stdin=stdin, env=env).wait()

    def close(self):
        for command in self._commands:
            command.kill()
