"""Seeded takes by a player with human unevenness, and with up to two planted causes."""

import math
import random
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from music_machine.instruments.messages import NoteHeard, NoteOn
from music_machine.state import arranged_for
from music_machine.whole_take.recording import Recording, Struck
from music_machine.whole_take.reviewing import review_take
from songs import flute
from songs.hands import LEFT
from songs.score import Note, Part, assemble
from tests.support.judges import live_review, state_for, take_of
from tests.support.tunes import first_tunes

OF_TIME = ("rushing", "dragging", "late_entry", "late_alike")
KINDS = (*OF_TIME, "cut_short", "finger_change", "overblowing", "balance", "tuning")
FINGER_NAMES = [
    f"{hand} {finger} finger" for hand in ("left", "right") for finger in ("index", "middle", "ring")
]
_LIVE_ONLY = {"late_entry", "late_alike", "tuning"}
_FLUTE_ONLY = {"finger_change", "overblowing", "tuning"}
_LONG_S = 0.85


@dataclass(frozen=True)
class Planted:
    review: object
    kinds: tuple[str, ...]
    live: bool
    finger: str | None


@cache
def _songs(instrument):
    tunes = [entry.load() for entry in first_tunes()]
    return [_with_a_bass(t) if instrument == "piano" else arranged_for(instrument, t) for t in tunes]


def _with_a_bass(tune):
    melody = arranged_for("flute", tune)
    first_notes = {melody.bar_at(note.start_quarters): note for note in reversed(melody.notes)}
    bass = [
        Note(
            43 + (note.pitch - 43) % 12,
            bar.start_quarters,
            bar.length_quarters,
            staff=LEFT,
            id=f"b{bar.number}",
        )
        for bar, note in first_notes.items()
    ]
    return assemble(tune.title, [*melody.notes, *bass], melody.bars, melody.tempos, [Part("Piano", 2)])


def planted_take(seed, count):
    """With `count` causes, on any built-in tune that has room for them."""
    chance = random.Random(seed)
    live = chance.random() < 0.5
    possible = [kind for kind in KINDS if live or kind not in _LIVE_ONLY]
    while True:
        kinds = tuple(chance.sample(possible, count))
        if sum(kind in OF_TIME for kind in kinds) > 1 or ("balance" in kinds and _FLUTE_ONLY & {*kinds}):
            continue
        piano = "balance" in kinds or (not _FLUTE_ONLY & {*kinds} and chance.random() < 0.5)
        instrument = "piano" if piano else "flute"
        for song in chance.sample(_songs(instrument), len(_songs(instrument))):
            heard = {"acoustic": True, "calibrated": True} if "tuning" in kinds else {}
            state = state_for(song, instrument, tempo_multiplier=chance.choice((0.7, 0.85, 1.0)), **heard)
            player = _Player(state, kinds, live, chance)
            if player.has_room():
                return Planted(player.review(), kinds, live, player.finger)


