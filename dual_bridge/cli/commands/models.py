"""`dual-bridge models`: what each site's own page offers this account."""

import json
from typing import TYPE_CHECKING

import typer

from dual_bridge.cli import options

if TYPE_CHECKING:
    from dual_bridge.client.session import SessionClient
    from dual_bridge.core.choices import Choice, Choices
    from dual_bridge.core.phrase import Problem

app = typer.Typer()


@app.command()
def models(
    sites: options.Sites = None,
    cdp: options.Cdp = None,
    demo: options.Demo = False,
    as_json: options.Json = False,
) -> None:
    """List the models, efforts and options that each site offers this account.

    It opens the page's own menus, and changes and sends nothing.
    """
    import trio

    from dual_bridge.chats.chat import Placement
    from dual_bridge.cli.headless import run_headless
    from dual_bridge.cli.printer import Printer
    from dual_bridge.cli.startup import configured
    from dual_bridge.core.choices import Choices
    from dual_bridge.core.phrase import BridgeError
    from dual_bridge.core.plain import printable
    from dual_bridge.engine import SessionOptions

    found: dict[int, Choices | Problem] = {}

    async def read(session: "SessionClient", window: int) -> None:
        try:
            found[window] = await session.models(window)
        except BridgeError as error:
            found[window] = error.problem

    async def work(client: "SessionClient", _printer: Printer) -> bool:
        session = client.engine
        async with trio.open_nursery() as nursery:
            for number in session.windows:
                nursery.start_soon(read, client, number)
        for number, window in session.windows.items():
            if as_json:
                print(_json_line(number, window.site, found[number]))
            else:
                print(printable(_listing(window.status.title, window.site, found[number])))
        return all(isinstance(each, Choices) for each in found.values())

    with configured(cdp=cdp, sites=sites, demo=demo, no_history=True) as config:
        wanted = SessionOptions(placement=Placement(or_own_tab=True))
        run_headless(config, wanted, Printer("answer"), work)


def _json_line(window: int, site: str, found: "Choices | Problem") -> str:
    from dual_bridge.core.choices import Choices

    if isinstance(found, Choices):
        choices, error = found, None
    else:
        choices = Choices()
        error = {"code": found.code, "message": found.message, "retryable": found.retryable}
    return json.dumps({"window": window, "site": site, **choices.model_dump(), "error": error})


def _listing(title: str, site: str, found: "Choices | Problem") -> str:
    from dual_bridge.core.choices import Choices
    from dual_bridge.i18n import _

    def named(choice: "Choice") -> str:
        mark = _("current") if choice.selected else _("locked") if choice.locked else ""
        return f"{choice.name} ({mark})" if mark else choice.name

    lines = [f"{title} ({site})"]
    if not isinstance(found, Choices):
        return "\n".join([*lines, f"  {found.code}: {found.message}"])
    rows = {
        "--model": [named(each) for each in found.models],
        "--effort": [", ".join(map(named, found.efforts))] * bool(found.efforts),
        "--search": [_("yes")] * found.search,
        "--temporary": [_("yes")] * found.temporary,
    }
    for flag, values in rows.items():
        for at, value in enumerate(values or [_("cannot be set")]):
            lines.append(f"  {'' if at else flag:13}{value}")
    return "\n".join(lines)
