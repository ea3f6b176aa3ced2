"""How a lesson asks to be practised."""

from pydantic import BaseModel, ValidationError

from fipple.home.songs import file_meant
from learner.paths import lesson_meant
from music_machine.judging.passage import Hands
from music_machine.state import Instrument
from songs.errors import BadInput
from songs.files import naming, read_text
from songs.formats.lesson_note import properties_of
from songs.library import Library


class LessonSettings(BaseModel):
    instrument: Instrument | None = None
    hands: Hands = "both"
    mode: str = "off"
    tempo: float = 1.0
    confirmed: bool = True
    teach: str = ""


def lesson_settings(song: str | None, library: Library) -> LessonSettings:
    """For a song that is no lesson, the defaults."""
    if song and (on_a_path := lesson_meant(song, library)):
        return LessonSettings(instrument=on_a_path.path, mode="free_adaptive", teach=on_a_path.teach)
    if not song or not (path := file_meant(song, library)) or path.suffix.lower() != ".md":
        return LessonSettings()
    with naming(path):
        properties = properties_of(read_text(path))
        # Without its quotes, YAML takes off for false.
        properties |= {"mode": "off"} if properties.get("mode") is False else {}
        try:
            return LessonSettings.model_validate(properties if "fipple_lesson" in properties else {})
        except ValidationError as error:
            fault = error.errors()[0]
            raise BadInput(f"Its property {fault['loc'][0]} is wrong: {fault['msg']}. Correct it.") from error
