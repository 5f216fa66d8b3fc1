"""A command as a call to its session, and the event that answers it."""

import logging
from collections.abc import Mapping
from pathlib import Path

import trio

from dual_bridge.core import commands
from dual_bridge.core.errors import relay as relay_errors
from dual_bridge.core.errors import window as errors
from dual_bridge.core.events import Accepted, ChoicesListed, ConsentRequired, Error, Event
from dual_bridge.core.phrase import BridgeError
from dual_bridge.engine.errors import WindowError, problem_of
from dual_bridge.engine.session import Session

invalid_log = logging.getLogger("bridge.invalid")


async def dispatch(
    session: Session,
    command: commands.Command,
    sessions: Mapping[str, Session],
    task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED,
) -> None:
    """When `nursery.start` returns, the command has its place in the session's queue."""
    task_status.started()
    reply: Event = Accepted(command_id=command.id)
    try:
        await _call(session, command, sessions)
    except WindowError as error:
        reply = Error(
            problem=error.problem, command_id=command.id, window=error.window, site=error.site
        )
    except Exception as error:
        reply = Error(problem=(problem := problem_of(error)), command_id=command.id)
        if problem.code == relay_errors.CONSENT_REQUIRED.code:
            reply = ConsentRequired(command_id=command.id)
    session.emit(reply)


async def _call(session: Session, it: commands.Command, sessions: Mapping[str, Session]) -> None:
    match it:
        case commands.StopGeneration():
            session.stop()
        case commands.RequestStatus():
            session.announce()
        case commands.SendPrompt():
            await session.send(it.prompt, it.targets)
        case commands.ForwardAnswers():
            await session.forward(it.sends)
        case commands.SetRelay():
            await session.set_relay(
                on=it.on,
                paused=it.paused,
                step_mode=it.step_mode,
                direction=it.direction,
                roles=it.roles,
                in_turn=it.in_turn,
            )
        case commands.RelayFromAnswers():
            await session.relay_from_answers(it.conversation_id)
        case commands.RunRecipe():
            await session.run_recipe(it.recipe, it.prompt, it.variables, fresh=it.fresh, wait=False)
        case commands.ResolveForward():
            await session.resolve_forward(it.forward_id, skip=it.skip, text=it.text)
        case commands.AddRelayNote():
            await session.add_note(it.text, it.targets)
        case commands.CarryOn():
            await session.carry_on()
        case commands.ActOnTurn():
            actions = {"retry": session.retry, "reread": session.reread, "accept": session.accept}
            await actions[it.action](it.turn_id)
        case commands.SaveFiles():
            await session.save_files(it.turn_id, Path(it.folder))
        case commands.OpenConversation(conversation_id=None):
            await session.new_conversation()
        case commands.OpenConversation():
            await session.resume(it.conversation_id)
        case commands.ChangeSettings():
            await session.change_settings(it.changes)
        case commands.AssignWindow():
            await session.assign(it.window, site=it.site, tab_id=it.tab_id)
        case commands.MergeAnswers():
            await session.merge(it.window)
        case commands.RetryWindow():
            await session.retry_window(it.window)
        case commands.ListChoices():
            session.emit(ChoicesListed(window=it.window, choices=await session.choices(it.window)))
        case commands.SetOptions():
            await session.set_options(it.window, it.options)
        case commands.KeepTabs():
            await session.keep_tabs(it.windows)
        case commands.AdoptWindows():
            await session.adopt(sessions[it.session_id], it.windows)
        case commands.StartBrowser():
            await session.bridge.chats.start_browser()
        case commands.ShowTab():
            await session.show_tab(it.window)
        case commands.ReloadTab():
            await session.reload_tab(it.window)
        case _:
            invalid_log.warning("dropped a %s", type(it).__name__)
            raise BridgeError(errors.BAD_COMMAND())
