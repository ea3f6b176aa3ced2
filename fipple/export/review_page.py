"""A review to read: the summary, the marked score, the piano roll, the tempo curve, and each bar."""

from html import escape

from fipple.export import charts
from fipple.export.marked_score import legend, marked_score
from fipple.export.page import page
from fipple.settings.look import read_look
from manager.context.recording_report import summary_of
from manager.context.take_report import phrase_for
from music_machine.whole_take.recording import Recording
from music_machine.whole_take.result import BarReport, WholeReview
from songs.score import Score

_COLUMNS = (
    "Bar",
    "Notes right",
    "Mistakes",
    "Length",
    "Timing",
    "Right hand",
    "Left hand",
    "Pedal",
    "Not observed",
)
_COLOURS = {
    "letters": "A note's colour is that of its name.",
    "hands": "Each hand has its colour.",
    "black": "",
}


def review_page(song: Score, take_name: str, review: WholeReview, recording: Recording) -> str:
    summary = "".join(f"<p>{escape(line)}</p>" for line in (*summary_of(review), *recording.warnings))
    body = [f'<p class="about">{escape(take_name)}</p><section class="card">{summary}</section>']
    if review.evidence == "enough":
        drawn = charts.Charts(review, recording)
        flagged = {bar.bar for bar in review.bars if bar.flagged}
        score = marked_score(song, review.segment, [*review.mistakes, *review.unheard_notes], flagged)
        mistakes: dict[int, list[str]] = {}
        for mistake in review.mistakes:
            mistakes.setdefault(mistake.bar, []).append(phrase_for(mistake))
        for unheard in review.unheard_notes:
            mistakes.setdefault(unheard.bar, []).append(f"{unheard.written_name} not heard clearly")
        rows = "".join(
            _row(bar, song.bar_names.label(bar.bar), mistakes.get(bar.bar, [])) for bar in review.bars
        )
        head = "".join(f"<th>{name}</th>" for name in _COLUMNS)
        note = "Length is against your usual bar. A hand's loudness is its mean MIDI velocity."
        for heading, content in (
            ("The score", f'<p class="legend">{legend()} {_COLOURS[read_look().colours]}</p>{score}'),
            ("What you played", f'<p class="legend">{charts.KEY}</p>{drawn.piano_roll()}'),
            ("Your tempo", drawn.tempo_curve()),
            (
                "Bar by bar",
                f'<p class="about">{note}</p><div class="chart"><table><tr>{head}</tr>{rows}</table></div>',
            ),
        ):
            body.append(f'<section class="card"><h2>{heading}</h2>{content}</section>')
    return page(song.title, "\n".join(body))


def _row(bar: BarReport, label: str, mistakes: list[str]) -> str:
    cells = (
        f"{label} ⚑" if bar.flagged else label,
        f"{bar.notes_right} of {bar.notes_written}",
        ", ".join(mistakes),
        f"{bar.length_ratio:.0%}",
        ", ".join(bar.lapses).replace("_", " ").replace("rhythm", "rhythm misread"),
        *("" if level is None else f"{level:.0f}" for level in (bar.loudness_right, bar.loudness_left)),
        f"{bar.pedal:.0%}" if bar.pedal else "",
        ", ".join(bar.not_observed),
    )
    style = ' class="flagged"' if bar.flagged else ""
    return f"<tr{style}>{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>"
