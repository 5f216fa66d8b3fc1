"""`dual-bridge key`."""

import sys
from typing import Annotated

import typer

from dual_bridge.cli.help import WholeSummaries

app = typer.Typer()
key = typer.Typer(
    cls=WholeSummaries,
    name="key",
    help="Store and remove the keys of API endpoints.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
app.add_typer(key)

Name = Annotated[
    str, typer.Argument(metavar="ENDPOINT", help="openai, qwen-api, or a name under [apis].")
]


# Extra words are taken in and refused here, since the parser's own error would print them.
@key.command("set", context_settings={"allow_extra_args": True})
def set_(
    context: typer.Context,
    name: Name,
    no_keyring: Annotated[
        bool, typer.Option("--no-keyring", help="Keep it in a file, even if there is a keyring.")
    ] = False,
) -> None:
    """Store a key, typed unseen or read from standard input, for the endpoint's address only."""
    from dual_bridge.cli.startup import configured
    from dual_bridge.config.endpoints import find_endpoint
    from dual_bridge.config.keys import set_key
    from dual_bridge.core.errors import keys as errors
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.core.plain import printable

    with configured() as config:
        endpoint = find_endpoint(name.lower(), config.settings)
        if context.args:
            raise UsageError(errors.KEY_AS_ARGUMENT(name=endpoint.name))
        stored = set_key(endpoint, _ask(endpoint.origin), config.paths, keyring=not no_keyring)
        print(printable(stored.note.message))


@key.command()
def remove(name: Name) -> None:
    """Forget a stored key, and which address a key in the environment belongs to."""
    from dual_bridge.cli.startup import configured
    from dual_bridge.config.endpoints import endpoint_names, unknown_endpoint
    from dual_bridge.config.keys import remove_key
    from dual_bridge.core.plain import printable
    from dual_bridge.i18n import _

    name = name.lower()
    with configured() as config:
        # A key may outlive its endpoint's entry in config.toml.
        if remove_key(name, config.paths):
            print(printable(_("The key of {name} is forgotten.").format(name=name)))
        elif name in endpoint_names(config.settings):
            print(printable(_("No key was stored for {name}.").format(name=name)))
        else:
            raise unknown_endpoint(config.settings)


@key.command("list")
def list_() -> None:
    """Say where each endpoint's key is kept. No key is shown."""
    from dual_bridge.cli.startup import configured
    from dual_bridge.config.endpoints import endpoint_names, find_endpoint
    from dual_bridge.config.keys import describe_key
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.core.plain import printable

    with configured() as config:
        names = endpoint_names(config.settings)
        for name in names:
            try:
                note = describe_key(find_endpoint(name, config.settings), config.paths).note
            except UsageError as error:
                note = error.problem
            print(printable(f"{name:{max(map(len, names))}}  {note.message}"))


def _ask(origin: str) -> str:
    import getpass

    from dual_bridge.config.textfile import read_stdin
    from dual_bridge.i18n import _

    if not sys.stdin or not sys.stdin.isatty():
        return read_stdin()
    try:
        return getpass.getpass(_("API key for {origin} (not shown): ").format(origin=origin))
    except (EOFError, UnicodeError):
        return ""
