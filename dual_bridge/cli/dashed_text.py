"""A command whose TEXT may start with a dash, as in "-10 degrees" or a Markdown list."""

import re
from typing import Any

from typer.core import TyperCommand, TyperOption

_OPTION = re.compile(r"--?[A-Za-z][\w-]*(=.*)?", re.DOTALL)
_WINDOW_PREFIX = re.compile(r"-([12])(\s|$)")


class TakesDashedText(TyperCommand):
    """What is not spelt like an option is text. A mistyped option is still refused, not sent."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # the shell asks for completions
            return super().parse_args(ctx, args)
        known = [param for param in self.params if isinstance(param, TyperOption)]
        valued = {name for option in known if not option.is_flag for name in option.opts}
        options: list[str] = []
        texts: list[str] = []
        rest = iter(args)
        for argument in rest:
            if argument == "--":
                break
            if not _OPTION.fullmatch(argument):
                texts.append(argument)
            elif argument not in valued:
                options.append(argument)
            elif (value := next(rest, None)) is None:
                return super().parse_args(ctx, [argument])  # which says that it needs one
            else:
                options += [argument, value]
        # The terminal's prefix means nothing here, and the text would reach the other window too.
        if "--to" in valued and not any(option.partition("=")[0] == "--to" for option in options):
            for prefix in filter(None, map(_WINDOW_PREFIX.match, texts)):
                ctx.fail(f"Choose the window with --to {prefix[1]}, or put -- before such a text.")
        return super().parse_args(ctx, [*options, "--", *texts, *rest])
