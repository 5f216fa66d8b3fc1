"""A call to a session, as a value that can cross threads."""

import inspect
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec

from dual_bridge.core.errors.relay import CONSENT_REQUIRED
from dual_bridge.core.events import Accepted, ConsentRequired, Error, Event
from dual_bridge.core.model import new_id
from dual_bridge.engine.errors import WindowError, problem_of
from dual_bridge.engine.session import Session

P = ParamSpec("P")


class Command:
    """`Accepted`, `ConsentRequired` or `Error` answers it, bearing its id as `command_id`."""

    def __init__(
        self, method: Callable[Concatenate[Session, P], object], *args: P.args, **kwargs: P.kwargs
    ) -> None:
        self.id = new_id()
        self.result: Any = None  # once it is accepted
        self._method: Callable[..., Any] = method
        self._args, self._kwargs = args, kwargs

    async def run(self, session: Session) -> None:
        reply: Event = Accepted(command_id=self.id)
        try:
            result = self._method(session, *self._args, **self._kwargs)
            self.result = await result if inspect.isawaitable(result) else result
        except WindowError as error:
            reply = Error(
                problem=error.problem, command_id=self.id, window=error.window, site=error.site
            )
        except Exception as error:
            reply = Error(problem=(problem := problem_of(error)), command_id=self.id)
            if problem.code == CONSENT_REQUIRED.code:
                reply = ConsentRequired(command_id=self.id)
        session.emit(reply)
