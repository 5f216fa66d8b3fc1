"""Every shipped site, on every transport that its mock speaks. Nothing here names a site."""

import re
from pathlib import Path

import pytest

from dual_bridge import mocks
from dual_bridge.config.profiles import shipped_profiles
from dual_bridge.mocks.wire import Wire

SITES = sorted(shipped_profiles())


def _other_transports(name):
    """Those that the mock's page asks about, beside its usual one."""
    scripts = (Path(mocks.__file__).parent / name).glob("*.js")
    source = "".join(script.read_text("utf-8") for script in scripts)
    return sorted(set(re.findall(r'\btransport === "(\w+)"', source)))


def transports_of(names):
    return [
        pytest.param(name, transport, id=f"{name}-{transport or 'usual'}")
        for name in names
        for transport in (None, *_other_transports(name))
    ]


every_site = pytest.mark.parametrize("name", SITES)
every_transport = pytest.mark.parametrize(("name", "transport"), transports_of(SITES))


def speaks(site, step):
    """Whether the format of the site's last turn has a form for a step, such as "rewrite"."""
    wire = type(list(site.turns.values())[-1].wire)
    return getattr(wire, step) is not getattr(Wire, step)
