"""fipple songs list"""

import json

from fipple import terminal
from fipple.home.songs import open_library
from songs.finding import Wanted, matching

_FIELDS = ("title", "credit", "grade", "bars", "sections", "built_in", "written_for", "occasions")


def list_songs(wanted: Wanted, search: str, as_json: bool) -> None:
    entries = wanted.among(matching(open_library(), search))
    if as_json:
        songs = [{field: getattr(entry, field) for field in _FIELDS} for entry in entries]
        print(json.dumps({"songs": songs}, ensure_ascii=False))
        return
    terminal.say("Grade  Bars  For    Title" if entries else "No song matches. Ask for less.")
    for entry in entries:
        parts = f"{entry.sections} parts" if entry.sections > 1 else ""
        details = ", ".join(filter(None, (entry.credit, parts, *entry.occasions)))
        player = "any" if "wind" in entry.written_for else "piano"
        title = f"{entry.title}  ({details})" if details else entry.title
        terminal.say(f"{entry.grade:>5}  {entry.printed_bars:>4}  {player:<5}  {title}")
