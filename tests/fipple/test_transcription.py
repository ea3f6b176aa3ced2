"""A transcription opens as a score, and keeps its times."""

import random
from fractions import Fraction

import mido
import pretty_midi
import pytest

from fipple.export.transcription import transcription_as_midi
from music_machine.listening.written_down import written_down
from music_machine.whole_take.recording import Recording, Struck
from songs.importing import read_song
from tests.support.takes import tune

SCALE = "C D E F|G A B c|c B A G|F E D C|"
WALTZ = "[K:F]C|F2 A|c2 A|B G E|F2 C|F>G A|d2 c|B G E|F3|"
JIG = "[K:D][L:1/8]D2F A2F|G2B A3|d2A F2D|EFG E3|D2F A2F|GAB A3|d2A GFE|D3 D3|"
MINOR = "[K:Em]E F/G/ A B|(3c/B/A/ G F2|B, ^D F A|G/F/E/^D/ F z|E F/G/ A B|(3c/B/A/ G F2|B, ^D G F|E4|"


def played(song, tempo, start_s=0.5, jitter_s=0.0, slowing=0.0, held=0.9):
    chance, end = random.Random(1), float(song.bars[-1].end_quarters)

    def time_s(quarters):
        return start_s + 60 / tempo * float(quarters) * (1 + slowing * float(quarters) / end)

    notes = []
    for note in song.notes:
        onset_s = time_s(note.start_quarters) + chance.uniform(0, 2 * jitter_s)
        length_s = time_s(note.end_quarters) - time_s(note.start_quarters)
        notes.append(Struck(onset_s, onset_s + held * length_s, note.pitch, 70))
    return Recording(tuple(sorted(notes)))


def transcribed(recording, folder, piano=False):
    path = folder / "out.mid"
    path.write_bytes(transcription_as_midi(recording, written_down(recording.notes, piano), piano))
    heard = [n for track in pretty_midi.PrettyMIDI(str(path)).instruments for n in track.notes]
    times = [
        time_s
        for note in sorted(heard, key=lambda n: (n.pitch, n.start))
        for time_s in (note.start, note.end)
    ]
    by_pitch = sorted(recording.notes, key=lambda n: (n.pitch, n.onset_s))
    assert times == pytest.approx([time_s for note in by_pitch for time_s in note[:2]], abs=0.003)
    return path


def values(song):
    return [(note.pitch, note.start_quarters, note.length_quarters) for note in song.notes]


@pytest.mark.parametrize(("tempo", "start_s", "held"), [(90, 0.5, 0.9), (60, 0, 0.5), (132, 7.3, 1.0)])
def test_even_quarter_notes_come_back_as_such_at_their_tempo(tmp_path, tempo, start_s, held):
    song = tune(SCALE)
    path = transcribed(played(song, tempo, start_s, held=held), tmp_path)
    read = read_song(path)
    assert (values(read), read.piece) == (values(song), song.piece)
    assert [each.quarters_per_minute for each in read.tempos] == [tempo]
    assert pretty_midi.PrettyMIDI(str(path)).get_tempo_changes()[1][0] == pytest.approx(tempo, abs=0.01)


@pytest.mark.parametrize(
    ("music", "meter", "tempo", "start_s"),
    [(WALTZ, "3/4", 112, 0), (WALTZ, "3/4", 96, 2.2), (JIG, "6/8", 120, 0.4), (MINOR, "4/4", 84, 1)],
)
def test_human_timing_gives_the_meter_the_pickup_the_key_and_the_values(
    tmp_path, music, meter, tempo, start_s
):
    song = tune(music, meter)
    path = transcribed(played(song, tempo, start_s, jitter_s=0.02, slowing=0.06), tmp_path)
    read = read_song(path)
    assert values(read) == values(song)
    assert (read.piece, str(read.bars[0].meter), read.fifths_at(0)) == (song.piece, meter, song.fifths_at(0))
    assert read.tempo_at(0) == pytest.approx(tempo, rel=0.1)

    # A program that knows nothing of Fipple's chunk finds the notes in the same places in their bars.
    mido.MidiFile(path).save(path)
    other = read_song(path)
    assert [n.start_quarters - other.bar_at(n.start_quarters).downbeat_quarters for n in other.notes] == [
        n.start_quarters - song.bar_at(n.start_quarters).downbeat_quarters for n in song.notes
    ]


def test_a_pianists_hands_keep_their_own_lengths(tmp_path):
    song = tune("V:R\ne e f g|g f e d|c c d e|d>c c2|\nV:L\n[C,G,]4|[B,,G,]4|[C,E,]4|G,,2 C,2|")
    read = read_song(transcribed(played(song, 100, jitter_s=0.012), tmp_path, piano=True))
    assert sorted(values(read)) == sorted(values(song))


def test_a_long_silence_is_bars_of_rest(tmp_path):
    first, second = (played(tune(SCALE), 90, start_s) for start_s in (0.5, 71))
    read = read_song(transcribed(Recording(first.notes + second.notes), tmp_path))
    assert {note.length_quarters for note in read.notes} == {1}
    assert read.notes[16].start_quarters == pytest.approx(106, abs=4)


@pytest.mark.parametrize("count", [0, 1, 2, 3, 40])
def test_any_notes_keep_their_times(tmp_path, count):
    chance, notes, now_s = random.Random(count), [], 0.0
    for pitch in range(40, 40 + count):
        notes.append(Struck(now_s, now_s + chance.uniform(0.02, 3), pitch, 70))
        now_s += chance.choice([0.0, 0.03, 0.05, 0.11, 0.4, 2.5, 20])
    path = transcribed(Recording(tuple(notes)), tmp_path, piano=True)
    assert not count or len(read_song(path).notes) == count


def test_notes_that_were_edited_since_are_read_as_they_are(tmp_path):
    path = transcribed(played(tune(SCALE), 90, 0), tmp_path)
    data = path.read_bytes()
    midi = mido.MidiFile(path)
    for event in midi.tracks[1]:
        if event.type == "note_on":
            event.note += 2
    midi.save(path)
    path.write_bytes(path.read_bytes() + data[data.index(b"FPwr") :])
    assert values(read_song(path))[:2] == [(62, Fraction(0), 1), (64, 1, 1)]


def test_even_notes_are_not_put_in_three_by_their_tune_alone(tmp_path):
    song = tune(SCALE + "C E G c|c G E C|D F A F|E D C C|")
    assert str(read_song(transcribed(played(song, 90), tmp_path, piano=True)).bars[0].meter) == "4/4"


@pytest.mark.parametrize(
    ("music", "meter"),
    [
        ("[C,E]2 C2|[G,,B,] D G,2|[C,C] D E F|[C,E]4|[C,E] F G2|[F,,A] F C2|[G,,D] E F D|[C,C]4|", "4/4"),
        ("[C,C] E G|[E,c] G E|[G,,D] F G|[D,B] G F|" * 2 + "[C,C]3|", "3/4"),
    ],
)
def test_a_brisk_piece_in_quarter_notes_is_not_written_as_a_very_slow_one_in_eighths(tmp_path, music, meter):
    song = tune(music, meter)
    read = read_song(transcribed(played(song, 126, jitter_s=0.02), tmp_path, piano=True))
    assert [note.start_quarters for note in read.notes] == [note.start_quarters for note in song.notes]
    assert str(read.bars[0].meter) == meter
