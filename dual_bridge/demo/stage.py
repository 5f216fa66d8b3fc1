"""The process that holds the demo's mock sites, browser and home, until its input closes.

The system closes that pipe however the bridge ends, so even `kill -9` leaves nothing behind.
"""

import os
import signal
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

from dual_bridge.chrome.launch import PrivateBrowser, private_browser
from dual_bridge.core.errors import demo as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.demo.messages import Order, Report
from dual_bridge.demo.mocks import MockServer, MockSite, site_names
from dual_bridge.demo.tour import answerer
from dual_bridge.sites import registry


def main(order: Order) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with ExitStack() as stack:
        try:
            report = _set_up(order, stack)
        except BridgeError as error:
            report = Report(problem=error.problem)
        except Exception as error:
            report = Report(problem=errors.DEMO_DID_NOT_START(detail=repr(error)))
        sys.stdout.buffer.write(report.model_dump_json().encode() + b"\n")
        sys.stdout.flush()
        sys.stdin.buffer.read()


def _set_up(order: Order, stack: ExitStack) -> Report:
    home = tempfile.TemporaryDirectory(prefix="dual-bridge-demo-", ignore_cleanup_errors=True)
    stack.enter_context(home)
    server = stack.enter_context(MockServer())
    sites = {
        name: server.start(name, pickers="working")
        for name in site_names()
        if name in registry.site_names()
    }
    for name in sites.keys() & order.windows:
        sides = [side for side, window in enumerate(order.windows) if window == name]
        sites[name].answer_with(answerer(sites[name].title, sides))
    shown = [sites[name] for name in order.windows if name in sites]
    browser = _start_browser([site.url + site.home_path for site in shown], order.headless, stack)
    for site, tabs in Counter(shown).items():
        _wait_for_tabs(site, tabs)
    urls = {name: site.url for name, site in sites.items()}
    return Report(home=Path(home.name), port=browser.port, sites=urls)


def _start_browser(urls: list[str], headless: bool | None, stack: ExitStack) -> PrivateBrowser:
    if headless is None and _has_display():
        with suppress(BridgeError):  # the display may be named and yet out of reach
            return stack.enter_context(private_browser(urls, headless=False))
    return stack.enter_context(private_browser(urls, headless=headless is not False))


def _has_display() -> bool:
    desktop = sys.platform in ("darwin", "win32")
    return desktop or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _wait_for_tabs(site: MockSite, count: int) -> None:
    site.records.wait_until(lambda: site.backstage.open_pages >= count)


if __name__ == "__main__":
    main(Order.model_validate_json(sys.argv[1]))
