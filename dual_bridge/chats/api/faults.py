"""The ways a request can fail, what each means to the person, and which may be tried again."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from dual_bridge.chats.api.masking import quotable
from dual_bridge.config.endpoints import Endpoint
from dual_bridge.core.errors import api as errors
from dual_bridge.core.phrase import Problem

# Codes in lower case and without separators, since Model Studio spells each in two ways.
_NO_CREDIT = {
    "creditbalanceexhausted",
    "organizationusagelimitexceeded",
    "organizationspendlimitexceeded",
    "projectspendlimitexceeded",
    "arrearage",
    "prepaidbilloverdue",
    "postpaidbilloverdue",
    "commoditynotpurchased",
}
_QUOTA = {"insufficientquota", "throttlingallocationquota"}
_RATE = {"ratelimitexceeded", "slowdown", "limitrequests", "throttlingratequota", "limitburstrate"}
_TOO_LONG = {"contextlengthexceeded", "exceedcontextsizeerror"}
_TOO_LONG_WORDS = re.compile(r"context (length|size|window)|range of input length", re.IGNORECASE)
_BLOCKED = {"datainspectionfailed", "contentfilter", "contentpolicyviolation"}


class NeverSent(Exception):
    """No connection was made."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Broken(Exception):
    """The request may have arrived. With no problem, the connection simply ended."""

    def __init__(self, problem: Problem | None) -> None:
        self.problem = problem


class Refused(Exception):
    """An error in place of the answer: with an HTTP status, or with none from inside a stream."""

    def __init__(self, status: int | None, body: object, headers: Mapping[str, str]) -> None:
        super().__init__(status)
        if isinstance(body, list) and body:
            body = body[0]
        if isinstance(body, dict):
            body = body.get("error") or body
        fields = body if isinstance(body, dict) else {"message": body}
        self.status = status
        self.message = str(fields.get("message") or fields.get("detail") or "")
        self.param = str(fields.get("param") or "")
        self.code = fields.get("code") or fields.get("type")
        self.codes = {re.sub("[^a-z]", "", str(fields.get(n)).lower()) for n in ("code", "type")}
        self.should_retry = {"true": True, "false": False}.get(headers.get("x-should-retry", ""))
        self.wait_s = _wait(headers)

    def __str__(self) -> str:
        return f"status {self.status}"

    def names(self, field: str) -> bool:
        return self.status in (400, 422) and field in f"{self.param} {self.message}"

    def problem(self, endpoint: Endpoint, key: str | None) -> Problem:
        title, name, codes = endpoint.title, endpoint.name, self.codes
        # llama.cpp gives the status as the code, also inside a stream.
        status = self.status or (self.code if isinstance(self.code, int) else 500)
        words = "" if self.message.lstrip().startswith("<") else self.message
        detail = quotable(words or str(self.code or f"HTTP {status}"), key)
        spent = not endpoint.quota_passes or "free allocated quota" in words.lower()

        if 300 <= status < 400:
            return errors.REDIRECTED(origin=endpoint.origin)
        if status == 401 or "invalidapikey" in codes:  # its text quotes a part of the key
            wording = errors.KEY_REFUSED_IN_REGION if endpoint.regions else errors.KEY_REFUSED
            return wording(title=title, name=name)
        if status == 402 or codes & _NO_CREDIT or (codes & _QUOTA and spent):
            return errors.NO_CREDIT(title=title, detail=detail)
        if codes & _BLOCKED:
            return errors.BLOCKED(title=title, detail=detail)
        if status == 429 or codes & (_RATE | _QUOTA):
            if self.wait_s:
                seconds = math.ceil(self.wait_s)
                return errors.RATE_LIMITED_FOR(title=title, detail=detail, seconds=seconds)
            return errors.RATE_LIMITED(title=title, detail=detail)
        if status == 413 or codes & _TOO_LONG or _TOO_LONG_WORDS.search(words):
            return errors.CONTEXT_FULL(detail=detail)
        if status in (404, 405) or "modelnotfound" in codes:
            return errors.NO_SUCH_MODEL(title=title, name=name, detail=detail)
        if status >= 500 or status in (408, 409):
            return errors.SERVER_FAILED(title=title, detail=detail)
        return errors.REFUSED(title=title, name=name, detail=detail)


def _wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value := headers.get(name, "")):
            return float(value) * unit
    try:
        until = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0.0, (until - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return None
