"""The teacher's functions, called one at a time on the virtual clock."""

from manager.functions.catalogue import checked
from manager.scorecard.baselines import WaitingTeacher
from manager.simulated.slips import read_slips, take_with
from manager.workshop.virtual import VirtualWorkshop
from music_machine.state import MachineState, arranged_for


class Caller(VirtualWorkshop):
    """`plays` says how the coming takes go, as a script would."""

    def __init__(self, library, song="twinkle", instrument="flute", plays="clean"):
        score = arranged_for(
            instrument, library.find(song) if isinstance(song, str) else library.borrow(song)
        )
        self.plays, self.events = plays, []
        state = MachineState(score, score.whole, instrument=instrument)
        super().__init__(
            WaitingTeacher(),
            "Ann",
            state,
            library,
            player=lambda state: take_with(read_slips(self.plays), state),
        )
        self.machine.listen(self.events.append)

    @property
    def state(self):
        return self.machine.state

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def call(self, function, /, refused=False, **arguments):
        outcome = self.workshop.dispatcher.carry_out(checked(function, arguments))
        assert outcome.ok != refused, outcome.text
        self.workshop.settle()
        return outcome.text
