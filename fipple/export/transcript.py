"""A workshop to read: speech, thoughts, calls, and each take's marked score."""

from html import escape

from fipple.export.marked_score import legend, marked_score
from fipple.export.page import page
from manager.journal.reading import RecordedJournal
from manager.journal.writing import Line
from manager.replay.happenings import RecordedTake
from manager.script.text import write_call
from songs.score import Segment


def transcript(recording: RecordedJournal, takes: list[RecordedTake]) -> str:
    header = recording.header
    about = f"{str(header.get('started')).replace('T', ' ')} · Teacher: {header.get('teacher') or 'none'}"
    rows = [f'<p class="about">{escape(about)}</p>', f'<p class="legend">{legend()}</p>' * bool(takes)]
    endings = {id(take.ending): take for take in takes}
    for line in _with_speech_joined([line for _, line in recording.lines]):
        take = endings.get(id(line))
        if shown := _take(take) if take else _paragraph(line, recording.learner):
            rows.append(_row(line["t"], shown))
    rows += [_row(take.origin_s, _take(take)) for take in takes if take.ending is None]
    return page(f"A workshop with {recording.learner}", "\n".join(rows))


def _with_speech_joined(lines: list[Line]) -> list[Line]:
    joined: list[Line] = []
    for line in lines:
        if line["event"] == "speech" and joined and joined[-1]["event"] == "speech":
            joined[-1] = {**joined[-1], "text": f"{joined[-1]['text']} {line['text']}"}
        elif line["event"] == "told" or _paragraph(line, "") or line["event"] == "practice_ended":
            joined.append(line)
    return joined


def _row(at_s: float, shown: str) -> str:
    return f'<div class="row"><time>{int(at_s) // 60}:{int(at_s) % 60:02}</time>{shown}</div>'


def _paragraph(line: Line, learner: str) -> str:
    match line["event"]:
        case "speech":
            return f'<p class="teacher"><b>Teacher</b> {escape(line["text"])}</p>'
        case "heard":
            return f'<p class="learner"><b>{escape(learner)}</b> {escape(line["text"])}</p>'
        case "thought":
            return f'<p class="thought">Thinks: {escape(line["text"])}</p>'
        case "call" | "by_hand" if line["name"] != "Wait":
            how = "By hand: " * (line["event"] == "by_hand") + "Refused: " * (not line["ok"])
            call = f"<code>{escape(write_call(line['name'], line['arguments']))}</code>"
            style = "call" if line["ok"] else "call refused"
            return f'<p class="{style}">{how}{call} → {escape(line["result"])}</p>'
        case "went_to":
            return f'<p class="notice">The presenter went to cue {escape(str(line.get("cue")))}.</p>'
        case "notice" | "teacher":
            return f'<p class="notice">{escape(line["text" if line["event"] == "notice" else "reason"])}</p>'
    return ""


def _take(take: RecordedTake) -> str:
    state, ending = take.state, take.ending
    outcome = (
        "the journal breaks off"
        if not ending
        else f"{ending['rating']:g} of 5{'' if ending['completed'] else ', stopped early'}"
    )
    heading = f"Take {take.number}: {state.song.title}, {state.segment}"
    about = f"Tempo {state.tempo_multiplier:.0%} · mode {state.mode} · {outcome}"
    reached = max((f.bar for f in take.findings if f.bar in state.segment), default=state.segment.first_bar)
    bars = state.segment if ending and ending["completed"] else Segment(state.segment.first_bar, reached)
    return (
        f'<section class="card"><h2>{escape(heading)}</h2><p class="about">{escape(about)}</p>'
        f"{marked_score(state.song, bars, take.findings)}"
        f"<p>{escape(ending['report']) if ending else ''}</p></section>"
    )
