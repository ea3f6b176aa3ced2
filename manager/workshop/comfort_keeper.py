"""Carries the comfort rule out on the machine, and has what it changes remembered."""

import re
from collections.abc import Callable, Iterator

from manager.comfort.rule import ComfortRule
from manager.context.news import GlovesChanged, Heard
from manager.dialogue.actions import Draft, Said, VoiceBegan, VoiceDismissed
from manager.dialogue.dialogue import Input
from music_machine.commands import AdjustComfort, Ouch, Outcome
from music_machine.haptics.comfort import Comfort
from music_machine.link import MachineLink

_QUESTION = re.compile(r"[^.!?]+\?")
_LONGEST_QUESTION = 400


class ComfortKeeper:
    """Applies the comfort rule to the machine.

    Every word of the learner's passes here before the dialogue or any teacher has it.
    """

    def __init__(
        self, rule: ComfortRule, machine: MachineLink, remember: Callable[[Comfort, Comfort], None]
    ) -> None:
        self._rule = rule
        self._machine = machine
        self._remember = remember
        self._draft = self._said = ""

    def heed(self, item: Input, question_was_heard: bool) -> Iterator[Input]:
        """The dialogue's inputs in place of this one."""
        match item:
            case Said(text=text):
                self._said = f"{self._said} {text}"[-_LONGEST_QUESTION:]
            case VoiceBegan():
                self._rule.voice_began(self._machine.state)
            case Draft(text=text):
                self._draft = text
                for command in self._rule.draft(text, self._machine.state):
                    self.perform(command)
            case VoiceDismissed() if self._draft:
                # The voice's process died in mid-turn, after these words had stopped the music.
                yield from self._rule_on(Heard(self._draft), False)
            case VoiceDismissed():
                self._rule.voice_dismissed()
            case Heard():
                yield from self._rule_on(item, question_was_heard)
        yield item

    def perform(self, command: Ouch | AdjustComfort, remembered: bool = True) -> Outcome:
        before = self._machine.state.comfort
        # A machine that dies under it is started again at once.
        if not (outcome := self._machine.perform(command)).ok:
            outcome = self._machine.perform(command)
        if remembered and self._machine.state.comfort != before:
            self._remember(before, self._machine.state.comfort)
        return outcome

    def forget_turn(self) -> None:
        """Its words were an answer for somebody else."""
        self._draft = self._said = ""
        self._rule.voice_dismissed()

    def complain(self) -> str:
        """As if the learner had, in words. Returns what they are to be told."""
        ruling = self._rule.complaint(self._machine.state)
        for command in ruling.commands:
            self.perform(command)
        return ruling.statement

    def note_accustomed(self) -> None:
        comfort = self._machine.state.comfort
        self._remember(comfort, comfort.model_copy(update={"accustomed": True}))

    def _rule_on(self, heard: Heard, question_was_heard: bool) -> Iterator[GlovesChanged]:
        questions = _QUESTION.findall(self._said)
        self._draft = self._said = ""
        ruling = self._rule.turn(
            heard, self._machine.state, question_was_heard, questions[-1] if questions else ""
        )
        for command in ruling.commands:
            self.perform(command, remembered=not heard.scripted)
        statement, rig = ruling.statement, self._machine.rig
        if ruling.needs_arming and rig.gloves == "held":
            statement += f" {rig.how_to_arm}"
        if statement:
            rest = heard.text if ruling.rest is None else ruling.rest
            yield GlovesChanged(
                heard.text, rest, statement, ruling.question, not heard.scripted, ruling.is_whole_answer
            )
