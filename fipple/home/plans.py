"""From a song, a score's file or a picture of one, to lessons in a folder."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from fipple import terminal
from fipple.home.learner_files import saving_for
from fipple.home.learners import plans_of
from fipple.home.songs import kept_in
from fipple.settings import environment, outputs
from learner.placing import place_song
from learner.planning.files import folder_for, write_plan
from learner.planning.plan import Plan, Pupil
from learner.planning.planner import likely_instrument, plan_for
from music_machine.state import Instrument
from songs.errors import BadInput
from songs.files import naming, read_text, write_whole
from songs.importing import read_song
from songs.library import Library
from songs.score import Score

if TYPE_CHECKING:
    from learner.store.learner import Learner

PICTURES = (".pdf", ".png", ".jpg", ".jpeg", ".webp", ".heic")
_READING_TAKES_S = 180


@dataclass(frozen=True)
class Planning:
    """Plans the lessons of a piece for one learner, and writes them to a folder."""

    learner: "Learner | None" = None
    instrument: Instrument | None = None
    level: str | None = None
    library: Library | None = None
    """Where a learner's pieces are kept."""

    @property
    def home(self) -> Path:
        return plans_of(self.learner.name if self.learner else None)

    def of_score(self, score: Score, folder: Path | None, confirmed: bool = True) -> tuple[Plan, list[Path]]:
        """With no folder, the lessons go among the learner's own."""
        if self.library and confirmed:
            score = kept_in(self.library, score, with_its_tempo=True)
        if self.learner and score.title in self.learner.unplaced_titles():
            place_song(self.learner, score)
        instrument = self.instrument or likely_instrument(score)
        pupil = Pupil.of(self.learner, score.piece, instrument) if self.learner else Pupil()
        plan = replace(
            plan_for(score, instrument, replace(pupil, level=self.level or pupil.level)), confirmed=confirmed
        )
        folder = folder or folder_for(plan, self.home)
        with saving_for(self.learner):
            files = write_plan(plan, folder, terminal.remark, private=outputs.is_in_data_folder(folder))
            if self.learner:
                plan.keep_for(self.learner, files)
        return plan, files

    def of_file(self, file: Path, folder: Path, for_piano: bool = False) -> tuple[Plan, list[Path]]:
        if for_piano and not self.instrument:
            return replace(self, instrument="piano").of_file(file, folder)
        if file.suffix.lower() in PICTURES:
            return self.of_score(self.read_picture(file, folder)[0], folder, confirmed=False)
        return self.of_score(read_song(file, every_part=True), folder)

    def read_picture(self, file: Path, folder: Path) -> tuple[Score, list[str]]:
        return _read_picture(file, folder, self.learner.name if self.learner else None)


def _read_picture(file: Path, folder: Path, learner: str | None) -> tuple[Score, list[str]]:
    """The score and the doubts about it.
    A reading that is in the folder already is used, with its corrections."""
    from fipple.export.check_page import check_places, write_checks
    from fipple.home.consent import gate_for
    from fipple.settings.model import read_server
    from learner.board.work import READING
    from manager.score_reading.pages import pages_of
    from manager.score_reading.reading import checked, read_pages

    kept = folder / READING
    with naming(file):
        pages = pages_of(file)
        check_places(file, pages, folder)
        source = f"% Read by a model from picture {hashlib.sha256(file.read_bytes()).hexdigest()[:12]}\n"
        if kept.is_symlink() or kept.exists():
            if kept.is_symlink() or source not in (text := read_text(kept)):
                raise BadInput(
                    f"{kept} was not read from this picture. Move it away, or choose another folder."
                )
            reading = checked(text, file.stem)
        elif server := read_server(gate_for(learner)):
            model = environment.variable("FIPPLE_VISION_MODEL") or server.model
            server = replace(server, model=model, patience_s=max(server.patience_s, _READING_TAKES_S))
            reading = read_pages(pages, server, file.stem)
            text = source + reading.abc
            if "\nT:" not in text:
                text = text.replace("\nK:", f"\nT:{reading.score.title}\nK:", 1)
        else:
            raise BadInput(
                "A PDF or photo needs a vision model, and none is set. "
                "Set OPENAI_API_KEY or OPENAI_BASE_URL, or use MusicXML, MXL, MIDI or ABC, which need none."
            )
    try:
        if not kept.exists():
            write_whole(kept, text.encode(), private=outputs.is_in_data_folder(folder))
        write_checks(reading, pages, folder)
    except OSError as error:
        raise BadInput(
            f"Cannot write in {folder} ({error.strerror}). Free some space, or choose another folder."
        ) from error
    return reading.score, reading.doubts
