"""The functions that the machine carries out with little or no help."""

from dataclasses import replace

import prompts
from manager.functions.calls import OwnCall, SetPartner, Wait
from manager.functions.partners import seat_for
from manager.functions.resources import Resources
from music_machine.commands import Command, Outcome, RunLadder, RunRoutine, StartSession, SupplyTake, UseTake
from music_machine.instruments.take import SILENCE
from music_machine.selection import starting


def pass_to_machine(call: Command, at_hand: Resources) -> Outcome:
    return at_hand.machine.perform(call)


def pass_to_its_program(call: OwnCall, at_hand: Resources) -> Outcome:
    function = next(function for function in at_hand.own_functions if function.name == call.name)
    return Outcome(True, function.run(call.arguments))


def wait(call: Wait, at_hand: Resources) -> Outcome:
    return Outcome(True, prompts.message("waiting"))


def start_session(call: StartSession, at_hand: Resources) -> Outcome:
    state = at_hand.state
    if at_hand.player and state.activity != "practice" and not state.routine:
        at_hand.machine.perform(UseTake(at_hand.player(replace(state, **starting(state, call)))))
    return at_hand.machine.perform(call)


def lead(command: RunRoutine | RunLadder, at_hand: Resources) -> Outcome:
    """A player is asked for each take as it begins, and their last one must not stand in for it."""
    if at_hand.player and at_hand.state.activity != "practice":
        at_hand.machine.perform(UseTake(SILENCE))
    return at_hand.machine.perform(replace(command, hands_back=at_hand.has_teacher))


def supply_take(at_hand: Resources) -> Outcome:
    state = at_hand.state
    if not (at_hand.player and state.routine and state.activity == "practice"):
        return Outcome(True, "No take is wanted.")
    return at_hand.machine.perform(SupplyTake(at_hand.player(state)))


def set_partner(call: SetPartner, at_hand: Resources) -> Outcome:
    return at_hand.machine.perform(seat_for(call.partner, at_hand.state, at_hand.library))
