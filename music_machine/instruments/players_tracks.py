"""Which tracks of a MIDI take are the player's, where a band was recorded beside them."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

from songs.formats.midi_file import MidiFile
from songs.score import Score

_MOST_TRACKS = 32
_LEAST_FIT, _AS_GOOD_WITHIN = 0.5, 0.1
_WIND_SHIFTS = range(-24, 25)


def without_the_band(midi: MidiFile, score: Score, wind: bool | None) -> MidiFile:
    """One track, or one for each hand, if its pitches are clearly more like the score's than all are."""
    if len(midi.tracks) < 2:
        return midi
    written = Counter(note.pitch for note in score.notes)
    counts = [Counter(note.pitch for note in track.notes) for track in midi.tracks]

    def fit(choice: tuple[int, ...]) -> float:
        played = sum((counts[index] for index in choice), Counter[int]())
        return max(_overlap(played, written, shift) for shift in ((0,) if wind is False else _WIND_SHIFTS))

    indices = range(min(len(counts), _MOST_TRACKS))
    fits = {each: fit(each) for size in ((1,) if wind else (1, 2)) for each in combinations(indices, size)}
    best = max(fits.values())
    if best < _LEAST_FIT or fit(tuple(range(len(counts)))) >= best - _AS_GOOD_WITHIN:
        return midi
    # A band may double the tune without the player's slips, so the earlier track is preferred.
    good = (choice for choice in fits if fits[choice] >= best - _AS_GOOD_WITHIN)
    tracks = [midi.tracks[index] for index in min(good, key=lambda choice: (choice[0], -fits[choice]))]
    channels = {track.channel for track in tracks}
    pedal = [(at, bool(down)) for channel in channels for at, down in midi.pedal_changes.get(channel, [])]
    return replace(
        midi,
        tracks=tracks,
        pedal=sorted(pedal, key=lambda change: change[0]),
        controls=[(at, message) for at, message in midi.controls if message[0] & 0x0F in channels],
        programs={program for channel in channels for _, program in midi.program_changes.get(channel, [])},
    )


def _overlap(played: Counter[int], written: Counter[int], shift: int) -> float:
    """From 0 to 1, where both have each pitch equally often for their length."""
    all_played, all_written = played.total(), written.total()
    return sum(min(played[pitch + shift] / all_played, n / all_written) for pitch, n in written.items())
