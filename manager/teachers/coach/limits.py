"""The limits on tempo, mode and bars that a human teacher's instructions set."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from manager.teachers.coach.hearing.spelling import respelled
from manager.teachers.coach.hearing.values import mentions_in, tempo_in
from music_machine.commands import FASTEST_TEMPO, SLOWEST_TEMPO
from music_machine.state import MachineState
from songs.errors import BadInput
from songs.score import Segment
from songs.titles import GOOD_MATCH, likeness

_SLOW = 0.85
_LEAST_HELP_LAST = ("force", "hint", "free_adaptive", "fixed_adaptive", "off")
_DENIES = r"\b(?:no|not|never|don'?t|avoid|without|mustn'?t|shouldn'?t)\b"
_AT_LEAST = rf"at least|minimum|or (?:more|faster|above)|{_DENIES}.*\b(?:slower|below|under|less)\b"


@dataclass
class Limits:
    slowest: float = SLOWEST_TEMPO
    fastest: float = FASTEST_TEMPO
    forbidden_modes: set[str] = field(default_factory=set)
    """Never `off`, as anybody may have the gloves stop."""
    no_gloves: bool = False
    bars: Segment | None = None

    def tempo_for(self, wanted: float) -> float:
        return min(max(wanted, self.slowest), self.fastest)

    def bars_in_place_of(self, first: int, last: int) -> Segment | None:
        """Those that are set, if these go beyond them."""
        return self.bars if self.bars and not (first in self.bars and last in self.bars) else None

    def mode_for(self, wanted: str) -> str:
        """That one, or the next that moves the fingers less."""
        after = (
            _LEAST_HELP_LAST[_LEAST_HELP_LAST.index(wanted) :]
            if wanted in _LEAST_HELP_LAST
            else (wanted, "off")
        )
        # Music that waits is another kind of help, and no step on the way.
        allowed = [mode for mode in after if mode not in self.forbidden_modes]
        return next(
            (mode for mode in allowed if mode == wanted or mode not in ("free_adaptive", "off")), allowed[0]
        )


def limits_in(instructions: str, state: MachineState) -> Limits:
    limits = Limits()
    for clause in re.split(r"[;!\n]|[.,](?!\d)|\bbut\b|\band\b(?! \d)", respelled(instructions.casefold())):
        _read_tempo(clause, state, limits)
        _read_bars(clause, state, limits)
        if state.can_wear_gloves:
            _read_modes(clause, state, limits)
    limits.forbidden_modes.discard("off")
    return limits


def is_a_teachers_limit(words: str, state: MachineState) -> bool:
    """As the learner passes it on."""
    told = re.search(r"\bmy (?:\w+ )?(?:teacher|tutor) (?:says|said|told me)\b(.*)", words.casefold())
    if not told or "?" in words or not re.search(rf"{_DENIES}|\bonly\b|at most|at least", told[1]):
        return False
    return limits_in(told[1], state) != Limits()


def _read_tempo(clause: str, state: MachineState, limits: Limits) -> None:
    written_bpm = state.beats_per_minute / state.tempo_multiplier
    if re.search(r"right|correct|accura|pass|strength|volume", clause):
        return
    tempo = tempo_in(clause, state)
    bare = re.search(
        r"(?:tempo|speed|faster than|slower than)\D{0,20}(?<!bar )(?<!bars )\b(\d{2,3})\b", clause
    )
    if tempo is None and bare:
        tempo = min(int(bare[1]) / 100, int(bare[1]) / written_bpm)
    if tempo is None and re.search(r"\b(?:keep|stay|play|go)\b.*\bslow(?:ly)?\b", clause):
        tempo = None if re.search(_DENIES, clause) else _SLOW
    if tempo is None:
        return
    tempo = min(FASTEST_TEMPO, max(SLOWEST_TEMPO, tempo))
    if re.search(_AT_LEAST, clause):
        limits.slowest = max(limits.slowest, tempo)
    elif not re.search(r"\b(?:start|begin)\w* (?:at|from)\b", clause):
        limits.fastest = min(limits.fastest, tempo)


def _read_bars(clause: str, state: MachineState, limits: Limits) -> None:
    song = state.song
    of_a_song = re.search(r"\d (?:of|in|from) (.+?)(?: only| this week| today| for now|$)", clause)
    if song.exercise_by or not re.search(r"\b(?:only|just)\b", clause) or re.search(_DENIES, clause):
        return
    if of_a_song and likeness(of_a_song[1], song.title) < GOOD_MATCH:
        return
    named = mentions_in(clause, (), state)[0]
    if [each.name for each in named] == ["bars"]:
        with suppress(BadInput, TypeError):
            limits.bars = song.segment(*named[0].value)


def _read_modes(clause: str, state: MachineState, limits: Limits) -> None:
    named = [each for each in mentions_in(clause, (), state)[0] if each.name == "mode"]
    modes = {each.value for each in named}
    denial = re.search(_DENIES, clause)
    if re.search(
        rf"{_DENIES}(?: \w+){{0,3}} (?:gloves|guidance)\s*(?:$|for|at all|please|today|this|until)"
        r"|gloves off",
        clause,
    ):
        limits.no_gloves = True
        limits.forbidden_modes |= {name for name, preset in state.presets.items() if preset.guide}
    elif denial:
        limits.forbidden_modes |= {each.value for each in named if each.start > denial.start()}
        limits.forbidden_modes |= {"hint"} if "no hint" in clause else set()
    elif modes and re.search(r"\b(?:only|always|use|keep|stay|stick)\b", clause):
        limits.forbidden_modes |= state.presets.keys() - modes
