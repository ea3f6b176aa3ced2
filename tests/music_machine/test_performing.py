from itertools import pairwise

import numpy as np
import pretty_midi
import pytest

from fipple.export.midi import performance_as_midi
from fipple.home.reviews import review_file
from fipple.stage.performance import Performance
from manager.journal import inputs
from music_machine.audio.rendering import render_tones
from music_machine.commands import PlayDemonstration, PlayReference, StartSession
from music_machine.events import ReferenceEnded, ReferenceStarted
from music_machine.performing.loudness import VELOCITIES, Dynamics
from music_machine.performing.performance import reference_of
from music_machine.performing.timing import with_rubato
from songs.importing import read_song
from tests.support.cued import Cued, seated
from tests.support.takes import Blown, messages_of, tune

MARKED = (
    "!p! (C D E F) | .G .G .G .G | !<(! C D E F | G A B !<)! c | !f! c B !accent! A G | !>(! c B A G |"
    'F E D !>)! C | !p! {E}D2 TE2 | MF PG !turn!A2 | "^rit." G F E D | E F E D | HC4 |'
)


def keys_of(music, instrument="piano", **more):
    state = seated(tune(music, **more), instrument)
    return reference_of(state.performed_passage(), instrument).keys


def musicxml(tmp_path, *notes):
    (file := tmp_path / "piece.musicxml").write_text(
        "<score-partwise><part id='P'><measure number='1'><attributes><divisions>1</divisions></attributes>"
        f"{''.join(notes)}</measure></part></score-partwise>"
    )
    return read_song(file)


def note(step, quarters=1, first="", notations=""):
    pitch = f"<pitch><step>{step}</step><octave>4</octave></pitch>" if step else "<rest/>"
    return f"<note>{first}{pitch}<duration>{quarters}</duration><notations>{notations}</notations></note>"


@pytest.mark.parametrize("instrument", ["piano", "flute", "recorder"])
def test_our_own_review_finds_nothing_amiss(tmp_path, instrument):
    score = tune(MARKED, tempo=96)
    state = seated(score, instrument)
    kinds = {each.kind for each in score.directions}
    assert kinds >= {"dynamic", "crescendo", "diminuendo", "ritardando"}
    for passage, is_performed in ((state.performed_passage(), True), (state.passage(), False)):
        (take := tmp_path / "take.mid").write_bytes(
            performance_as_midi(reference_of(passage, instrument), passage)
        )
        review = review_file(score, take, instrument).review
        unobserved = {mark for bar in review.bars for mark in bar.not_observed}
        assert (review.mistakes, unobserved) == ([], set() if is_performed else {"ritardando"})


@pytest.mark.parametrize(
    ("music", "instrument"),
    [
        ("!p! C D E LF | !ff! G A B c | d c B A |", "piano"),
        ("!mf! C D E F | G F E D | !f! C !fp! D E F | G F E D | !p! C D E F |", "piano"),
        ("!mp! !>(! c B A G | F E D C | !ff! !>)! c4 |", "piano"),
        ("!p! (G {cB}A) G2 | !f! G A B c |", "flute"),
        ("!p! G/A/ PB/4A/4G/ A B | !f! c/B/ PA/4G/4A/ G2 |", "flute"),
    ],
)
def test_a_review_does_not_fault_one_mark_for_obeying_the_next(tmp_path, music, instrument):
    passage = seated(score := tune(music), instrument).passage()
    (take := tmp_path / "take.mid").write_bytes(
        performance_as_midi(reference_of(passage, instrument), passage)
    )
    review = review_file(score, take, instrument).review
    assert (review.evidence, review.issues) == ("enough", ())


@pytest.mark.parametrize("instrument", ["piano", "flute", "recorder"])
def test_fortissimo_is_15_db_above_pianissimo(instrument):
    soft, loud = (render_tones(keys_of(f"!{mark}! G A B c|", instrument), 22_050) for mark in ("pp", "ff"))
    assert 10 * np.log10(np.sum(loud**2) / np.sum(soft**2)) >= 15


