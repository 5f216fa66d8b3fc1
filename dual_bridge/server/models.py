"""The sites on offer, under their model names."""

from collections.abc import Mapping

from dual_bridge.core.errors import serve as errors
from dual_bridge.server.failure import Failure
from dual_bridge.sites.profile import Profile


class Models:
    def __init__(self, profiles: Mapping[str, Profile]) -> None:
        self._all = {f"{site}-web/auto": site for site in sorted(profiles)}
        # With no end marker a site confirms no answer, and only confirmed ones are served.
        self.sites = {
            model: site
            for model, site in self._all.items()
            if profiles[site].capture == "network" or profiles[site].done
        }

    def site_of(self, model: str) -> str:
        if model in self.sites:
            return self.sites[model]
        if model in self._all:
            raise Failure(404, errors.NO_END_MARKER(param="model", site=self._all[model]))
        raise Failure(404, errors.NO_SUCH_MODEL(param="model", known=", ".join(self.sites)))

    def entry(self, model: str) -> dict[str, object]:
        self.site_of(model)
        return {"id": model, "object": "model", "created": 0, "owned_by": "dual-bridge"}
