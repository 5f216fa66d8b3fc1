"""Deliberate flaws, each with the check that must catch it. breakages.py tries them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Soaked:
    judge: str
    arguments: str


@dataclass(frozen=True)
class Flaw:
    name: str
    file: str  # under the installed package
    right: str
    wrong: str
    check: Soaked | str  # or a test's id under tests/


_RELAY_PROPERTIES = "engine/test_relay_properties.py"
_SENDING = "chats/browser/test_sending.py"
_STOP_SPARES_THE_RELAY = ("engine/session.py", 'self._runs.end("stopped")', "pass")
_STOP_SPARES_THE_QUEUE = (
    "engine/turn.py",
    "def stop(self, *why: Note) -> None:",
    "def stop(self, *why: Note) -> None:\n        if not self.sent:\n            return",
)
_SENT_AGAIN = (
    "engine/turn.py",
    "if not self.sent and not self.ended and outcome.error and outcome.error.retryable:",
    "if self.sent and outcome.state in ('incomplete', 'uncertain'):\n"
    "            outcome = await chat.send(to_send, trio.lowlevel.checkpoint)\n"
    "        if not self.sent and not self.ended and outcome.error and outcome.error.retryable:",
)
_CUT_COMPLETES = (
    "sites/reading.py",
    "TurnState.INCOMPLETE, errors.STREAM_CUT())",
    "TurnState.COMPLETED, errors.STREAM_CUT())",
)
_CUT_CALLS = "--turns 2 --fault 'cut between calls'"

FLAWS = (
    Flaw(
        "soak: a turn that broke off is sent again",
        *_SENT_AGAIN,
        Soaked("no prompt twice", "--turns 30 --fault dialog"),
    ),
    Flaw(
        "soak: a closed stream completes its turn",
        *_CUT_COMPLETES,
        Soaked("no completed text differs", "--turns 30 --fault dialog"),
    ),
    Flaw(
        "soak: Stop spares a prompt that is filled in",
        *_STOP_SPARES_THE_QUEUE,
        Soaked("no send after Stop", "--turns 12 --gap 1 --fault Stop --aim commit"),
    ),
    Flaw(
        "soak: the click does not wait for the history",
        "engine/turn.py",
        "await self._conversation.commit(self.entry, sent)",
        "self.bridge.history.write(sent.id, self._conversation._saving(sent))",
        Soaked("every prompt in history", "--turns 12 --gap 1 --fault 'kill -9' --aim commit"),
    ),
    Flaw(
        "soak, uploads: only a prompt's first file is given to the page",
        "chrome/composer.py",
        "for file in files:  # one at a time",
        "for file in files[:1]:  # one at a time",
        Soaked("every prompt with its own files", "--turns 4 --gap 1 --fault dialog --aim upload"),
    ),
    Flaw(
        "soak, serve: the calls before a cut are delivered",
        "provider/verdict.py",
        "return turn.error or errors.UNCONFIRMED()",
        "pass",
        Soaked("no result or tool call differs", _CUT_CALLS),
    ),
    Flaw(
        "soak, serve: a client's retry reaches the site",
        "provider/provider.py",
        "return None if asked_anew else job",
        "return None",
        Soaked("no prompt twice", _CUT_CALLS),
    ),
    Flaw(
        "soak, serve: a fresh conversation goes into the open one",
        "provider/own_tab.py",
        "addresses={} if untouched else None",
        "addresses={}",
        Soaked("every prompt in its conversation", _CUT_CALLS),
    ),
    Flaw(
        "soak, serve: the request of a caller who has left is sent",
        "provider/provider.py",
        "line.withdraw(job)",
        "pass",
        Soaked("no send after Stop", "--turns 2 --fault 'caller hangs up'"),
    ),
    Flaw(
        "soak, detached: the worker ignores `stop`",
        "store/jobs.py",
        "SET stop_asked = 1",
        "SET stop_asked = 0",
        Soaked("no send after Stop", "--turns 2 --fault 'detached ask stopped'"),
    ),
    Flaw(
        "soak: the bridge keeps every DevTools message",
        "chrome/connection.py",
        "message = json.loads(text)",
        "message = json.loads(text)\n            vars(self).setdefault('all', []).append(message)",
        Soaked("memory is flat", "--turns 250 --gap 100 --fault dialog"),
    ),
    Flaw(
        "soak: the tab's script keeps a copy of the page for each turn",
        "cdp_scripts/composer.js",
        "  markTurn(held.text);",
        "  markTurn(held.text);\n  (globalThis.all ??= []).push(document.body.cloneNode(true));",
        Soaked("memory is flat", "--turns 60 --gap 100 --fault dialog"),
    ),
    Flaw("relay properties: Stop spares a debounce", *_STOP_SPARES_THE_RELAY, _RELAY_PROPERTIES),
    Flaw("relay properties: a broken turn is sent again", *_SENT_AGAIN, _RELAY_PROPERTIES),
    Flaw(
        "relay properties: a cut answer is forwarded",
        "core/relay.py",
        "elif turn.state is TurnState.COMPLETED:",
        "elif turn.state in (TurnState.COMPLETED, TurnState.INCOMPLETE):\n"
        "            turn = turn.model_copy(update={'state': TurnState.COMPLETED})",
        _RELAY_PROPERTIES,
    ),
    Flaw(
        "fuzzing: bytes that are not UTF-8 escape as an exception",
        "wire/values.py",
        "except ValueError:",
        "except json.JSONDecodeError:",
        "sites/test_damage.py::test_any_bytes_give_a_named_error_or_every_piece_that_they_spared",
    ),
    Flaw(
        "fuzzing: a cut number in protobuf escapes as an exception",
        "wire/protobuf.py",
        "            return value, start + count + 1\n    raise Unreadable",
        "            return value, start + count + 1\n    raise IndexError",
        "wire/test_framing.py::test_binary_readers_raise_nothing_but_unreadable",
    ),
    Flaw(
        "promise 1, exact: a closed stream completes its turn",
        *_CUT_COMPLETES,
        "sites/test_every_format.py::test_no_prefix_of_a_stream_completes_with_less_than_the_answer",
    ),
    Flaw(
        "promise 2, at most once: a broken turn is sent again",
        *_SENT_AGAIN,
        "engine/test_window.py::test_nothing_is_tried_again_after_the_click",
    ),
    Flaw(
        "promise 3, Stop: it spares a debounce",
        *_STOP_SPARES_THE_RELAY,
        "engine/test_relay.py::test_no_forward_leaves_after_stop_or_off",
    ),
    Flaw(
        "promise 3, Stop: it spares a prompt that waits behind another call",
        "engine/session.py",
        'self._calls.cancel_sends(waiting_too=True)\n        self._runs.end("stopped")',
        'self._runs.end("stopped")',
        "engine/test_session.py::test_stop_overtakes_a_prompt_that_waits_behind_a_resume",
    ),
    Flaw(
        "promise 1, exact: a withdrawn answer is forwarded",
        "engine/runs.py",
        "handle.stop(notes.CALLED_OFF(window=event.turn.window))",
        "pass",
        "engine/test_amending.py::test_a_forward_is_called_off_and_the_retrys_answer_goes_instead",
    ),
    Flaw(
        "promise 4, nothing typed is lost: the draft is not put back",
        "cdp_scripts/composer.js",
        'const draft = known || held?.draft || "";',
        'const draft = "";',
        f"{_SENDING}::test_the_persons_draft_is_not_sent_and_comes_back",
    ),
    Flaw(
        "promise 5, foreign text stays text: escapes reach the terminal",
        "core/plain.py",
        'return _CONTROLS.sub(_picture, text.replace("\\r\\n", "\\n"))',
        "return text",
        "cli/test_headless.py::test_an_answer_is_exact_in_a_pipe_and_harmless_on_a_terminal",
    ),
    Flaw(
        "promise 6, nothing leaves: a request's headers are logged",
        "chrome/tap.py",
        "self._requests[stream] = _Request(head)",
        "self._requests[stream] = _Request(head)\n"
        "        __import__('logging').getLogger('bridge').info('%s', sent['headers'])",
        "e2e/test_relay.py::test_logs_hold_no_chat_text",
    ),
    Flaw(
        "promise 7, the page does the talking: the bridge makes a request",
        "cdp_scripts/composer.js",
        "  wanted = id;",
        '  wanted = id;\n  await fetch("/api/v1/auths/");',
        f"{_SENDING}::test_the_site_gets_the_same_requests_from_a_bridged_turn_as_from_a_typed_one",
    ),
    Flaw(
        "promise 8, no silent failure: a turn fails with no error",
        "engine/turn.py",
        "state=state, error=problem))",
        "state=state))",
        "engine/test_window.py::test_a_bug_in_a_send_fails_that_turn_alone",
    ),
)
