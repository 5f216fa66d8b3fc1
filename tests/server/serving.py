"""The real `dual-bridge serve`, on a rig's browser."""

import re

TOKEN = "token-for-tests"


def start_serve(rig, *flags):
    """The running command, and its base URL."""
    sites = ",".join(rig.sites)  # so that no request can lead to a live site
    command = rig.start(
        "serve", "--port", 0, "--sites", sites, *flags, env={"DUAL_BRIDGE_TOKEN": TOKEN}
    )
    return command, re.search(r"http://\S+", command.next_line())[0]
