"""Fitting a prompt to one chat: whether it can go, and how."""

from dual_bridge.config.attachments import temporary_attachment
from dual_bridge.config.config import Config
from dual_bridge.config.context import largest_files
from dual_bridge.core.errors import files as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.routing import length_problem
from dual_bridge.core.status import ChatStatus
from dual_bridge.core.uploads import API_FILE_LIMITS, check_files

CONTEXT_FILE = "context.txt"
_IN_ITS_PLACE = f"(The files are in the attached {CONTEXT_FILE}, each under its path.)"


def limits_of(config: Config, site: str) -> ChatStatus:
    """What a chat takes, known without a browser."""
    if (profile := config.profiles.get(site)) is None:
        return ChatStatus(title=site, file_limits=API_FILE_LIMITS)
    limit, files = profile.max_prompt_chars, profile.file_limits
    return ChatStatus(title=profile.title, max_prompt_chars=limit, file_limits=files)


def fitted(prompt: Prompt, chat: ChatStatus) -> Prompt | Problem:
    """The prompt as the chat takes it: text files that overfill its composer become one upload."""
    too_long = length_problem(prompt.text, chat.title, chat.max_prompt_chars)
    refused = check_files(prompt.attachments, chat.file_limits, chat.title)
    if refused or not (too_long and prompt.context):
        return refused or too_long or prompt
    start, end = prompt.context_span
    rest = prompt.with_text(prompt.text[:start] + _IN_ITS_PLACE + prompt.text[end:])
    if length_problem(rest.text, chat.title, chat.max_prompt_chars):
        return too_long
    files = (*prompt.attachments, temporary_attachment(CONTEXT_FILE, prompt.context.encode()))
    if check_files(files, chat.file_limits, chat.title):
        params = {"site": chat.title, **too_long.params}
        return errors.CONTEXT_OVER_SITE_LIMIT(**params, largest=largest_files(prompt.text_files))
    return rest.model_copy(update={"attachments": files})