def test_a_hairpin_leads_to_the_next_mark_and_an_accent_stands_out():
    velocities = [key.velocity for key in keys_of("!p! !<(! C C C C | !<)! !f! C C LC C | C !sfz! C C C |")]
    assert velocities[:5] == sorted(set(velocities[:5]))
    assert min(velocities[6] - velocities[5], velocities[9] - velocities[10]) >= 15


def test_a_wind_instrument_swells_within_a_note():
    first, second = keys_of("!p! !<(! G4 | !<)! !f! G4 |", "flute")
    assert first.velocity + 30 < first.final_velocity == pytest.approx(second.velocity, abs=3)


def test_staccato_is_short_and_only_slurred_notes_are_joined():
    keys = keys_of(".G .A (B c | d) A G2 |", "flute")
    assert all(key.length_s < 0.25 for key in keys[:2])
    assert [after.onset_s - key.end_s < 1e-6 for key, after in pairwise(keys)] == [0, 0, 1, 1, 0, 0]
    assert [key.slurred for key in keys] == [0, 0, 0, 1, 1, 0, 0]


def test_a_wind_player_breathes_at_the_marks_and_the_ends_of_phrases_and_loses_no_time():
    def breaths(music, instrument="flute"):
        keys = keys_of(music, instrument)
        return [after.onset_s for key, after in pairwise(keys) if after.onset_s - key.end_s > 0.15]

    phrases = "G A B c | d c B A | G A B c | d2 G2 |" * 3
    assert breaths(phrases) == [8, 16]
    assert breaths(phrases, "piano") == []
    assert breaths("G !breath! A B c |") == [1]


@pytest.mark.parametrize(
    ("music", "pitches"),
    [
        ("PE F", [64, 65, 64, 65]),
        ("PE ^F", [64, 66, 64, 66]),
        ("MC z", [60, 59, 60]),
        ("!turn!D2", [62, 64, 62, 60, 62]),
        ("TG", [67, 69, 67]),
        ("C {GF}E", [60, 67, 65, 64]),
    ],
)
def test_ornaments_are_spelled_out_in_the_key(music, pitches):
    keys = keys_of(f"{music}|")
    assert [key.pitch for key in keys] == pitches
    assert all(after.onset_s >= key.end_s - 1e-6 for key, after in pairwise(keys))


def test_a_flutes_grace_notes_move_with_its_key_and_come_before_the_beat():
    keys = keys_of("^C {^G}^F ^D ^C |", "flute")
    assert (keys[1].pitch - keys[2].pitch, keys[2].onset_s) == (2, 0.5)


def test_an_appoggiatura_leans_on_the_beat_and_may_be_copied_with_the_metronome(tmp_path):
    state = seated(musicxml(tmp_path, note("C", 2), note("E", 0, "<grace/>"), note("D", 2)))
    keys = reference_of(state.passage(), "piano").keys
    assert [(key.pitch, key.onset_s) for key in keys] == [(60, 0), (64, 1), (62, 1.25)]
    copied = Cued(state, messages_of([Blown(key.pitch, key.onset_s, key.end_s) for key in keys]))
    assert copied.run(StartSession())[-1].review.mistakes == []


def test_a_breath_mark_adds_no_time_and_a_fermata_on_a_rest_does(tmp_path):
    breath = note("C", notations="<articulations><breath-mark/></articulations>")
    score = musicxml(tmp_path, breath, note("D"), note("", notations="<fermata/>"), note("E"))
    keys = reference_of(seated(score).performed_passage(), "piano").keys
    assert [key.onset_s for key in keys] == pytest.approx([0, 0.5, 2.1])


def test_the_pedal_holds_a_chord_and_lets_go_at_the_change():
    state = seated(tune("!ped! C E G c | !ped! B, D !ped-up! G B |"))
    ends_s = [tone.end_s for tone in reference_of(state.passage(), "piano").tones()]
    assert ends_s[:6] == pytest.approx([2, 2, 2, 2, 3, 3])
    assert 3.4 < ends_s[6] < 3.5


