"""Which slips may be the microphone's rather than the player's."""

from dataclasses import replace

from music_machine.judging.hearing import PLAIN, Hearing, Trace
from music_machine.judging.review import Verdict

HARMONICS = {12: 0.95, 19: 0.9, 24: 0.85, 28: 0.85}
"""By semitones above a piano's key: the chance from which a note there is surely a key of its own."""
HIDDEN_AT = (-12, 12, 19, 24)
"""The semitones above a piano's key at which another may be lost in its sound."""
ECHO_BUILDS_FOR_S = 0.35
"""While it does, a note on a pipe swells and dips as if it were tongued again."""
_FAINT, _MAY_COUNT, _TONGUED, _SURE, _CERTAIN = 0.03, 0.08, 0.4, 0.8, 0.95
_SAME_ONSET_S, _TOGETHER_S, _SOUGHT_WITHIN_S, _BRIEF_S = 0.005, 0.06, 0.15, 0.2
_ANSWERED_WITHIN_S, _TWO_NOTES_S = 0.45, 6.0
_SPOKEN_PITCHES, _NEAR_KEYS, _HAND_STAYS_S = range(36, 60), 4, 3.0


def is_doubtful(verdict: Verdict, due_s: float, hearing: Hearing) -> bool:
    """`due_s` is when a missed note was due, on the take's clock. A note missed in the open is no doubt."""
    if verdict.moved or verdict.doubtful:
        return not verdict.moved
    if not verdict.mistake:
        # Where wrong notes go unheard, the right ones must not pass the take by themselves.
        return _is_drowned(verdict.played or 0, verdict.onset_s or 0.0, hearing)
    if verdict.played is None or verdict.onset_s is None:
        return hearing.is_drowned(due_s) or _may_be_hidden(verdict.written or 0, due_s, hearing)
    pitch, onset_s = verdict.played, verdict.onset_s
    if verdict.pitch == "correct":
        return verdict.out_of_time and may_be_mistimed(pitch, onset_s, hearing)
    if _may_be_of_the_noise(pitch, onset_s, hearing):
        return True
    if not hearing.piano:
        stray = verdict.written is None
        return (stray or verdict.corrected) and _may_be_an_echo(pitch, onset_s, stray, hearing)
    ghost = _may_be_a_ghost(pitch, onset_s, hearing)
    if verdict.written is None:
        return (
            ghost or _follows_its_ghost(pitch, onset_s, hearing) or _may_be_a_voice(pitch, onset_s, hearing)
        )
    if verdict.corrected or not ghost:
        return ghost
    # For a wrong key to be misheard, the right one must have been hidden as well.
    return hearing.chance_of(verdict.written, onset_s, _SOUGHT_WITHIN_S) >= _FAINT or (
        _lies_in_another(pitch, onset_s, hearing) and _lies_in_another(verdict.written, onset_s, hearing)
    )


def without_unsure_length(verdict: Verdict, hearing: Hearing) -> Verdict:
    """Noise covers the end of a note."""
    if verdict.cut_short and hearing.is_noisy(verdict.onset_s or 0.0):
        return replace(verdict, held=None, cut_short=False)
    return verdict


def _may_be_hidden(pitch: int, due_s: float, hearing: Hearing) -> bool:
    """It left a trace, or on a piano it lay in another note's harmonics or in a quick run."""
    around = hearing.near(due_s, _SOUGHT_WITHIN_S)
    traces = [trace for trace in around if trace.pitch == pitch and trace.chance >= _FAINT]
    if not hearing.piano:
        opening = next((trace for trace in hearing.traces if trace.chance >= _TONGUED), None)
        sought_s = max(due_s, opening.onset_s) if opening else due_s
        if hearing.is_noisy(due_s) and _may_be_a_repeat(pitch, sought_s, hearing):
            return True
        # One that was taken back has another pitch after it, at the same onset.
        return any(hearing.near(trace.onset_s, _SAME_ONSET_S)[-1].pitch == pitch for trace in traces)
    quick = any(trace.chance >= PLAIN and abs(trace.onset_s - due_s) > _TOGETHER_S for trace in around)
    return bool(traces) or quick or _lies_in_another(pitch, due_s, hearing)


def _may_be_a_repeat(pitch: int, due_s: float, hearing: Hearing) -> bool:
    """Of the note that was sounding then. Noise covers the tongue that parts the two."""
    tongued = _tongued_between(due_s - _TWO_NOTES_S, due_s + _SOUGHT_WITHIN_S, hearing)
    return bool(tongued) and tongued[-1].pitch == pitch


