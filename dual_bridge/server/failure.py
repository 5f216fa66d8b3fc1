"""Errors in OpenAI's shape, in a form that clients do not resend.

The SDK resends 408, 409, 429 and 5xx unless `x-should-retry` says no. DeepSeek Harness ignores
that header and reads the error's text, in which `invalid_request` holds it back.
"""

from dataclasses import dataclass, field

from dual_bridge.core.errors import serve as errors
from dual_bridge.core.phrase import Problem

TURN_FAILED = 422
# Their own words name the file or choice to change, and no prompt was sent.
_BEFORE_THE_SEND = (
    "FILE_REFUSED",
    "UPLOAD_FAILED",
    "CHOICE_LOCKED",
    "OPTION_UNSUPPORTED",
    "OPTION_NOT_SET",
)


@dataclass
class Failure(Exception):
    status: int
    problem: Problem
    headers: dict[str, str] = field(default_factory=dict)

    @property
    def body(self) -> dict[str, dict[str, object]]:
        problem, words = self.problem, self.problem.in_english
        again = self.status == 429
        return {
            "error": {
                "message": words if again else f"{words} [invalid_request]",
                "type": "rate_limit_error" if again else "invalid_request_error",
                "param": problem.params.get("param"),
                "code": problem.code,
            }
        }


def failure_of(problem: Problem) -> Failure:
    """What a caller is told of a request that the provider did not answer."""
    if problem.code == errors.QUEUE_FULL.code:  # it never reached the site, so it may come again
        return Failure(429, problem, {"retry-after": "5"})
    if problem.code in (errors.CONTEXT_TOO_LONG.code, "PROMPT_TOO_LONG"):
        return Failure(400, errors.CONTEXT_TOO_LONG(param="messages"))
    if problem.code == "UNKNOWN_CHOICE":
        return Failure(404, problem.model_copy(update={"code": errors.NO_SUCH_MODEL.code}))
    if problem.code in _BEFORE_THE_SEND:
        return Failure(TURN_FAILED, problem)
    wording = errors.TURN_FAILURES.get(problem.code, errors.OTHER_FAILURE)
    return Failure(TURN_FAILED, wording().model_copy(update={"code": problem.code}))