def test_swing_is_long_and_short():
    assert [key.onset_s for key in keys_of('"^Swing" C/D/ E3|')] == pytest.approx([0, 1 / 3, 0.5])


@pytest.mark.parametrize("demonstrated", [False, True])
def test_the_playhead_keeps_with_a_ritardando_and_a_fermata(demonstrated):
    state = seated(tune('C D HE F | "^rit." G F E D | "^a tempo" C D E F |'))
    machine = Cued(state)
    demonstration = PlayDemonstration(state.segment, (0, 0), (), 0.0, True, True, False)
    events = machine.run(demonstration if demonstrated else PlayReference())
    onsets_s = [tone.onset_s for tone in machine.tones]
    lengths_s = np.diff(onsets_s)
    assert lengths_s[2] > 1
    assert 0.5 < lengths_s[4] < lengths_s[5] < lengths_s[6] < lengths_s[7]
    assert lengths_s[8:] == pytest.approx(0.5)
    stage = Performance(state)
    for event in events[: [type(event) for event in events].index(ReferenceStarted) + 1]:
        stage.take_in(event)
    assert [*map(stage.playhead_quarters, onsets_s)] == pytest.approx(range(12))
    assert isinstance(events[-1], ReferenceEnded) and events[-1].at_s == pytest.approx(onsets_s[-1] + 0.5)


def test_with_the_metronome_the_other_hand_has_its_marks_but_keeps_the_beat():
    score = tune('V:1\nc d He f | "^rit." g f e d |\nV:2\n!pp! .C, .D, .E, .F, | !ff! G, F, E, D, |')
    machine = Cued(seated(score, hands="right"))
    machine.run(StartSession())
    tones = machine.tones
    assert [tone.onset_s for tone in tones] == pytest.approx([click.at_s for click in machine.clicks[-8:]])
    assert tones[0].length_s < 0.25 and tones[4].velocity > 2 * tones[0].velocity


def test_a_journal_from_before_the_rubato_replays_in_strict_time():
    document = inputs.state_to_json(seated(tune("C D HE2|")))
    assert inputs.state_from_json(document).performed_passage().length_s == pytest.approx(3)
    del document["rubato"]
    assert inputs.state_from_json(document).performed_passage().length_s == 2


@pytest.mark.parametrize(
    ("music", "slow_bars"),
    [
        ('|: C D E F | "^rit." G F E D :|', [2, 4]),
        ('|: C D E F | "^rit." G F E D :| C D E F | C D E F | C D E F |', [2, 4]),
        ('C D E F | C D E F !fine!|| "^rit." G F E D !D.C.!|]', [3]),
        ('C4 | "^rit." D4 "^To Coda"| "^a tempo" E4 "^D.C. al Coda"|| !coda! F4 | G4 |]', [2, 5]),
        ('|: C4 | "^rit." D4 |1 E4 :|2 F4 |]', [2, 3, 5, 6]),
    ],
)
def test_a_ritardando_ends_at_a_repeat_sign_or_a_jump(music, slow_bars):
    score = with_rubato(tune(music))
    assert [bar.number for bar in score.bars if score.tempo_at(bar.start_quarters + 1) < 120] == slow_bars


@pytest.mark.parametrize(
    ("music", "tempos"),
    [
        ("C4 | [Q:90] D4 | !segno! E4 !fine!| [Q:60] F4 !D.S.!|]", [120, 90, 90, 60, 90]),
        ("|: C4 | [Q:60] D4 :| E4 |]", [120, 60, 120, 60, 60]),
        ('C4 "^To Coda"| [Q:60] D4 "^D.C. al Coda"|| !coda! E4 |]', [120, 60, 120, 120]),
    ],
)
def test_a_jump_back_resumes_the_tempo_of_its_target(music, tempos):
    score = tune(music)
    assert [score.tempo_at(bar.start_quarters) for bar in score.bars] == tempos


