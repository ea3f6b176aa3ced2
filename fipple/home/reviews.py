"""Reviews a take that is in a file, and keeps it for a learner."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fipple.home.learner_files import recordings_of, saving_for
from fipple.home.recorded_takes import digest_of, takes_of
from manager.context.recording_report import summary_of
from music_machine.judging.passage import Passage
from music_machine.listening.sound_file import is_sound
from music_machine.state import Instrument, MachineState, arranged_for
from music_machine.whole_take.recording import Recording, read_recording
from music_machine.whole_take.result import WholeReview
from music_machine.whole_take.reviewing import review_take
from music_machine.whole_take.written_pitch import as_written
from songs.score import Score
from songs.winds import WINDS

if TYPE_CHECKING:
    from learner.notebook import Notebook


@dataclass(frozen=True)
class Reviewed:
    """A take from a file, with its review and what it was reviewed against."""

    take: Path
    score: Score
    instrument: Instrument
    recording: Recording
    review: WholeReview

    def to_json(self) -> dict[str, Any]:
        said = {"summary": summary_of(self.review), "warnings": self.recording.warnings}
        return {"title": self.score.title, **self.review.to_json(), **said}

    def keep(self, name: str, notebook: "Notebook") -> tuple[Path, str | None]:
        """Its file and, if it could be judged, its identity in the store."""
        from fipple.export.midi import PIANO_PROGRAM, recording_as_midi

        midi = recording_as_midi(self.recording, PIANO_PROGRAM) if is_sound(self.take) else None
        with saving_for(notebook.learner):
            kept = recordings_of(name).keep(self.take, midi)
            data = kept.read_bytes()
        if self.review.evidence != "enough":
            return kept, None
        notebook.repertoire(self.score.piece)
        for take in takes_of(data, notebook.learner):
            if take.piece == self.score.piece:
                return kept, take.id
        state = MachineState(self.score, self.score.whole, instrument=self.instrument)
        return kept, notebook.add_take(self.review, state, digest_of(data))


def review_file(
    written: Score,
    take: Path,
    instrument: Instrument | None,
    progress: Callable[[float], None] = lambda _: None,
) -> Reviewed:
    if is_sound(take):
        from music_machine.listening.takes import hear_take

        heard = hear_take(take, written, instrument, progress)
        score, recording, review = heard.score, heard.recording, heard.review()
    else:
        score, wind = arranged_for(instrument or "piano", written), WINDS.get(instrument or "")
        recording = as_written(
            read_recording(take, wind is not None if instrument else None, score), score, wind
        )
        review = review_take(Passage(score, score.whole, 1.0), recording, wind)
    return Reviewed(
        take, score, instrument or ("piano" if score.parts[0].staves > 1 else "flute"), recording, review
    )
