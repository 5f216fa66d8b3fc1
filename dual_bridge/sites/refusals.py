"""What a site's refusal means, from its status, code or words. Shared by all sites."""

import re
from datetime import UTC, datetime
from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.phrase import ErrorWording, Problem
from dual_bridge.core.plain import printable
from dual_bridge.wire.values import int_at, text_at

_DETAIL_CHARS = 200
_LONGEST_WAIT_S = 366 * 24 * 3600
_YEAR_3000 = 32_503_680_000
_SUSPENDED = re.compile(
    r"(user|account)[\s_]*(is |was |has been )?(muted|suspended|banned|deactivated|disabled)", re.I
)
# Matched against a code, then a message, each cut down to its lower-case letters.
_MEANINGS: tuple[tuple[str, ErrorWording], ...] = (
    ("uservalidate|unusualactivity|captcha|turnstile|antibot", errors.HUMAN_CHECK),
    (
        "unauthori[sz]ed|unauthenticated|authentication|token(has)?expired|invalidtoken"
        "|tokeninvalid|missingtoken|sessionexpired|sessioninvalid|loginrequired|signinrequired",
        errors.LOGIN_REQUIRED,
    ),
    (
        "lengthexceed|toolarge|(was|is|prompt|message|input|conversation)toolong|contextlength"
        "|contextwindow|rangeofinputlength|promptcannotexceed",
        errors.PROMPT_TOO_LONG,
    ),
    (
        "inspectionfailed|contentfilter|contentpolicy|contentblocked|moderation",
        errors.CONTENT_BLOCKED,
    ),
    ("^quotalimit$|overloaded", errors.SITE_BUSY),
    (
        "ratelimit|parallellimit|usagelimit|usagecap|capexceeded|quota|exceededlimit|resourceexhausted"
        "|toomany(requests|messages)|(hit|reached)(your|our|the)[a-z]{0,20}limit",
        errors.RATE_LIMITED,
    ),
)
_BY_STATUS = {401: errors.LOGIN_REQUIRED, 413: errors.PROMPT_TOO_LONG, 429: errors.RATE_LIMITED}
# Not "/challenge-platform/": healthy pages load that too.
_CHALLENGE = re.compile(
    rb"<title>\s*Just a moment|challenge-form|challenges\.cloudflare\.com|_cf_chl_opt"
    rb"|aliyun_waf|_____tmd_____|g-recaptcha|awswaf",
    re.I,
)


def rate_limited(wait_s: int | None = None) -> Problem:
    if not wait_s or not 0 < wait_s < _LONGEST_WAIT_S:
        return errors.RATE_LIMITED()
    total = -(-wait_s // 60)
    hours, minutes = divmod(total, 60)
    if hours < 2:
        return errors.RATE_LIMITED_MINUTES(minutes=total)
    if minutes:
        return errors.RATE_LIMITED_HOURS_MINUTES(hours=hours, minutes=minutes)
    return errors.RATE_LIMITED_HOURS(hours=hours)


def utc_time(epoch_s: int | None) -> str:
    """Empty for what is not a plausible time."""
    if not epoch_s or not 0 < epoch_s < _YEAR_3000:
        return ""
    return datetime.fromtimestamp(epoch_s, UTC).strftime("%Y-%m-%d %H:%M UTC")


def _detail(words: str) -> str:
    # An address in a site's message can hold a token.
    return printable(" ".join(re.sub(r"https?://\S+|[?&]\w+=\S+", "…", words).split()))


def suspended(words: str, until_s: int | None = None) -> Problem:
    detail = _detail(words[:_DETAIL_CHARS])
    if time := utc_time(until_s and until_s + 59):
        return errors.ACCOUNT_SUSPENDED_UNTIL(time=time, detail=detail)
    return errors.ACCOUNT_SUSPENDED(detail=detail)


def named(code: str, message: str = "", wait_s: int | None = None) -> Problem:
    """The code decides; the message, which is often translated, only where the code says little."""
    code, message = code[:_DETAIL_CHARS], message[:_DETAIL_CHARS]
    if _SUSPENDED.search(code) or _SUSPENDED.search(message):
        return suspended(message or code)
    for words in (code, message):
        letters = re.sub("[^a-z]", "", words.lower())
        for pattern, wording in _MEANINGS:
            if re.search(pattern, letters):
                return rate_limited(wait_s) if wording is errors.RATE_LIMITED else wording()
    detail = _detail(": ".join(filter(None, (code, message))))
    return errors.SITE_ERROR(detail=detail) if detail else errors.SITE_GAVE_UP()


def described(error: Any, code: str = "") -> Problem:
    """An error as most servers write one: a string, or an object with a code and a message."""
    number = int_at(error, "code")
    code = code or text_at(error, "code") or text_at(error, "type") or str(number or "")
    message = text_at(error) or text_at(error, "message") or text_at(error, "details")
    return named(code, message, int_at(error, "clears_in") or int_at(error, "retry_after"))


def is_other_event(value: Any) -> bool:
    """In an event of a type of its own, a `code` or a `detail` is no refusal of the turn."""
    kind = text_at(value, "type")
    return bool(kind) and "error" not in kind.lower()


def in_envelope(value: Any) -> Problem | None:
    """The error under a reply's `error` or `detail`, if it has one."""
    if type(value) is not dict:
        return None
    error = value.get("error") or value.get("detail")
    code = text_at(value, "error_code") if "error_code" in value else ""
    return described(error, code) if (error or code) and not is_other_event(value) else None


def is_challenge(body: bytes) -> bool:
    return _CHALLENGE.search(body) is not None


def of_reply(status: int, body: bytes, said: Problem | None) -> Problem:
    """A reply with an error status, whose body may have `said` more exactly what is wrong."""
    page = body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    if page and (status == 403 or is_challenge(body)):
        return errors.HUMAN_CHECK()
    if said and said.code != "SITE_ERROR" and (status != 401 or said.code == "ACCOUNT_SUSPENDED"):
        return said
    if status in _BY_STATUS:
        return _BY_STATUS[status]()
    return said or errors.SITE_ERROR(detail=f"HTTP {status}")
