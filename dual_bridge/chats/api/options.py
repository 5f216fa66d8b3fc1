"""A prompt's options at an endpoint. It saves no chat, so every one is temporary."""

from dual_bridge.chats.api.link import Link
from dual_bridge.chats.api.models import choose_model, listed_models
from dual_bridge.config.config import Config
from dual_bridge.core.choices import Choice, Choices, pick
from dual_bridge.core.errors import options as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Options
from dual_bridge.core.proof import check_used
from dual_bridge.core.turn import Outcome

# The values of `reasoning_effort`. No endpoint lists which of them a model takes.
_EFFORTS = tuple(
    Choice(name=name) for name in ("none", "minimal", "low", "medium", "high", "xhigh", "max")
)


async def choices_at(link: Link, config: Config) -> Choices:
    configured = link.endpoint.model
    names = dict.fromkeys(filter(None, (*await listed_models(link, config), configured)))
    models = tuple(Choice(name=name, selected=name == configured) for name in names)
    return Choices(models=models, efforts=_EFFORTS, temporary=True)


async def resolve(link: Link, config: Config, wanted: Options) -> Options:
    """The request's model and effort. An endpoint with no list of models gets the name as given."""
    title, model, effort = link.endpoint.title, wanted.model, wanted.effort
    if wanted.search:
        raise BridgeError(errors.UNSUPPORTED(option="search", title=title))
    if effort:
        effort = pick(effort, _EFFORTS, option="effort", title=title).name
    if not model:
        model = await choose_model(link, config)
    elif model != link.endpoint.model and (names := await listed_models(link, config)):
        model = pick(model, [Choice(name=each) for each in names], option="model", title=title).name
    return Options(model=model, effort=effort)


def with_proof(outcome: Outcome, model: str | None) -> Outcome:
    # The list is left out: it also holds the dated ids that a reply gives for an alias.
    found = check_used(Options(model=model), Choices(), Options(), outcome.model or model)
    return outcome.model_copy(update={"notes": (*outcome.notes, *found)})
