"""Starting a recipe, and taking one up again from the history."""

import logging

import trio
from pydantic import ValidationError

from dual_bridge.config.recipes import find_recipe
from dual_bridge.core.commands import RunRecipe
from dual_bridge.core.errors import recipe as errors
from dual_bridge.core.errors import window as window_errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.plain import well_formed
from dual_bridge.core.recipe_course import Order
from dual_bridge.core.routing import check_prompt
from dual_bridge.engine.conversation import Stored
from dual_bridge.engine.hub import Hub
from dual_bridge.engine.recipes.run import Run
from dual_bridge.engine.repair import Repair
from dual_bridge.engine.windows import RefusedBy, Windows

invalid_log = logging.getLogger("bridge.invalid")


class Runner:
    def __init__(self, hub: Hub, windows: Windows, repair: Repair, nursery: trio.Nursery) -> None:
        self.last: Run | None = None
        self._hub = hub
        self._windows = windows
        self._repair = repair
        self._nursery = nursery

    @property
    def current(self) -> Run | None:
        return self.last if self.last and not self.last.over else None

    def check_idle(self) -> None:
        """A halted run gives way to whatever the person starts next."""
        if self.current and self.current.state == "running":
            raise BridgeError(errors.RECIPE_RUNNING())

    def order(self, command: RunRecipe) -> Order:
        """What is asked for, if nothing stands in its way."""
        self.check_idle()
        config = self._hub.config
        name, recipe = find_recipe(command.recipe, config.paths, len(config.settings.windows))
        check_prompt(command.text)
        variables = {key: well_formed(value) for key, value in command.variables.items()}
        order = Order.of(name, recipe, well_formed(command.text), variables)
        for window in self._windows.named(recipe.windows):
            if window.tickets:
                raise RefusedBy(window, window_errors.IN_A_TURN(window=window.number))
            if problem := window.refusal(""):
                raise RefusedBy(window, problem)
        return order

    def start(self, order: Order) -> None:
        self._adopt(Run(order, self._hub, self._windows, self._repair))

    def restore(self, stored: Stored) -> None:
        """Offer to go on with a run that the conversation ends in the middle of."""
        turns = stored.in_order
        if not stored.runs or (record := stored.runs[-1]).state not in ("running", "halted"):
            return
        if turns and (turns[-1].run_id != record.id or not turns[-1].state.ended):
            return  # the person has moved on, or another bridge is at it
        try:
            order = Order.model_validate_json(record.progress)
        except ValidationError:
            invalid_log.warning("the stored run %s cannot be read", record.id)
            return
        if all(number in self._windows for number in order.recipe.windows):
            run = Run(order, self._hub, self._windows, self._repair, record.id)
            self._adopt(run)
            run.restore(turns)

    def stop(self) -> None:
        if run := self.current:
            run.stop()
            for ticket in self._windows.tickets:
                if ticket.turn.run_id == run.id and not ticket.sent:
                    ticket.stop()

    def _adopt(self, run: Run) -> None:
        self.stop()
        self._hub.watchers = [each for each in self._hub.watchers if each is not self.last] + [run]
        self.last = run
        self._nursery.start_soon(run.drive)
