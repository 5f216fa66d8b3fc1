"""One soak: a rough stretch with every fault, then a steady one in which memory is followed."""

import random
import time
from collections import Counter, defaultdict

from . import judges
from .agent import Agent
from .bridge import Hang
from .faults import AIMS, GENTLE, HARSH, Faults
from .memory import LIMITS, Memory
from .person import Person
from .script import Script

ROUGH_SHARE = 0.55
KINDS = (*GENTLE, *HARSH, *Agent.KINDS, *Script.KINDS)
_SAMPLES = 24
_FILLING_TURNS, _FILLING_WORDS = 80, 3000  # enough to fill what each window remembers
_LEAST_COMPLETED = 0.6  # of all prompts; the faults themselves cost far fewer


class Soak:
    def __init__(self, stage, seed, turns, gap, kinds=None, aims=None):
        """`gap` is the mean number of turns between faults; `kinds` and `aims` narrow them."""
        self._stage = stage
        self._bridge = stage.bridge
        self._turns = turns
        self._gap = gap
        kinds = kinds or KINDS
        self._kinds = [kind for kind in kinds if kind in (*GENTLE, *HARSH)]
        self._beside = [Agent(stage, seed, kinds), Script(stage, seed, kinds)]
        self._chance = random.Random(seed)
        self._person = Person(stage, random.Random(f"{seed} person"))
        self._faults = Faults(stage, self._person, self._chance, aims or AIMS)
        self._memory = Memory(stage)
        self._hangs = []

    def run(self, rough_share):
        began = time.monotonic()
        try:
            if rough := round(self._turns * rough_share):
                self._rough(rough)
            self._steady(self._turns - rough)
            self._person.look_for_drafts()
            self._person.stop()
            self._person.wait_for_rest()
            self._bridge.quit()
        except Hang as hang:
            self._hangs.append(str(hang))
            self._bridge.kill()
        self._seconds = time.monotonic() - began
        self._stored = judges.stored_turns(self._stage.rig.home)

    def _rough(self, turns):
        """With `serve` and detached workers at work beside the relay."""
        for user in self._beside:
            user.start()
        try:
            while self._bridge.relayed < turns:
                self._person.watch(self._chance.randint(1, 2 * self._gap - 1))
                if self._kinds:
                    self._faults.inject(self._kinds)
            while any(user.owes for user in self._beside):
                time.sleep(0.1)
        finally:
            for user in self._beside:
                user.finish()

    def _steady(self, turns):
        gentle = [kind for kind in self._kinds if kind in GENTLE]
        samples = min(_SAMPLES, max(4, turns // 5))
        filling = _FILLING_TURNS if turns >= 8 * _FILLING_TURNS else 0
        self._person.begin([self._stage.files.sound()])  # a first upload would look like growth
        for turn in range(1, turns + 1):
            self._stage.answers.words = _FILLING_WORDS if turn <= filling else None
            self._person.watch(1)
            if turn % max(1, turns // samples) == 0:
                self._memory.sample()
            if gentle and self._chance.random() < 1 / (3 * self._gap):
                self._faults.inject(gentle)

    def verdicts(self):
        bridge, person, stage = self._bridge, self._person, self._stage
        prompts, relays, by_number = stage.prompts, stage.relay_prompts, stage.errands.by_number
        errands = by_number.values()
        turns = [*bridge.completed.values(), *self._stored]
        found = {
            "no prompt twice": [*judges.sent_twice(relays), *judges.errands_sent_twice(errands)],
            "no completed text differs": [
                *judges.wrong_texts(prompts, turns),
                *judges.wrong_forwards(relays, person.typed),
            ],
            "no result or tool call differs": judges.wrong_results(errands),
            "no send after Stop": [
                *judges.sent_after_stop(relays, person.typed, person.stops, bridge.sent_at),
                *judges.errands_sent_after_stop(errands),
            ],
            "every prompt with its own files": judges.wrong_files(
                prompts, person.files, by_number, self._stored
            ),
            "every prompt in its conversation": judges.wrong_conversations(prompts, by_number),
            "every prompt in history": judges.not_in_history(prompts, self._stored),
            "memory is flat": self._memory.findings(),
            "no draft lost or sent": [*person.lost_drafts, *judges.drafts_sent(prompts)],
            "no fault of its own": [
                *judges.own_faults(bridge, stage.rig.home),
                *(fault for user in self._beside for fault in user.faults),
            ],
            "progress": self._lack_of_progress(relays),
        }
        return {name: list(dict.fromkeys(findings)) for name, findings in found.items()}

    def _lack_of_progress(self, prompts):
        yield from self._hangs
        yield from (hang for user in self._beside for hang in user.hangs)
        if not any(prompt.files for _, prompt in prompts):
            yield "no prompt came with a file"
        forwards = sum(prompt.text not in self._person.typed for _, prompt in prompts)
        if min(forwards, self._bridge.relayed) < self._turns:
            yield f"{self._bridge.relayed} forwards completed, and the servers saw {forwards}"
        if len(self._bridge.completed) < _LEAST_COMPLETED * len(prompts):
            yield f"only {len(self._bridge.completed)} of {len(prompts)} prompts completed"

    def account(self):
        """Lines that say what was injected, and what came of it."""
        prompts, person, faults = self._stage.prompts, self._person, self._faults
        yield (
            f"{self._bridge.relayed} relayed turns completed in {self._seconds:.0f} s; "
            f"the servers saw {len(prompts)} prompts, {sum(bool(p.files) for _, p in prompts)} "
            f"with files, and {len(prompts) - len(self._stage.relay_prompts)} from beside the relay"
        )
        yield "\nFaults, and the state in which they found the turn"
        for kind, phases in sorted(_grouped(faults.landed.elements()).items()):
            yield f"  {phases.total():4} {kind}: {_listed(phases)}"
        yield f"       aimed at: {_listed(Counter(aim for _, aim in faults.injected.elements()))}"
        yield "\nFaults in a stream, and how the turn stands in the history"
        fault_of = self._stage.answers.fault_of
        ours = {t["prompt"]: t for t in self._stored if t["source"] != "user-chat-tab"}
        struck = ((fault, _ending(ours.get(prompt))) for prompt, fault in fault_of.items())
        for fault, endings in sorted(_grouped(struck).items()):
            yield f"  {endings.total():4} {fault}: {_listed(endings)}"
        yield f"\nAll turns: {_listed(Counter(map(_ending, self._stored)))}"
        yield f"The person: {_listed(person.did)}"
        for user in self._beside:
            yield f"The {user.name}'s rounds, and how they ended"
            yield from (f"  {count:4} {round_}" for round_, count in sorted(user.did.items()))
        late = list(judges.overtaken(self._stage.relay_prompts, person.typed, person.stops))
        delay = max((prompt.at - stop for _, prompt, stop in late), default=0)
        yield f"Prompts that arrived after a Stop: {len(late)}, the latest by {delay:.2f} s"
        turns, measures = self._memory.growth()
        yield f"\nMemory over {turns:.0f} turns of one bridge and one browser"
        for column, (name, (early, last)) in enumerate(measures.items(), 1):
            yield f"  {name}: {early:.1f} to {last:.1f} (may grow by {LIMITS[name]})"
            yield "    " + " ".join(f"{round(each[column], 1):g}" for each in self._memory.samples)


def _ending(turn):
    if turn is None:
        return "missing"
    if turn["error"]:
        return f"{turn['state']} ({turn['error']['code']})"
    return turn["state"] + (" from the page" if turn["capture"] == "dom" else "")


def _grouped(pairs):
    groups = defaultdict(Counter)
    for group, item in pairs:
        groups[group][item] += 1
    return groups


def _listed(counts):
    return ", ".join(f"{count} {name}" for name, count in counts.most_common())
