"""The keys in the main screen's footer, the most needed first."""

from dual_bridge.i18n import _
from dual_bridge.tui.keymap import Keymap
from dual_bridge.tui.widgets.bars import Hint


def deciding_hints(keys: Keymap) -> list[str]:
    """For the input's edge, once both have answered: a narrow footer has no room for them."""
    named = {"cross_check": _("cross-check"), "merge_answers": _("merge"), "diff": _("diff")}
    return [f"{keys.label(id)} {words}" for id, words in named.items() if keys.label(id)]


def main_hints(
    keys: Keymap, *, in_panel: bool, relaying: bool, timeline: bool, in_turn: bool = False
) -> list[Hint]:
    def hint(id: str, words: str) -> Hint:
        return Hint(keys.label(id, short=True, typing=not in_panel), words, id)

    view = hint("timeline", _("columns") if timeline else _("timeline"))
    if in_panel:
        arrows = keys.label("previous_message") + keys.label("next_message")
        first = [
            Hint(arrows, _("message")),
            hint("cross_check", _("cross-check")),
            hint("merge_answers", _("merge")),
            hint("copy", _("copy")),
            hint("write", _("input")),
            view,
            hint("diff", _("diff")),
            hint("send_across", _("send across")),
            hint("best", _("best")),
            hint("reasoning", _("unfold")),
            hint("search", _("search")),
            hint("copy_code", _("code")),
            hint("answer_start", _("start")),
            hint("options", _("model")),
            hint("maximise", _("maximise")),
            hint("retry", _("retry")),
            hint("show_tab", _("tab")),
            hint("pick_site", _("site")),
        ]
    elif relaying:
        first = [
            hint("send", _("send")),
            hint("note", _("note")),
            hint("relay", _("relay")),
            hint("pause", _("pause")),
            hint("stop", _("stop")),
            view,
            hint("step_mode", _("step")),
            *([] if in_turn else [hint("direction", _("direction"))]),
            hint("roles", _("roles")),
            hint("quit", _("quit")),
            hint("palette", _("commands")),
        ]
    else:
        first = [
            hint("send", _("send")),
            hint("newline", _("line")),
            hint("relay", _("relay")),
            hint("stop", _("stop")),
            hint("palette", _("commands")),
            hint("quit", _("quit")),
            Hint("Tab", _("panels"), "window_1"),
            view,
            hint("recipes", _("recipes")),
            hint("history", _("history")),
            hint("settings", _("settings")),
            hint("new_chat", _("new chat")),
        ]
    last = hint("help", _("help"))
    if not last.key:  # VS Code keeps F1, and the way out matters most then
        last = hint("quit", _("quit"))
    return [*(each for each in first if each != last), last]
