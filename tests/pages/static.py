"""Pages with no scripts, served from loopback, and the bridge's reader in their tab."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trio

from dual_bridge.chrome.link import Link
from dual_bridge.chrome.page import Reading, ask, markdown_of
from dual_bridge.config.settings import BrowserSettings
from dual_bridge.doctor.page import looking_at

# A saved page still names its site's files. This keeps the browser from asking for any.
_NOTHING_ELSE = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'"


@contextlib.contextmanager
def serving(content_type, body):
    """The address of a server that answers every request with what `body()` gives."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            text = body()
            self.send_response(200)
            self.send_header("content-type", f"{content_type}; charset=utf-8")
            self.send_header("content-security-policy", _NOTHING_ELSE)
            self.send_header("x-dns-prefetch-control", "off")
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def showing(rig, site, html):
    """A tab that shows `html`, at an address that the settings name as the site's."""
    with serving("text/html", lambda: html) as url:
        rig.configure({f"sites.{site}.url": url})
        yield rig.browser.open(f"{url}/", None)


@contextlib.asynccontextmanager
async def script_in(rig, site, tab):
    """The bridge's scripts in that tab, with the site's profile."""
    link = Link(BrowserSettings(cdp=rig.browser.port), 30)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(link.run)
        assert await link.changes.until(lambda: link.connection and tab.target_id in link.tabs, 30)
        async with looking_at(link, link.tabs[tab.target_id], rig.config().profiles[site]) as ours:
            yield ours.script
        nursery.cancel_scope.cancel()


async def last_turn(script):
    """The reading of the page's last turn, and its answer as Markdown."""
    await script.call("markLate", "")
    reading = await ask(script, Reading, "readTurn")
    return reading, (await markdown_of(reading.html))[0]
