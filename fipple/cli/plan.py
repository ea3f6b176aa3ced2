"""fipple plan and fipple board"""

import json
import sys
import time
import webbrowser
from pathlib import Path

from fipple import terminal
from fipple.home.learner_name import checked_name
from fipple.home.learners import enrolled
from fipple.home.plans import PICTURES, Planning
from fipple.home.songs import PartChoice, open_library, read_or_find
from fipple.settings import outputs
from learner.board.work import READING, misgivings, read_board, work_through
from learner.planning.files import LESSON_FILES
from learner.planning.plan import slug
from music_machine.state import Instrument, label_of
from songs.arrange import arrange_for_flute
from songs.errors import BadInput
from songs.importing import read_song
from songs.score import Score
from songs.winds import WINDS

_LOOK_EVERY_S = 0.5


def planning_for(learner: str | None, instrument: Instrument | None, level: str | None) -> Planning:
    name = checked_name(learner)
    return Planning(
        enrolled(name),
        instrument,
        level and str(level),
        open_library(checked=False, learner=name) if name else None,
    )


def check_lesson_folder(folder: Path, song: str) -> None:
    outputs.check_folder(folder, at_home_in="plans")
    for lesson in folder.glob(LESSON_FILES):
        outputs.refuse_inputs(lesson, song)


def run_plan(song: str, folder: Path | None, choice: PartChoice, planning: Planning, as_json: bool) -> None:
    library, confirmed = open_library(learner=planning.learner.name if planning.learner else None), True
    if (file := Path(song)).suffix.lower() in PICTURES:
        folder = folder or planning.home / slug(file.stem)
        score, confirmed = _confirmed_reading(
            file, folder, planning, asks=not as_json and bool(sys.stdin and sys.stdin.isatty())
        )
    else:
        score = read_or_find(song, library, choice)
    plan, files = planning.of_score(score, folder, confirmed)
    if (
        plan.instrument in WINDS
        and (changed := arrange_for_flute(score, WINDS[plan.instrument])).score.notes != score.notes
    ):
        terminal.say(changed.summary(), aside=True)
    if as_json:
        print(json.dumps(plan.to_json(files), ensure_ascii=False))
        return
    terminal.say(
        f"{plan.title}: {len(files)} {'lessons' if len(files) > 1 else 'lesson'} "
        f"for the {label_of(plan.instrument)}, in {files[0].parent}"
    )
    for number, lesson in enumerate(plan.lessons, 1):
        terminal.say(f"{number:>4}  {plan.heading(lesson)}")


def _confirmed_reading(file: Path, folder: Path, planning: Planning, asks: bool) -> tuple[Score, bool]:
    from fipple.export.check_page import CHECK_PAGE

    score, doubts = planning.read_picture(file, folder)
    for line in (*doubts, f"Compare what the model read with the page, in {folder / CHECK_PAGE}"):
        terminal.say(line, aside=True)
    if asks:
        webbrowser.open((folder / CHECK_PAGE).resolve().as_uri())
        if terminal.ask(f"Correct {folder / READING} if need be. Type yes once it matches:") in ("y", "yes"):
            return read_song(folder / READING), True
    terminal.say(
        f"The lessons are unconfirmed. Once {READING} is right, plan that file into the same folder.",
        aside=True,
    )
    return score, False


def run_board(file: Path, once: bool, planning: Planning) -> None:
    work_through(file, planning.of_file, terminal.say)
    for remark in misgivings(read_board(file)):
        terminal.say(remark, aside=True)
    if not once:
        terminal.say(f"Watching {file}. Ctrl-C ends it.", aside=True)
    complaint = ""
    while not once:
        # Looking works on synchronised and network folders too, which often send no events.
        time.sleep(_LOOK_EVERY_S)
        try:
            work_through(file, planning.of_file, terminal.say)
            complaint = ""
        except BadInput as problem:
            if complaint != (complaint := str(problem)):
                terminal.say(complaint, aside=True)
