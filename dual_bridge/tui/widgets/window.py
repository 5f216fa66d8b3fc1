"""A panel of the bridge: what the engine can be asked to do with its messages and its tab."""

from pathlib import Path

from dual_bridge import engine
from dual_bridge.core.errors.browser import NOT_ALLOWED
from dual_bridge.core.errors.tab import LOGIN_EXPIRED
from dual_bridge.core.notes.generated import NOTHING_MADE
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Turn, TurnState
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.tui.deciding import Deciding
from dual_bridge.tui.session import Session
from dual_bridge.tui.signals import Say
from dual_bridge.tui.transcript.message import Tone
from dual_bridge.tui.widgets.live import LivePanel
from dual_bridge.tui.words import is_local

_NO_TAB = ("TAB_NOT_FOUND", "TAB_IN_USE")
_FAILING = (ChatState.ERROR, ChatState.UNAUTHENTICATED, ChatState.TAB_NOT_FOUND)


class WindowPanel(LivePanel):
    def __init__(self, number: int, session: Session, deciding: Deciding) -> None:
        super().__init__(number, session)
        self._deciding = deciding

    @property
    def lacks_tab(self) -> bool:
        return bool(self.status.problem and self.status.problem.code in _NO_TAB)

    def remarks(self) -> list[tuple[Tone, str]]:
        remarks, status, keys = super().remarks(), self.status, self.keys
        in_panel = _("In this panel, {key}: {action}")
        code = status.problem and status.problem.code
        if status.problem == NOT_ALLOWED():
            remarks.append(("accent", keys.hint("browser", _("ask Chrome again"))))
        elif code == "NO_BROWSER" and not status.passing:
            remarks.append(("accent", keys.hint("browser", _("start the browser"))))
        if self.lacks_tab:
            remarks.append(("accent", keys.hint("browser", _("open the tab"))))
        if code in ("TAB_CRASHED", "PAGE_NOT_LOADED"):
            reload = in_panel.format(key=keys.label("reload_tab"), action=_("reload the tab"))
            remarks.append(("accent", reload))
        if self.tab_has_left:
            left = _("The tab is in another conversation now. To go back, resume this one: {key}.")
            remarks.append(("warning", left.format(key=keys.route("history"))))
        if status.other_tabs or status.problem == LOGIN_EXPIRED():
            pick = in_panel.format(key=keys.label("pick_tab"), action=_("pick a tab"))
            remarks.append(("accent", pick))
        if status.state in _FAILING and (api := self._api_offer()):
            local = is_local(api, self._session.config)
            switch = _("use a local model instead") if local else _("use an API instead (paid)")
            remarks.append(("quiet", in_panel.format(key=keys.label("pick_site"), action=switch)))
        return remarks

    @property
    def tab_has_left(self) -> bool:
        """The transcript would suggest that the model knows what it shows."""
        last = self.turns.last_sent
        if last is None or self.status.state is not ChatState.READY:
            return False
        return last.site == self.site and last.url not in (None, self.status.url)

    def offer_api(self, turn: Turn) -> None:
        """After a turn that the site refused."""
        refusals = ("RATE_LIMITED", "HUMAN_CHECK", "SITE_ERROR", "STREAM_PARSE_ERROR")
        if turn.error and turn.error.code in refusals and (api := self._api_offer()):
            offer = _("This window can use {api} instead, which costs money: {key} in this panel.")
            if is_local(api, self._session.config):
                offer = _("This window can use {api} instead: {key} in this panel.")
            title = self._session.title_of(api)
            self.turns.say("system", offer.format(api=title, key=self.keys.label("pick_site")))

    def _api_offer(self) -> str | None:
        profile = self._session.config.profiles.get(self.site)
        return profile.api if profile else None

    def action_send_across(self) -> None:
        if not (content := self.chosen):
            return
        if content.live:
            self.post_message(Say("warning", _("That answer is still being written.")))
        else:
            self._deciding.send_across(content, self.number)

    def action_best(self) -> None:
        if content := self.chosen:
            self._deciding.mark_best(content)

    def action_save_files(self) -> None:
        from dual_bridge.tui.screens.files import AskPath

        if not (content := self.chosen):
            return
        turn = content.turn or self.turns.above(content)
        if not (turn and turn.state.ended):
            self.post_message(Say("quiet", _("Select a finished answer first.")))
            return
        # Only in an answer that was read from the page can a file come without a note.
        if not (turn.notes or turn.outcome.documents or turn.answer.capture == "dom"):
            self.post_message(Say("quiet", NOTHING_MADE().message))
            return

        async def take(folder: Path) -> None:
            await self._session.ask(Command(engine.Session.save_files, turn.id, folder))

        title, words = _("Save the images and files"), _("Into which folder?")
        self.app.push_screen(AskPath(title, words, "", take, folders=True))

    def action_retry(self) -> None:
        from dual_bridge.tui.screens.dialog import Confirm

        if not (content := self.chosen):
            return
        turn = content.turn
        if turn is None and content.role in ("system", "error"):
            turn = self.turns.above(content)
        if turn is None or turn.state is TurnState.COMPLETED or not turn.state.ended:
            self.post_message(Say("quiet", _("Only a failed or stopped turn can be retried.")))
            return

        def retry(agreed: bool | None) -> None:
            if agreed:
                self._session.send(Command(engine.Session.retry, turn.id))

        if turn.sent_at is None or turn.state is TurnState.FAILED:
            retry(True)
        else:
            warning = _("The chat may have this prompt already, and would then get it twice.")
            self.app.push_screen(Confirm(_("Send it again?"), warning), retry)

    def action_pick_tab(self) -> None:
        from dual_bridge.tui.screens.picker import Choice, Picker

        tab, others = self.status.tab, self.status.other_tabs
        if not (tab or others):
            self.post_message(Say("quiet", _("No tab of this site is open.")))
            return

        def assign(tab_id: str | None) -> None:
            if tab_id:  # the one in use too: that lets an expired login go on as a guest
                self._session.send(Command(engine.Session.use_tab, self.number, tab_id))

        choices = [Choice(other.id, other.title, other.url) for other in others]
        if tab:
            choices.insert(0, Choice(tab.id, tab.title, f"{_('in use')} · {tab.url}"))
        title = _("The tab of window {number}").format(number=self.number)
        self.app.push_screen(Picker(title, choices), assign)

    def action_pick_site(self) -> None:
        from dual_bridge.tui.screens.chats import pick_chat

        pick_chat(self.app, self._session, self.number)
