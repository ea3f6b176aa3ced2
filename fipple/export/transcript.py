"""A workshop to read: speech, thoughts, calls, and each take's marked score."""

from collections import deque
from dataclasses import replace
from html import escape

from fipple.export.marked_score import legend, marked_score
from fipple.export.page import page
from learner.progress import TOO_LITTLE_HEARD
from manager.journal.reading import RecordedJournal
from manager.journal_lines import (
    ByHandLine,
    CommandLine,
    HeardLine,
    Line,
    NoticeLine,
    PracticeEndedLine,
    SpeechLine,
    TeacherLine,
    ThoughtLine,
    ToldLine,
    WentToLine,
)
from manager.replay.happenings import RecordedTake
from manager.script.text import write_call
from music_machine.judging.coverage import is_heard_enough
from music_machine.judging.review import Verdict
from songs.score import Segment

_SHOWN = (
    SpeechLine,
    HeardLine,
    ThoughtLine,
    ToldLine,
    CommandLine,
    WentToLine,
    NoticeLine,
    TeacherLine,
    PracticeEndedLine,
)


def transcript(recording: RecordedJournal, takes: list[RecordedTake]) -> str:
    header = recording.header
    about = f"{str(header.started).replace('T', ' ')} · Teacher: {header.teacher or 'none'}"
    rows = [f'<p class="about">{escape(about)}</p>', f'<p class="legend">{legend()}</p>' if takes else ""]
    ended = deque(take for take in takes if take.ending)
    for line in _with_speech_joined([line for _, line in recording.lines(*_SHOWN)]):
        if ended and line == ended[0].ending:
            rows.append(_row(line.t, _take(ended.popleft())))
        elif shown := _paragraph(line, recording.learner):
            rows.append(_row(line.t, shown))
    rows += [_row(take.origin_s, _take(take)) for take in takes if take.ending is None]
    return page(f"A workshop with {recording.learner}", "\n".join(rows))


def _with_speech_joined(lines: list[Line]) -> list[Line]:
    joined: list[Line] = []
    for line in lines:
        last = joined[-1] if joined else None
        if isinstance(line, SpeechLine) and isinstance(last, SpeechLine):
            joined[-1] = replace(last, text=f"{last.text} {line.text}")
        elif isinstance(line, ToldLine | PracticeEndedLine) or _paragraph(line, ""):
            joined.append(line)
    return joined


def _row(at_s: float, shown: str) -> str:
    return f'<div class="row"><time>{int(at_s) // 60}:{int(at_s) % 60:02}</time>{shown}</div>'


def _paragraph(line: Line, learner: str) -> str:
    match line:
        case SpeechLine():
            return f'<p class="teacher"><b>Teacher</b> {escape(line.text)}</p>'
        case HeardLine():
            return f'<p class="learner"><b>{escape(learner)}</b> {escape(line.text)}</p>'
        case ThoughtLine():
            return f'<p class="thought">Thinks: {escape(line.text)}</p>'
        case CommandLine() if line.name != "Wait":
            how = "By hand: " if isinstance(line, ByHandLine) else ""
            if not line.ok:
                how += "Refused: "
            call = f"<code>{escape(write_call(line.name, line.arguments))}</code>"
            style = "call" if line.ok else "call refused"
            return f'<p class="{style}">{how}{call} → {escape(line.result)}</p>'
        case WentToLine():
            return f'<p class="notice">The presenter went to cue {line.cue}.</p>'
        case NoticeLine(text=text) | TeacherLine(reason=text):
            return f'<p class="notice">{escape(text)}</p>'
    return ""


def _take(take: RecordedTake) -> str:
    state, ending = take.state, take.ending
    outcome = f"{ending.rating:g} of 5" if ending else "the journal breaks off"
    if not is_heard_enough([note for note in take.findings if isinstance(note, Verdict) and note.written]):
        outcome = TOO_LITTLE_HEARD
    if ending and not ending.completed:
        outcome += ", stopped early"
    heading = f"Take {take.number}: {state.song.title}, {state.where}"
    about = f"Tempo {state.tempo_multiplier:.0%} · mode {state.mode} · {outcome}"
    reached = max((f.bar for f in take.findings if f.bar in state.segment), default=state.segment.first_bar)
    bars = state.segment if ending and ending.completed else Segment(state.segment.first_bar, reached)
    return (
        f'<section class="card"><h2>{escape(heading)}</h2><p class="about">{escape(about)}</p>'
        f"{marked_score(state.song, bars, take.findings)}"
        f"<p>{escape(ending.report) if ending else ''}</p></section>"
    )
