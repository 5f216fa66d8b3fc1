"""A comparison's own engine, beside the bridge's."""

from dual_bridge.core.commands import Command, SendPrompt
from dual_bridge.engine.compare_plan import Plan
from dual_bridge.engine.thread import EngineThread
from dual_bridge.tui.link import Link
from dual_bridge.tui.session import Answered, Session


class GridSession(Session):
    def __init__(self, bridge: Session, plan: Plan) -> None:
        config = plan.applied_to(bridge.config)
        super().__init__(config, Link(lambda take: EngineThread(config, take, plan.options)))
        self.bridge, self.plan = bridge, plan

    def send(self, command: Command, then: Answered | None = None) -> None:
        if isinstance(command, SendPrompt) and len(command.targets) > 1:
            # A chat that is only there to merge is not one of "all".
            command = command.model_copy(update={"targets": self.plan.compared})
        super().send(command, then)
