"""A comparison's own session, beside the main screen's."""

from dataclasses import replace

from dual_bridge.config.load import with_changes
from dual_bridge.core.compare import Plan
from dual_bridge.core.prompt import Prompt
from dual_bridge.engine import SessionOptions
from dual_bridge.tui.link import Link
from dual_bridge.tui.session import Answered, Session


class GridSession(Session):
    def __init__(self, bridge: Session, plan: Plan) -> None:
        config = with_changes(bridge.config, {"windows": list(plan.windows.values())})
        options = SessionOptions.comparing(plan)
        link = Link(lambda take: bridge.link.engine.beside(take, options))
        super().__init__(config, link, replace(bridge.presets, options=plan.options))
        self.bridge, self.plan = bridge, plan

    def send_prompt(
        self, prompt: Prompt, targets: tuple[int, ...], then: Answered | None = None
    ) -> None:
        """A chat that is only there to merge is not one of "all"."""
        super().send_prompt(prompt, self.plan.compared if len(targets) > 1 else targets, then)
