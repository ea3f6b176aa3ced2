"""fipple replay"""

import json
import os
import re
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from fipple import terminal
from fipple.home.learner_name import checked_name
from fipple.home.songs import open_library
from fipple.settings import environment, outputs
from fipple.settings.voice import read_voice_settings
from fipple.workshop.attendees import actor_named
from fipple.workshop.local import Options, open_local
from fipple.workshop.show import perform, show_of
from manager.journal.reading import RecordedJournal, understanding
from manager.replay.happenings import takes_in
from manager.replay.reel import Reel
from manager.replay.verify import verify
from manager.script.opening import open_replayable
from manager.script.show import Show
from manager.voice.hearing.turns import Addressing
from songs.errors import BadInput
from songs.files import naming
from songs.library import Library
from songs.outputs import set_aside, unwritable, write_output

_MOST_DIFFERENCES_SHOWN = 10


@dataclass(frozen=True)
class ForScripts:
    teacher: str | None
    listen: Addressing | None
    unattended: bool
    then_live: bool
    teleprompter_page: bool
    teleprompter_address: str | None


@dataclass(frozen=True)
class ForJournals:
    export: Path | None
    gloves: bool
    json: bool


def run_replay(
    path: Path, learner: str | None, options: Options, scripts: ForScripts, journals: ForJournals
) -> bool:
    """False where a journal's inputs no longer give its results."""
    library = open_library()
    outputs.check_journal(options.journal, path, options.take)
    if journals.export:
        outputs.check_folder(journals.export)
    learner = checked_name(learner)
    with naming(path):
        opened = open_replayable(path, library)
        if not isinstance(opened, RecordedJournal):
            refuse(asdict(journals), "journals, and this is a script")
            show = show_of(opened, learner, library)
    if not isinstance(opened, RecordedJournal):
        _perform(show, library, options, scripts)
        return True
    with naming(path):
        refuse(
            asdict(scripts) | {"take": options.take, "real_time": options.real_time},
            "scripts, and this is a journal",
        )
        if opened.cut_short:
            terminal.say(f"{path}: The last line was cut short, and is left out.", aside=True)
        if journals.export:
            _export(opened, path, journals.export, journals.json)
        if options.headless or journals.json or options.journal:
            refuse({"gloves": journals.gloves, "port": options.boards.named}, "a replay in a window")
            return _verify(opened, options.journal, journals.json)
        if journals.export:
            return True
        reel = Reel(opened)
    _play(opened, reel, library, options, learner or "", journals.gloves or options.boards.named)
    return True


def _perform(show: Show, library: Library, options: Options, scripts: ForScripts) -> None:
    with ExitStack() as leaving:
        remote = None
        if scripts.teleprompter_page or scripts.teleprompter_address:
            if options.headless:
                raise BadInput("The teleprompter needs the stage. Leave out --headless.")
            from fipple.prompter.serving import serving_page
            from fipple.stage.display import require_screen

            require_screen()
            remote = leaving.enter_context(serving_page(scripts.teleprompter_address or ""))
        teacher, listen = scripts.teacher, scripts.listen
        perform(show, library, options, teacher, listen, scripts.unattended, scripts.then_live, remote)


def refuse(flags: dict[str, object], meant_for: str) -> None:
    if given := [name for name, value in flags.items() if value]:
        raise BadInput(f"--{given[0].replace('_', '-')} is for {meant_for}. Leave it out.")


def refuse_beside_video(options: Options, scripts: ForScripts, journals: ForJournals) -> None:
    """A film is always headless and unattended, so to say so does no harm."""
    devices = {"port": options.boards.named, "midi": options.midi_name, "real_time": options.real_time}
    flags = asdict(replace(scripts, unattended=False)) | asdict(journals) | devices
    refuse(flags | {"journal": options.journal}, "use without --video")


def _verify(recording: RecordedJournal, journal_path: Path | None, as_json: bool) -> bool:
    journal = outputs.open_journal(journal_path or Path(os.devnull))
    try:
        comparison = verify(recording, journal.copy) if journal_path else verify(recording)
    finally:
        journal.close()
    differences = comparison.differences
    if as_json:
        print(json.dumps(asdict(comparison), ensure_ascii=False))
    elif not differences:
        terminal.say(f"No difference: the recorded inputs give all {comparison.results:,} results again.")
    else:
        for difference in differences[:_MOST_DIFFERENCES_SHOWN]:
            terminal.say(f"Line {difference.line}, at {difference.t:.2f} s: {difference.text}")
        count = f"{len(differences):,} {'differences' if len(differences) > 1 else 'difference'}"
        cause = "The journal was edited, or written by a Fipple with other rules."
        if comparison.other_rules:
            cause = (
                "The rules of judging have changed since this journal was written. "
                "It still plays and exports as it was recorded."
            )
        terminal.say(f"{count}. {cause}", aside=True)
    return not differences


def _export(recording: RecordedJournal, source: Path, folder: Path, aside: bool) -> None:
    from fipple.export.takes import as_csv, as_midi
    from fipple.export.transcript import transcript

    takes = takes_in(recording)
    midi_names = [f"take-{take.number:02}.mid" for take in takes]
    # These would pass for takes of this workshop.
    left_over = {path.name for path in folder.glob("take-*.mid") if re.fullmatch(r"take-\d\d+", path.stem)}
    left_over -= {*midi_names}
    for name in ("transcript.html", "notes.csv", *midi_names, *left_over):
        outputs.check_file(folder / name, source)
    files = {
        "transcript.html": transcript(recording, takes).encode(errors="replace"),
        "notes.csv": as_csv(takes),
    }
    for take, name in zip(takes, midi_names, strict=True):
        with understanding(len(recording.rows)):
            files[name] = as_midi(take)
    for name, data in files.items():
        write_output(folder / name, [data], terminal.remark)
    try:
        for name in sorted(left_over):
            set_aside(folder / name, terminal.remark)
    except OSError as error:
        raise unwritable(folder, error) from error
    terminal.say(f"Wrote transcript.html, notes.csv and {len(takes)} MIDI file(s) in {folder}.", aside=aside)


def _play(
    recording: RecordedJournal, reel: Reel, library: Library, options: Options, wearer: str, with_gloves: bool
) -> None:
    from fipple.stage.replay_scene import ReplayScene

    environment.stay_offline()
    options = replace(
        options,
        journal=Path(os.devnull),
        boards=replace(options.boards, may_look=with_gloves),
        voice=replace(read_voice_settings("off", None, library), endpoint=None),
        scene=partial(ReplayScene, reel, with_gloves),
        instruments=False,
    )
    with open_local(options, recording.state, library, actor_named(wearer)) as room:
        room.show()
