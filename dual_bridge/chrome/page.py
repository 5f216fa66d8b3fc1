"""What our scripts report of a page. All of it is foreign, so all of it is validated."""

from typing import Annotated, Literal, TypeVar

import trio
from pydantic import BeforeValidator, ValidationError

from dual_bridge.chrome.connection import COMMAND_S, CdpError
from dual_bridge.chrome.script import Script
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import Problem
from dual_bridge.core.plain import well_formed
from dual_bridge.core.turn import Exchange

PageText = Annotated[str, BeforeValidator(lambda v: well_formed(v) if isinstance(v, str) else v)]
Report = TypeVar("Report", bound=Frozen)


class Dialog(Frozen):
    """A modal dialog of the page's own, as against the browser's `alert`."""

    text: PageText
    throttle: bool

    @property
    def problem(self) -> Problem:
        return (errors.THROTTLED if self.throttle else errors.PAGE_DIALOG)(text=self.text)


class PageState(Frozen):
    loaded: bool
    composer: bool
    guessed_composer: bool
    busy: bool
    logged_out: bool
    challenge: bool
    choice: bool
    has_messages: bool
    has_size: bool
    dialog: Dialog | None = None
    temporary: bool = False
    project: PageText | None = None  # the address of the open conversation's project
    bad_selectors: tuple[PageText, ...]


class Notice(Frozen):
    """Sent by the page unasked: its state changed, or the person pressed Send or Stop.

    "steered": they used a link, a button or Back, which may open another conversation.
    """

    kind: Literal["state", "typed", "stopped", "steered"]
    state: PageState | None = None
    prompt: PageText = ""


class Reading(Frozen):
    """The marked turn as the page now shows it. `html` is our own reduced markup."""

    begun: bool
    prompt: PageText
    html: PageText
    reasoning_html: PageText
    image: bool
    cards: tuple[PageText, ...]  # the names of files and widgets, which have no text form
    busy: bool
    done: bool
    doubtful: bool  # the text may not be all of the answer, or not the answer alone
    guessed: bool
    error: PageText | None


class ShownExchange(Frozen):
    prompt: PageText
    html: PageText
    done: bool


class Shown(Frozen):
    exchanges: tuple[ShownExchange, ...]

    async def as_markdown(self) -> tuple[Exchange, ...]:
        texts = await markdown_of(*(each.html for each in self.exchanges))
        pairs = zip(self.exchanges, texts, strict=True)
        return tuple(Exchange(prompt=each.prompt, text=text) for each, text in pairs)


async def ask(
    script: Script, report: type[Report], name: str, *args: object, timeout: float = COMMAND_S
) -> Report:
    value = await script.call(name, *args, timeout=timeout)
    try:
        return report.model_validate(value)
    except ValidationError:
        raise CdpError(f"{name} returned no valid {report.__name__}") from None


async def markdown_of(*markup: str) -> list[str]:
    def convert() -> list[str]:
        from dual_bridge.chrome.markdown import to_markdown  # most runs never need its parser

        return [to_markdown(html) for html in markup]

    if not any(markup):
        return list(markup)
    return await trio.to_thread.run_sync(convert, abandon_on_cancel=True)
