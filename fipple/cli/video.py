"""fipple replay --video"""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from fipple import terminal
from fipple.film.cut import read_cut
from fipple.film.encoding import format_of
from fipple.film.filming import Film, make_film
from fipple.home.consent import voice_for
from fipple.home.learner_name import checked_name
from fipple.home.songs import open_library
from fipple.settings import outputs
from fipple.settings.soundfont import read_soundfont
from fipple.settings.voice import read_voice_settings
from fipple.workshop.show import record, show_of
from manager.journal.reading import RecordedJournal, read_recording
from manager.replay.reel import Reel
from manager.replay.transport import as_clock
from manager.script.opening import open_replayable
from manager.script.show import Show
from manager.voice.speaking.synthesiser import Synthesiser
from manager.voice.wire import VoiceSettings
from music_machine.audio.timbres.bank import bank_of
from songs.errors import BadInput
from songs.files import naming
from songs.library import Library


@dataclass(frozen=True)
class Video:
    path: Path
    begin: str | None
    end: str | None
    height: int
    kept_audio: bool


def run_video(source: Path, video: Video, learner: str | None, take: Path | None) -> None:
    kind, cut = format_of(video.path), read_cut(video.begin, video.end)
    outputs.check_file(video.path, source, take)
    library, learner, soundfont = open_library(), checked_name(learner), read_soundfont()
    voice = read_voice_settings("off", None, library)
    with naming(source):
        opened = open_replayable(source, library)
        if not isinstance(opened, RecordedJournal):
            show = show_of(opened, learner, library)
        elif learner or take:
            raise BadInput(
                f"--{'take' if take else 'learner'} is for scripts, and this is a journal. Leave it out."
            )
    if isinstance(opened, RecordedJournal):
        # What a learner was told is never sent to a speech server a second time.
        recording, voice = opened, replace(voice, endpoint=None)
    else:
        recording, voice = _acted(show, library, take), voice_for(voice, show.learner, show.written_for)
    with naming(source):
        reel = Reel(recording)
        cut = cut.within(reel.length_s)
    if recording.cut_short:
        terminal.remark(f"{source}: The last line was cut short, and is left out.")
    kept_in = source.parent if video.kept_audio and kind.sound_codec else None
    film = Film(reel, cut, kind, video.height, bank_of(soundfont), _synthesiser(voice, reel), kept_in)
    with terminal.bar("Filming") as progress:
        make_film(film, video.path, progress)
    terminal.say(
        f"Wrote {video.path}, which lasts {as_clock(cut.length_s)}.",
        aside=outputs.takes_standard_output(video.path),
    )


def _acted(show: Show, library: Library, take: Path | None) -> RecordedJournal:
    with tempfile.TemporaryDirectory(prefix="fipple-") as folder:
        record(show, library, journal := Path(folder, "show.jsonl"), take)
        return read_recording(journal)


def _synthesiser(settings: VoiceSettings, reel: Reel) -> Synthesiser | None:
    if not (settings.voice and any(line.speaker == "teacher" for line in reel.utterances)):
        return None
    return Synthesiser(settings.voice, settings.endpoint, terminal.Progress().show, terminal.remark)
