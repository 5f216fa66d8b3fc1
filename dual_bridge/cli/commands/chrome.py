"""`dual-bridge chrome`"""

from typing import Annotated

import typer

from dual_bridge.cli.options import Cdp, Sites

app = typer.Typer()


@app.command(context_settings={"ignore_unknown_options": True})
def chrome(
    flags: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FLAGS]...", help="Passed on to the browser, as in --lang=ru."),
    ] = None,
    browser: Annotated[
        str | None,
        typer.Option(
            metavar="PATH", help="The browser. [default: Chrome, Chromium, Edge or Brave]"
        ),
    ] = None,
    cdp: Cdp = None,
    sites: Sites = None,
) -> None:
    """Start a browser that the bridge can attach to, with both sites open.

    It has a profile of its own, in which you log in once: Chrome ignores the debugging port on
    the everyday profile, and any local program can use an open port.
    """
    from dual_bridge.chrome.dedicated import start_dedicated
    from dual_bridge.cli.first_run import describe
    from dual_bridge.cli.startup import configured
    from dual_bridge.i18n import _

    with configured(cdp=cdp, sites=sites, overrides={"browser.path": browser}) as config:
        print(describe(start_dedicated(config, flags or ())))
        command = "dual-bridge tui" + (f" --cdp {cdp}" if cdp else "")
        command += f" --sites {sites}" if sites else ""
        print(_("Next: {command}").format(command=command))
