"""fipple review"""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from fipple import terminal
from fipple.home.learner_name import checked_name
from fipple.home.reviews import Reviewed, review_file
from fipple.home.songs import PartChoice, kept_in, open_library, read_or_find
from fipple.settings import outputs
from manager.context.recording_report import summary_of
from music_machine.listening.sound_file import is_sound
from music_machine.state import Instrument
from songs.library import Library
from songs.outputs import write_output

if TYPE_CHECKING:
    from learner.store.learner import Learner


def run_review(
    song: str,
    take: Path,
    choice: PartChoice,
    instrument: Instrument | None,
    learner: str | None,
    html: Path | None,
    as_json: bool,
) -> None:
    name = checked_name(learner)
    if html:
        outputs.check_file(html, song, take)
    aside = outputs.takes_standard_output(html, as_json)
    written = read_or_find(song, library := open_library(checked=False, learner=name), choice)
    written = kept_in(library, written) if name else written
    # Looked up now, so that one who is deleted during the listening is not enrolled afresh.
    known = _known(name) if name else None
    with terminal.bar("Listening") if is_sound(take) else nullcontext(lambda _: None) as progress:
        reviewed = review_file(written, take, instrument, progress)
    score, recording, review = reviewed.score, reviewed.recording, reviewed.review
    for warning in recording.warnings:
        terminal.say(f"{take}: {warning}", aside=True)
    if name:
        _keep(reviewed, name, known, library)
    if html:
        from fipple.export.review_page import review_page

        page = review_page(score, take.name, review, recording)
        write_output(html, [page.encode(errors="replace")], terminal.remark)
    summary = summary_of(review)
    if as_json:
        print(json.dumps(reviewed.to_json(), ensure_ascii=False))
        return
    for line in (f"{score.title}: {summary[0]}", *summary[1:]):
        terminal.say(line, aside=aside)


def _known(name: str) -> "Learner | None":
    from fipple.home.learners import known_names, open_school

    return open_school().find(name) if known_names() else None


def _keep(reviewed: Reviewed, name: str, known: "Learner | None", library: Library) -> None:
    from fipple.home.learners import enrolled
    from learner.notebook import Notebook
    from learner.paths import repertoire_in

    def tell(text: str) -> None:
        # A problem is told once, below.
        if not notebook.problem:
            terminal.remark(text)

    notebook = Notebook(known or enrolled(name), repertoire_in(library), tell=tell)
    terminal.remark(f"The take is kept for {name}'s teacher as {reviewed.keep(name, notebook)[0]}.")
    if notebook.problem:
        terminal.fail_at_the_end(notebook.problem)
