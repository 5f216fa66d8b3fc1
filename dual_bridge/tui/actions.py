"""Everything that a key can do. An action's id is its name under [keys] in config.toml."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from textual.binding import Binding, BindingType

from dual_bridge.i18n import N_

# "app" works on every screen, "main" and "answers" on the main one, and the others where their
# widget has focus. A plain letter works wherever it is not being typed.
Scope = Literal["app", "main", "answers", "input", "transcript", "message", "history", "grid"]


class Action(NamedTuple):
    """`spare` keys give way to a person's own, so that adding one breaks nobody's [keys]."""

    id: str
    scope: Scope
    keys: tuple[str, ...]
    spare: tuple[str, ...]
    label: str


# An action's id, its keys, and its label. The keys after a "/" are the spare ones.
_TABLE: dict[Scope, list[tuple[str, str, str]]] = {
    "app": [
        ("stop", "f4", N_("Stop everything")),
        ("quit", "ctrl+q/alt+q", N_("Quit")),
    ],
    "main": [
        ("help", "f1/question_mark", N_("Help")),
        ("palette", "ctrl+p/ctrl+b,colon", N_("All commands")),
        ("relay", "f2", N_("Turn the relay on or off")),
        ("pause", "f3", N_("Pause or resume the relay")),
        ("carry_on", "f5", N_("Continue")),
        ("step_mode", "ctrl+f", N_("Step mode: review each forward")),
        ("direction", "ctrl+l", N_("Change the relay's direction")),
        ("roles", "/alt+r", N_("Give the chats roles in the relay")),
        ("discuss", "", N_("Start a discussion: the chats speak in turn")),
        ("recipes", "f6", N_("Run a recipe")),
        ("result", "", N_("Show the recipe's result")),
        ("compare", "", N_("Compare: one prompt to many chats")),
        ("history", "f7", N_("History")),
        ("settings", "f8", N_("Settings")),
        ("browser", "f9", N_("Start the browser, or open a missing tab")),
        ("new_chat", "ctrl+n", N_("New chat")),
        ("attach", "ctrl+o", N_("Attach or remove a file")),
        ("editor", "ctrl+g", N_("Write in $EDITOR")),
        ("reread", "ctrl+r", N_("Read an incomplete answer again from the tab")),
        ("accept", "ctrl+t", N_("Accept an incomplete answer as it is")),
        ("page_up", "pageup", N_("Scroll up")),
        ("page_down", "pagedown", N_("Scroll down")),
        ("theme", "", N_("Switch between dark and light")),
    ],
    "answers": [
        (
            "timeline",
            "/v,alt+v,ctrl+right_square_bracket",
            N_("Timeline or columns"),
        ),
        ("answer_start", "/a,alt+a", N_("Read the answer from its start")),
        ("cross_check", "/x,alt+x", N_("Cross-check: each reads the other's answer")),
        ("disagreements", "/d,alt+d", N_("List the disagreements")),
        ("merge_answers", "/g,alt+g", N_("Merge the answers into one")),
        ("diff", "/equals_sign,alt+w", N_("Diff the answers, word by word")),
    ],
    "input": [
        ("send", "enter", N_("Send")),
        ("newline", "ctrl+j,shift+enter/alt+j", N_("Add a line")),
        ("note", "ctrl+s", N_("Add as a note to the next forward")),
    ],
    "transcript": [
        ("previous_message", "up,k", N_("Previous message")),
        ("next_message", "down,j", N_("Next message")),
        ("line_up", "shift+up", N_("Scroll up a line")),
        ("line_down", "shift+down", N_("Scroll down a line")),
        ("first_message", "home", N_("Oldest loaded message")),
        ("last_message", "end", N_("Newest message, and keep scrolling")),
        ("reasoning", "space", N_("Unfold or fold a prompt, or the reasoning")),
    ],
    "message": [
        ("copy", "c", N_("Copy the message")),
        ("copy_code", "b", N_("Copy a code block")),
        ("best", "/asterisk", N_("Mark the answer as the best")),
        ("save", "/e", N_("Save the message to a file")),
        ("save_files", "/f", N_("Save the images and files that the model made")),
        ("search", "/slash", N_("Search the panel")),
        ("search_older", "/n", N_("Older match")),
        ("search_newer", "/N", N_("Newer match")),
        ("send_across", "s", N_("Send the message across, with the input as a comment")),
        ("retry", "r", N_("Retry a failed turn")),
        ("maximise", "m", N_("Maximise or restore the panel")),
        ("show_tab", "o", N_("Bring the tab to the front")),
        ("reload_tab", "l", N_("Reload the tab")),
        ("options", "/p", N_("Pick the model, effort, search or temporary chat")),
        ("pick_tab", "t", N_("Use another tab")),
        ("pick_site", "w", N_("Use another site or an API")),
        ("write", "i,enter", N_("Back to the input")),
    ],
    "grid": [
        ("merge", "f2", N_("Have one chat merge the answers")),
        ("keep_tabs", "f3", N_("Keep the tabs at the end, or close them")),
        ("take_two", "f5", N_("Open two side by side")),
        ("close_grid", "f6", N_("Close the comparison")),
    ],
    "history": [
        ("resume", "ctrl+r", N_("Resume the conversation in the tabs")),
        ("resume_relay", "/ctrl+o", N_("Resume the conversation and its relay")),
        ("export", "ctrl+s", N_("Export the conversation")),
        ("rename", "/ctrl+n", N_("Rename the conversation")),
        ("star", "/ctrl+y", N_("Star the conversation, or take its star off")),
        ("delete", "ctrl+d", N_("Delete the conversation")),
        ("clear", "ctrl+x", N_("Delete all history")),
    ],
}


def _action(id: str, scope: Scope, keys: str, label: str) -> Action:
    usual, spare = (tuple(filter(None, part.split(","))) for part in keys.partition("/")[::2])
    return Action(id, scope, usual + spare, spare, label)


ACTIONS = {
    id: _action(id, scope, keys, label)
    for scope, rows in _TABLE.items()
    for id, keys, label in rows
}


def unbound(id: str) -> str:
    """Textual needs a key for every binding; this one cannot be pressed."""
    return f"unbound-{id}"


def in_scope(*scopes: Scope) -> list[Action]:
    return [action for action in ACTIONS.values() if action.scope in scopes]


def bindings(
    scope: Scope, template: str = "{}", *, only: Collection[str] = ()
) -> list[BindingType]:
    """`template` makes Textual's action from an id. One with no key waits for [keys] to give it."""
    return [
        Binding(
            ",".join(action.keys) or unbound(action.id),
            template.format(action.id),
            id=action.id,
            priority=True,  # acts at once, so it cannot fall behind the keys that follow it
        )
        for action in in_scope(scope)
        if action.id in only or not only
    ]
