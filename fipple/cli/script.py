"""fipple script"""

from dataclasses import replace
from pathlib import Path

from fipple import terminal
from fipple.cli.script_editor import Authoring
from fipple.home.consent import server_for
from fipple.home.learner_name import checked_name
from fipple.home.songs import open_library
from fipple.settings import outputs
from fipple.workshop.show import learner_in, show_of
from fipple.workshop.teachers import model_or_coach
from manager.journal.reading import RecordedJournal
from manager.replay.happenings import happenings
from manager.script import opening
from manager.script.candidates import FEWEST, MOST
from manager.script.manuscript import Manuscript
from manager.script.recorded import script_of
from manager.script.show import write_beats
from manager.script.standing_alone import standing_alone
from manager.script.text import HEADINGS, Script, parse_script, write_headings
from music_machine.events import StateChanged
from songs.errors import BadInput
from songs.files import naming
from songs.library import Library

_VARIED = 1.0
_ACTOR = "Sam"


def write(path: Path, song: str | None, learner: str | None, teacher: str | None, candidates: int) -> None:
    if not FEWEST <= candidates <= MOST:
        raise BadInput(f"--candidates {candidates} is out of range. Give a number from {FEWEST} to {MOST}.")
    outputs.check_file(path)
    library, name = open_library(), checked_name(learner)
    if path.exists() and path.stat().st_size:
        if song:
            raise BadInput(f"{path} has been begun already. Leave out --song, or change its song line.")
        script = Manuscript(path, _ACTOR, library).script
        with naming(path):
            name = name or learner_in(script)
        server = server_for(teacher, name, script.heading("name"))
    else:
        name = name or _ACTOR
        server = server_for(teacher, name)
        label = model_or_coach(server, name, library).label
        made = f"Turn by turn, from the replies of this teacher: {label}. Each line's mark says how."
        headings = write_headings(
            title=path.stem, name=name, song=library.find(song).title if song else "", made=made
        )
        Manuscript(path, name, library).save(headings)
    manuscript, server = Manuscript(path, name, library), server and replace(server, temperature=_VARIED)
    Authoring(manuscript, lambda: model_or_coach(server, name, library), library, candidates).run()
    terminal.say(f"It is saved in {path}. The same command goes on with it, and fipple replay performs it.")


def check(path: Path) -> None:
    library = open_library()
    with naming(path):
        script = opening.open_replayable(path, library)
        if isinstance(script, RecordedJournal):
            raise BadInput("It is a journal. Check it with: fipple replay --headless.")
        show = show_of(script, None, library)
    terminal.say(f"{path} is ready. Cues: {len(show.beats)}. The teacher's sentences: {len(show.sentences)}.")


def convert(source: Path, target: Path) -> None:
    outputs.check_file(target, source)
    library = open_library()
    with naming(source):
        opened = opening.open_replayable(source, library)
        if isinstance(opened, RecordedJournal):
            _keep_songs_of(opened, library)
            script = standing_alone(script_of(opened), opened, library)
        else:
            script = opened
        show = show_of(script, None, library.fork())
    headings = {"title": target.stem, "made": f"Converted from {source.name}."} | _headings_of(script)
    Manuscript(target, show.learner, library).save_as_new(
        write_headings(**headings) + write_beats(show.beats), terminal.remark
    )
    terminal.say(f"Wrote {target}.", aside=outputs.takes_standard_output(target))


def list_demos() -> None:
    for name, text in opening.demos().items():
        script = parse_script(text)
        terminal.say(f"{name}: {script.heading('title')}")
        terminal.say(f"    {script.heading('made')}")


def _keep_songs_of(recording: RecordedJournal, library: Library) -> None:
    """A script names its songs, so one that the workshop took from a file must join the library.

    An exercise is one learner's, and the script writes it again.
    """
    songs = (event.state.song for _, event in happenings(recording) if isinstance(event, StateChanged))
    for title, song in {song.title: song for song in songs}.items():
        if not (song.exercise_by or library.search(title.partition(" (part ")[0], at_least=99)):
            terminal.say(f"{library.add(song).title} has been added to the library.", aside=True)


def _headings_of(script: Script) -> dict[str, str]:
    return {keyword: script.heading(keyword) for keyword in HEADINGS if script.heading(keyword)}