def test_a_musicxml_repeat_resumes_its_tempo_and_dynamic(tmp_path):
    def marked(tempo, dynamic):
        return f"<direction><dynamics><{dynamic}/></dynamics><sound tempo='{tempo}'/></direction>"

    bars = [
        marked(100, "p"),
        "<barline><repeat direction='forward'/></barline>",
        marked(60, "f") + "<barline><repeat direction='backward'/></barline>",
    ]
    score = musicxml(tmp_path, "</measure><measure>".join(bar + note("C", 4) for bar in bars))
    assert [score.tempo_at(bar.start_quarters) for bar in score.bars] == [100, 100, 60, 100, 60]
    assert [each.text for each in score.directions if each.kind == "dynamic"] == ["p", "f", "p", "f"]


@pytest.mark.parametrize(
    ("music", "levels"),
    [
        ("!p! C4 | !segno! D4 !fine!| !f! E4 !D.S.!|]", "p p f p"),
        ("|: C4 | !ff! D4 :|", "mf ff mf ff"),
        ('!p! C4 |: D4 | "^cresc." E4 :| !p! F4 |]', "p p p p p p"),
        ("!f! C4 |: D4 |1 E3 !p! E :|2 F4 |]", "f f f p p"),
        ('!p! C4 "^To Coda"| !f! D4 "^D.C. al Coda"|| !coda! E4 |]', "p f p p"),
    ],
)
def test_a_jump_back_resumes_the_dynamic_of_its_target(music, levels):
    dynamics = Dynamics(score := tune(music))
    heard = [dynamics.at(float(bar.start_quarters)) for bar in score.bars]
    assert heard == [VELOCITIES[level] for level in levels.split()]


@pytest.mark.parametrize(
    ("music", "spans"),
    [
        ("|: C4 | !ped! D4 :| !ped-up! E4 |]", [(2, 4), (6, 8)]),
        ("!ped! C4 |: D2 !ped-up! E2 :|", [(0, 3), (4, 5)]),
    ],
)
def test_after_a_jump_the_pedal_is_as_it_was_at_the_target(music, spans):
    pedal = reference_of(seated(tune(music), "piano").passage(), "piano").pedal
    assert [(round(down_s), up_s) for down_s, up_s in pedal] == spans


def test_a_jump_back_resumes_the_chord_and_the_swing_of_its_target():
    score = tune('"C" C4 |: D4 | "^Swing" "G7" E4 :|')
    assert [score.chord_at(bar.start_quarters).text for bar in score.bars] == ["C", "C", "G7", "C", "G7"]
    assert [bar.number for bar in score.bars if score.swung(bar.start_quarters + 0.5) % 1 > 0.5] == [3, 5]


@pytest.mark.parametrize(
    ("players", "left_out"),
    [(["right", "left"], False), (["right", "left", "band"], True), (["band", "left", "right"], True)],
)
def test_a_midi_take_is_reviewed_without_its_band(tmp_path, players, left_out):
    score = tune("V:R\ncdef|gfed|cege|dfdB|c4|\nV:L\nC,2G,2|B,,2G,2|C,2G,2|B,,2G,2|C,4|")
    notes = {
        "right": [note for note in score.notes if note.staff == 0],
        "left": [note for note in score.notes if note.staff == 1],
        "band": tune("C,,/[CEG]/G,,/[CEG]/" * 10).notes,
    }
    midi = pretty_midi.PrettyMIDI()
    for player in players:
        midi.instruments.append(track := pretty_midi.Instrument(0))
        track.notes = [
            pretty_midi.Note(70, n.pitch, n.start_quarters / 2.0, n.end_quarters / 2.0) for n in notes[player]
        ]
    midi.write(str(take := tmp_path / "take.mid"))
    reviewed = review_file(score, take, "piano")
    assert sorted(n.pitch for n in reviewed.recording.notes) == sorted(n.pitch for n in score.notes)
    assert reviewed.review.evidence == "enough"
    assert bool(reviewed.recording.warnings) == left_out