class _Player:
    def __init__(self, state, kinds, live, chance):
        self._state, self._kinds, self._live, self._chance = state, kinds, live, chance
        self._passage = state.passage()
        self._notes = self._passage.notes
        self._lag = chance.choice(self._possible_lags() or [None]) if "finger_change" in kinds else None
        self.finger = FINGER_NAMES[self._lag[2]] if self._lag else None

    def has_room(self):
        room = {
            "cut_short": sum(note.length_s >= _LONG_S for note in self._notes) >= 3,
            "finger_change": self._lag is not None,
            "overblowing": sum(note.pitch < 72 for note in self._notes) >= 10,
        }
        return all(room.get(kind, True) for kind in self._kinds)

    def _possible_lags(self):
        """A change that comes three times, a finger in it, and the note that sounds until that has moved."""
        lags = []
        for (start, end), times in Counter((a.pitch, b.pitch) for a, b in pairwise(self._notes)).items():
            before, after = flute.fingering_of(start), flute.fingering_of(end)
            for finger in flute.FINGERS if times >= 3 else ():
                holes = (*after[:finger], before[finger], *after[finger + 1 :])
                via = flute.sounding_pitch(holes, flute.needs_hard_breath(end))
                if via % 12 not in (start % 12, end % 12):
                    lags.append((start, end, finger, via))
        return lags

    def review(self):
        notes = self._played()
        if not self._live:
            return review_take(self._passage, Recording(tuple(notes)), self._state.wind)
        take = take_of(notes)
        if "tuning" in self._kinds:
            cents = self._chance.choice((-1, 1)) * self._chance.uniform(28, 42)
            take = tuple(
                NoteHeard(**vars(each), cents=self._chance.gauss(cents, 6))
                if isinstance(each, NoteOn)
                else each
                for each in take
            )
        return live_review(self._state, take)

    def _clock(self):
        """When a written time is played, before the unevenness of each note."""
        chance, kinds, length_s = self._chance, self._kinds, self._passage.length_s
        pace, ramp, lag_s = (
            (1.0, 0.0, chance.uniform(-0.03, 0.03)) if self._live else (chance.uniform(0.92, 1.3), 0.0, 1.0)
        )
        if sign := ("dragging" in kinds) - ("rushing" in kinds):
            if self._live and chance.random() < 0.5:
                pace = (1 + chance.uniform(0.05, 0.2)) ** sign
            else:
                ramp = (1 + chance.uniform(0.15, 0.3)) ** sign - 1
        if "late_alike" in kinds:
            lag_s = chance.uniform(0.18, 0.28)
        if "late_entry" in kinds:
            meter = self._passage.score.bars[-1].meter
            beats = chance.choice((1, meter.bar_quarters / meter.beat_quarters))
            lag_s += float(beats) * self._passage.beat_s(self._notes[0].bar)
        period_s, phase = chance.uniform(6, 14), chance.uniform(0, math.tau)
        sway_s = chance.uniform(0, 0.03) if self._live else chance.uniform(0, 0.03) * period_s / math.tau
        return lambda at_s: (
            lag_s
            + pace * at_s * (1 + ramp * at_s / length_s / 2)
            + sway_s * math.sin(math.tau * at_s / period_s + phase)
        )

    def _played(self):
        chance, kinds, when = self._chance, self._kinds, self._clock()
        jitter_s, legato, short = (
            chance.uniform(0.012, 0.035),
            chance.uniform(0.78, 0.97),
            chance.uniform(0.15, 0.35),
        )
        left = chance.uniform(14, 30) if "balance" in kinds else chance.uniform(-18, 0)
        low = [note for note in self._notes if note.pitch < 72]
        overblown = (
            chance.sample(low, max(3, round(chance.uniform(0.1, 0.4) * len(low))))
            if "overblowing" in kinds
            else []
        )
        slip = chance.choice(self._notes) if chance.random() < 0.3 else None
        played = []
        for note in self._notes:
            share = short if "cut_short" in kinds and note.length_s >= _LONG_S else chance.gauss(legato, 0.05)
            onset_s = when(note.onset_s) + chance.gauss(0, jitter_s)
            end_s = onset_s + min(1.0, share) * (when(note.end_s) - when(note.onset_s))
            pitch = note.pitch + (12 if note in overblown else 2 if note is slip else 0)
            velocity = round(chance.gauss(68 + (left if note.hand == LEFT else 0), 6))
            played.append(Struck(onset_s, end_s, pitch, velocity))
        return self._one_at_a_time(self._with_fingers(played) if self._state.wind else played)

    def _with_fingers(self, played):
        """Any change may pass through another note. The planted one nearly always does, and for longer."""
        chance, blown = self._chance, played[:1]
        lag_s, spared = chance.uniform(0.06, 0.22), chance.choice((None, 0))
        times = sum(self._lag[:2] == (a.pitch, b.pitch) for a, b in pairwise(self._notes)) if self._lag else 0
        seen = 0
        for (before, note), struck in zip(pairwise(self._notes), played[1:], strict=True):
            via, length_s = None, 0.0
            if self._lag and self._lag[:2] == (before.pitch, note.pitch):
                if times == 3 or seen != spared:
                    via, length_s = self._lag[3], lag_s * chance.uniform(0.8, 1.2)
                seen += 1
            elif abs(before.pitch - note.pitch) > 2 and chance.random() < 0.08:
                via, length_s = (before.pitch + note.pitch) // 2, chance.uniform(0.015, 0.05)
            if via:
                until_s = struck.onset_s + min(length_s, (struck.end_s - struck.onset_s) / 2)
                blown.append(struck._replace(end_s=until_s, pitch=via))
                struck = struck._replace(onset_s=until_s)
            blown.append(struck)
        return blown

    def _one_at_a_time(self, played):
        """On a pipe, or on each key."""
        next_s, kept = {}, []
        for note in sorted(played, reverse=True):
            key = None if self._state.wind else note.pitch
            end_s = min(note.end_s, next_s.get(key, math.inf))
            next_s[key] = note.onset_s
            kept.insert(0, note._replace(end_s=end_s))
        return kept
