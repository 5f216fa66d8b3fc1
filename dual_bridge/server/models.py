"""The sites on offer, under their model names."""

import re
from collections.abc import Mapping

from dual_bridge.core.errors import serve as errors
from dual_bridge.server.failure import Failure
from dual_bridge.sites.profile import Profile

_MODEL_ID = re.compile(
    r"(?P<site>[\w.-]+)-web/(?P<name>\w[\w .+()-]{0,79})(?::(?P<effort>[\w -]{1,40}))?"
)


class Models:
    def __init__(self, profiles: Mapping[str, Profile]) -> None:
        self._all = {f"{site}-web/auto": site for site in sorted(profiles)}
        # With no end marker a site confirms no answer, and only confirmed ones are served.
        self.sites = {
            model: site
            for model, site in self._all.items()
            if profiles[site].capture == "network" or profiles[site].done
        }

    def choice(self, model: str) -> tuple[str, str | None, str | None]:
        """The site, and the model and effort to select there, if any."""
        parts = _MODEL_ID.fullmatch(model)
        auto = f"{parts['site']}-web/auto" if parts else ""
        if parts and auto in self.sites:
            return (
                parts["site"],
                None if parts["name"] == "auto" else parts["name"],
                parts["effort"],
            )
        if auto in self._all:
            raise Failure(404, errors.NO_END_MARKER(param="model", site=self._all[auto]))
        raise Failure(404, errors.NO_SUCH_MODEL(param="model", known=", ".join(self.sites)))

    def entry(self, model: str) -> dict[str, object]:
        self.choice(model)
        return {"id": model, "object": "model", "created": 0, "owned_by": "dual-bridge"}
