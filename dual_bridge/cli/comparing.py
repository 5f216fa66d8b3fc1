"""Running a comparison: printed, or in the grid."""

from collections.abc import Sequence
from pathlib import Path

import typer

from dual_bridge.cli.headless import run_headless
from dual_bridge.cli.printer import Printer
from dual_bridge.cli.prompt_flags import PromptFlags
from dual_bridge.client.bridge import compare_in
from dual_bridge.client.results import TurnError
from dual_bridge.client.session import SessionClient
from dual_bridge.config.config import Config
from dual_bridge.config.load import with_changes
from dual_bridge.core.compare import MERGE_STEP, Plan, seconds_taken
from dual_bridge.core.notes import compare as notes
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.turn import Turn
from dual_bridge.engine import BridgeThread, SessionOptions
from dual_bridge.i18n import _
from dual_bridge.store.records import SHORT_ID

_MENDED_IN_TAB = ("LOGIN_REQUIRED", "HUMAN_CHECK", "CHOICE_REQUIRED", "TAB_BLOCKED")


class _ComparePrinter(Printer):
    def line_of(self, turn: Turn) -> dict[str, object]:
        first, total = (each and round(each, 3) for each in seconds_taken(turn, 0))
        return {**super().line_of(turn), "step": turn.step, "first_text_s": first, "total_s": total}

    def heading_of(self, turn: Turn, name: str) -> str:
        return _("Merged by {name}").format(name=name) if turn.step == MERGE_STEP else name


def headless(config: Config, plan: Plan, prompt: Prompt, *, as_json: bool) -> None:
    async def work(session: SessionClient, printer: Printer) -> bool:
        try:
            await compare_in(session, plan, prompt)
        except TurnError as error:  # the answers are printed, and why none is merged is not
            raise BridgeError(error.problem) from None
        finally:
            turns = session.engine.conversation.turns
            if not plan.keep and (urls := _needing_a_visit(turns, config)):
                printer.say(notes.TABS_CLOSED(urls=", ".join(urls)).message)
        if config.settings.history.enabled and not config.demo:
            printer.say(notes.STORED(id=session.engine.conversation.id[:SHORT_ID]).message)
        return True

    printer = _ComparePrinter("json" if as_json else "answers")
    run_headless(config, SessionOptions.comparing(plan), printer, work)


def _needing_a_visit(turns: Sequence[Turn], config: Config) -> list[str]:
    stuck = (turn.site for turn in turns if turn.error and turn.error.code in _MENDED_IN_TAB)
    return [config.profiles[site].url for site in dict.fromkeys(stuck) if site in config.profiles]


def in_grid(config: Config, plan: Plan, files: Sequence[Path], flags: PromptFlags) -> None:
    from dual_bridge.cli.commands.tui import prepare_terminal

    prepare_terminal()

    from dual_bridge.tui.compare.screen import Grid
    from dual_bridge.tui.link import Link
    from dual_bridge.tui.presets import Presets
    from dual_bridge.tui.run import run

    # The main screen lies under the grid, with no windows until two cells are taken into it.
    pair = with_changes(config, {"windows": list(plan.sites[:2])})
    link = Link(lambda on_event: BridgeThread(pair, on_event, SessionOptions(only=())))
    link.engine.start()
    try:
        status = run(
            pair,
            link,
            (),
            lambda app: app.push_screen(Grid(app.session, plan, files, alone=True)),
            Presets(flags.exclude or (), flags.encoding, plan.options),
        )
    finally:
        link.engine.close()
    raise typer.Exit(status)
