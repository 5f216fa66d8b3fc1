"""`dual-bridge tui`."""

import os
import sys
from functools import partial

import typer

from dual_bridge.cli import options
from dual_bridge.cli.prompt_flags import PromptFlags, takes_prompt_flags

app = typer.Typer()

_FLAGS = ("files", "exclude", "encoding", "models", "effort", "search", "temporary")


def prepare_terminal() -> None:
    sys.setswitchinterval(0.001)  # a key, or Stop, crosses threads while the screen draws
    # Textual reads these as it is imported. Escape is Stop, and must not wait 100 ms for a
    # sequence to follow; iTerm2 loses Chinese input under the kitty keyboard protocol.
    os.environ.setdefault("ESCDELAY", "30")
    os.environ.setdefault("TEXTUAL_FPS", "240")  # a key's frame need not wait behind an answer's
    if os.environ.get("LC_TERMINAL") == "iTerm2":
        os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
    if not os.environ.get("NO_COLOR"):
        os.environ.pop("NO_COLOR", None)  # an empty one means unset


@app.command()
@partial(takes_prompt_flags, only=_FLAGS)
def tui(
    cdp: options.Cdp = None,
    sites: options.Sites = None,
    demo: options.Demo = False,
    no_history: options.NoHistory = False,
    *,
    flags: PromptFlags,
) -> None:
    """Show the chats side by side, write to them, and relay between them."""
    prepare_terminal()

    from dual_bridge.cli.request import check_files, options_of
    from dual_bridge.cli.startup import configured
    from dual_bridge.core.errors import terminal as errors
    from dual_bridge.core.limits import MAX_WINDOWS
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.engine import BridgeThread, SessionOptions
    from dual_bridge.i18n import _
    from dual_bridge.tui.link import Link
    from dual_bridge.tui.presets import Presets

    if not (sys.stdin and sys.stdin.isatty()):
        raise UsageError(errors.NOT_A_TERMINAL())
    if demo:
        print(_("Starting the demo's mock sites and its browser..."), file=sys.stderr)
    with configured(
        cdp=cdp, sites=sites, demo=demo, no_history=no_history, window_count=(2, MAX_WINDOWS)
    ) as config:
        check_files(flags)
        by_window = options_of(flags, dict(enumerate(config.settings.windows, 1)))
        presets = Presets(flags.exclude or (), flags.encoding, by_window)
        chosen = SessionOptions(reopen=True, options=presets.options)
        link = Link(lambda on_event: BridgeThread(config, on_event, chosen))
        link.engine.start()  # it connects while Textual loads
        try:
            from dual_bridge.tui.run import run

            status = run(config, link, flags.files or (), presets=presets)
        finally:
            link.engine.close()
    raise typer.Exit(status)
