"""A comparison's own session, beside the main screen's."""

from dataclasses import replace

from dual_bridge.config.load import with_changes
from dual_bridge.core.commands import Command, SendPrompt
from dual_bridge.core.compare import Plan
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

    def send(self, command: Command, then: Answered | None = None) -> None:
        if isinstance(command, SendPrompt) and len(command.targets) > 1:
            # A chat that is only there to merge is not one of "all".
            command = command.model_copy(update={"targets": self.plan.compared})
        super().send(command, then)
