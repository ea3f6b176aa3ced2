"""The functions that the machine carries out with little or no help."""

import prompts
from manager.functions.calls import SetPartner, Wait
from manager.functions.partners import seat_for
from manager.functions.resources import Resources
from music_machine.commands import Command, Outcome, StartSession, UseTake


def pass_to_machine(call: Command, at_hand: Resources) -> Outcome:
    return at_hand.machine.perform(call)


def wait(call: Wait, at_hand: Resources) -> Outcome:
    return Outcome(True, prompts.message("waiting"))


def start_session(call: StartSession, at_hand: Resources) -> Outcome:
    state = at_hand.state
    take = at_hand.player(state) if at_hand.player and state.activity != "practice" else None
    if take is not None:
        at_hand.machine.perform(UseTake(take))
    return at_hand.machine.perform(call)


def set_partner(call: SetPartner, at_hand: Resources) -> Outcome:
    return at_hand.machine.perform(seat_for(call.partner, at_hand.state, at_hand.library))
