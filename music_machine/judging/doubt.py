"""Which slips may be the microphone's rather than the player's."""

from music_machine.judging.hearing import Hearing
from music_machine.judging.review import Verdict

_HARMONICS = (12, 19, 24, 28)
_FAINT, _PLAIN, _SURE, _SURE_OF_A_HARMONIC = 0.03, 0.5, 0.8, 0.95
_TOGETHER_S, _SOUGHT_WITHIN_S, _QUICK_S = 0.06, 0.15, 0.2


def is_doubtful(verdict: Verdict, due_s: float, hearing: Hearing) -> bool:
    """`due_s` is when a missed note was due, on the take's clock. A note missed in the open is no doubt."""
    if verdict.pitch == "correct" or verdict.moved:
        return False
    if verdict.played is None or verdict.onset_s is None:
        return _may_be_hidden(verdict.written or 0, due_s, hearing)
    if not hearing.piano:
        return False
    chance = hearing.chance_of(verdict.played, verdict.onset_s, _TOGETHER_S)
    harmonic = _shares_harmonics(verdict.played, verdict.onset_s, hearing)
    return 0 < chance < (_SURE_OF_A_HARMONIC if harmonic else _SURE)


def _may_be_hidden(pitch: int, due_s: float, hearing: Hearing) -> bool:
    """It left a trace, or on a piano it lay in another note's harmonics or in a quick run."""
    if hearing.chance_of(pitch, due_s, _SOUGHT_WITHIN_S) >= _FAINT:
        return True
    if not hearing.piano:
        return False
    plain = (trace for trace in hearing.near(due_s, _QUICK_S) if trace.chance >= _PLAIN)
    quick = any(abs(trace.onset_s - due_s) > _TOGETHER_S for trace in plain)
    return quick or _shares_harmonics(pitch, due_s, hearing)


def _shares_harmonics(pitch: int, at_s: float, hearing: Hearing) -> bool:
    return any(
        trace.chance >= _PLAIN and abs(pitch - trace.pitch) in _HARMONICS
        for trace in hearing.near(at_s, _TOGETHER_S)
    )
