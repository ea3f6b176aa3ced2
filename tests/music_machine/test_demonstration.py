from dataclasses import replace

import pytest

from music_machine import commands
from music_machine.commands import PlayDemonstration, SelectSegment, StartSession
from music_machine.events import Judged, PracticeEnded, PracticeStarted, ReferenceEnded, ReferenceStarted
from music_machine.haptics.gloves import Guide
from music_machine.link import VirtualMachine
from music_machine.state import arranged_for
from songs.flute import fingering_of
from songs.score import WHOLE_BARS, Segment
from tests.support.takes import Run, clean, state_of, tune

SONG = tune("C G E A|F D G2|c4|")
FELT = PlayDemonstration(Segment(1, 2), WHOLE_BARS, (), 0.0, written=True, sound=True, gloves=True)


class Watched(VirtualMachine):
    def __init__(self, song=SONG, **settings):
        super().__init__(state_of(song, **settings), ())
        self.events = []
        self.listen(self.events.append)

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def pushed(self):
        latest = {guide.finger: guide for guide in self.of(Guide)}
        return {finger: guide for finger, guide in latest.items() if guide.direction != "release"}


def test_the_gloves_show_each_note_on_time_and_nothing_is_judged():
    machine = Watched()
    assert machine.perform(FELT).ok
    (started,) = machine.of(ReferenceStarted)
    for note in started.passage.notes:
        machine.run_until(started.origin_s + note.onset_s + 0.01)
        assert tuple(machine.pushed[n].direction == "down" for n in range(6)) == fingering_of(note.pitch)
    machine.run_until(60)
    assert not (machine.pushed or machine.of(Judged | PracticeEnded))
    assert machine.of(ReferenceEnded)[0].completed and machine.state.segment == SONG.whole


def test_it_keeps_to_the_wearers_comfort():
    machine = Watched(mode="force", spared=(0, 1, 2), strength_allowed=0.5)
    machine.perform(FELT)
    machine.run_until(60)
    assert {(guide.finger, guide.strength) for guide in machine.of(Guide) if guide.strength} == {
        (finger, 0.5) for finger in (3, 4, 5)
    }


@pytest.mark.parametrize(
    "settings",
    [{"paused": True}, {"spared": (0, 1, 2, 3, 4, 5)}, {"instrument": "piano"}, {"strength_allowed": 0}],
)
def test_gloves_that_may_not_move_are_refused(settings):
    machine = Watched(**settings)
    outcome = machine.perform(FELT)
    assert not outcome.ok and "Leave them out" in outcome.text and machine.state.activity == "idle"


@pytest.mark.parametrize(
    "command",
    [
        commands.InterruptSession(),
        commands.Ouch(),
        commands.AdjustComfort(spare=(1,)),
        commands.AdjustComfort(paused=True),
        commands.FreeFingers(True),
        commands.SetHapticMode(mode="hint"),
        commands.ModifyTempo(tempo_multiplier=2),
        commands.PlayReference(),
        commands.OpenSong(tune("G4|")),
    ],
    ids=repr,
)
def test_every_way_out_frees_the_fingers_for_good(command):
    machine = Watched()
    machine.perform(FELT)
    machine.run_until(1.2)
    assert len(machine.pushed) == 6 and machine.perform(command).ok
    moves = len(machine.of(Guide))
    assert not (machine.pushed or machine._machine.guiding)
    machine.run_until(60)
    assert len(machine.of(Guide)) == moves


def test_a_start_waits_for_the_end_with_its_settings():
    machine = Watched()
    machine.perform(replace(FELT, sound=False))
    assert machine.perform(StartSession(begin=2, end=3, tempo_multiplier=0.5, mode="hint")).ok
    assert machine.of(ReferenceStarted)[0].instead == () and machine.state.mode == "off"
    machine.run_until(6)
    passage = machine.of(PracticeStarted)[0].passage
    assert (passage.segment, passage.tempo_multiplier, machine.state.mode) == (Segment(2, 3), 0.5, "hint")


@pytest.mark.parametrize("fault", [{"mode": "nonsense"}, {"end": 9}])
def test_a_start_that_is_refused_changes_nothing(fault):
    machine = Watched()
    before = machine.state
    assert not machine.perform(StartSession(**{"begin": 2, "tempo_multiplier": 0.5} | fault)).ok
    assert machine.state == before


@pytest.mark.parametrize("instrument", ["flute", "piano"])
@pytest.mark.parametrize("mode", ["off", "free_adaptive"])
def test_part_of_a_bar_is_judged_alone_and_covers_no_bar(instrument, mode):
    machine = Watched(arranged_for(instrument, SONG), instrument=instrument, mode=mode)
    outcome = machine.perform(SelectSegment(begin=1, end=2, first_note=4, last_note=1))
    assert outcome.text == "Selected bars 1-2 from note 4 of bar 1 to note 1 of bar 2."
    passage = machine.state.passage()
    assert [(note.pitch, note.onset_s) for note in passage.notes] == [(69, 1.5), (65, 2.0)]
    assert passage.metronome()[-1].at_s == 2.0
    review = Run(machine.state, clean(passage)).review
    assert (review.rating, review.notes_right, review.coverage.bars("both")) == (5, 2, set())
    machine.perform(SelectSegment(begin=1, end=2))
    assert len(machine.state.passage().notes) == 7


@pytest.mark.parametrize(
    ("command", "told"),
    [
        (SelectSegment(begin=2, end=2, last_note=4), "Bar 2 has no note 4. Choose from 1 to 3."),
        (SelectSegment(begin=1, end=1, first_note=3, last_note=2), "comes after"),
        (commands.PointAt(bar=4), "no bar 4"),
        (commands.PointAt(note=1), "Give the bar"),
        (commands.PointAt(bar=1, note=0), "no note 0"),
        (commands.PointAt(fingering="F#4"), "flute has no F#4"),
    ],
)
def test_a_place_that_does_not_exist_is_refused(command, told):
    outcome = Watched().perform(command)
    assert not outcome.ok and told in outcome.text