def _is_drowned(pitch: int, onset_s: float, hearing: Hearing) -> bool:
    return hearing.chance_of(pitch, onset_s, _TOGETHER_S) < _CERTAIN and hearing.is_drowned(onset_s)


def _may_be_of_the_noise(pitch: int, onset_s: float, hearing: Hearing) -> bool:
    if _is_drowned(pitch, onset_s, hearing):
        return True
    chance = hearing.chance_of(pitch, onset_s, _TOGETHER_S)
    goes_on = not hearing.piano and _may_be_a_repeat(pitch, onset_s - 2 * _SOUGHT_WITHIN_S, hearing)
    return goes_on and chance <= _SURE and hearing.is_noisy(onset_s)


def may_be_mistimed(pitch: int, onset_s: float, hearing: Hearing) -> bool:
    """A faint onset may not be the stroke. A pipe's repeat may only show as it swells out of the echo."""
    chance, before = hearing.chance_of(pitch, onset_s, _TOGETHER_S), _tongued_before(onset_s, hearing)
    repeats = not hearing.piano and bool(before) and before[-1].pitch == pitch
    unsure = 0 < chance < PLAIN or (repeats and 0 < chance <= _SURE)
    return unsure or _may_be_of_the_noise(pitch, onset_s, hearing) or (repeats and hearing.is_noisy(onset_s))


def _tongued_before(onset_s: float, hearing: Hearing) -> list[Trace]:
    return _tongued_between(onset_s - _TWO_NOTES_S, onset_s - _TOGETHER_S, hearing)


def _tongued_between(from_s: float, until_s: float, hearing: Hearing) -> list[Trace]:
    return [trace for trace in hearing.between(from_s, until_s) if trace.chance >= _TONGUED]


def _may_be_an_echo(pitch: int, onset_s: float, stray: bool, hearing: Hearing) -> bool:
    """On a pipe: a note that only seemed to be tongued twice, or a brief one before the right note."""
    if not (chance := hearing.chance_of(pitch, onset_s, _TOGETHER_S)):
        return False
    tongued = _tongued_before(onset_s, hearing)
    if tongued and (last := tongued[-1]).pitch == pitch:
        if onset_s - last.onset_s < ECHO_BUILDS_FOR_S:
            return min(chance, last.chance) < _CERTAIN
        before_last = [trace.pitch for trace in tongued if trace.onset_s < last.onset_s - _TOGETHER_S]
        if before_last[-1:] == [pitch] and last.chance < _SURE:
            return True
    later = hearing.between(onset_s + _TOGETHER_S, onset_s + _BRIEF_S)
    return chance < (_SURE if stray or any(trace.pitch != pitch for trace in later) else PLAIN)


def _may_be_a_ghost(pitch: int, onset_s: float, hearing: Hearing) -> bool:
    plain = (trace for trace in hearing.near(onset_s, _TOGETHER_S) if trace.chance >= PLAIN)
    sure = max((HARMONICS.get(pitch - trace.pitch, _SURE) for trace in plain), default=_SURE)
    return 0 < hearing.chance_of(pitch, onset_s, _TOGETHER_S) < sure


def _may_be_a_voice(pitch: int, onset_s: float, hearing: Hearing) -> bool:
    """Talk can sound like a low key. A finger strays only near the keys that its hand is playing."""
    return pitch in _SPOKEN_PITCHES and not any(
        trace.chance >= _CERTAIN
        and abs(trace.onset_s - onset_s) > _SAME_ONSET_S
        and abs(trace.pitch - pitch) <= _NEAR_KEYS
        for trace in hearing.near(onset_s, _HAND_STAYS_S)
    )


def _follows_its_ghost(pitch: int, onset_s: float, hearing: Hearing) -> bool:
    """The ghost was then taken for the written note, which left the real stroke over."""
    return any(
        trace.pitch == pitch and trace.chance >= _MAY_COUNT and _may_be_a_ghost(pitch, trace.onset_s, hearing)
        for trace in hearing.between(onset_s - _ANSWERED_WITHIN_S, onset_s - _TOGETHER_S)
    )


def _lies_in_another(pitch: int, at_s: float, hearing: Hearing) -> bool:
    return any(
        trace.chance >= PLAIN and pitch - trace.pitch in HIDDEN_AT
        for trace in hearing.near(at_s, _TOGETHER_S)
    )
