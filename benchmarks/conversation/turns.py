"""Plays lines to the coach, each in a fresh workshop, and writes what it did as JSON.

It uses only what release 0.1 has too, so that the same file can measure that release's coach.
"""

import json
import sys
from dataclasses import replace

from songs.library import Library
from tests.support.lessons import Room
from tests.support.takes import clean, state_of

HELP = {"off": 0, "fixed_adaptive": 1, "free_adaptive": 2, "hint": 2, "force": 3}
CHANGE_NOTHING = ("Wait", "PointAt", "Remember", "InterruptSession")
NAMES = {
    **dict.fromkeys(("PlayReference", "Demonstrate"), "listen"),
    **dict.fromkeys(("StartSession", "StartRoutine", "StartLadder", "StartLesson"), "start"),
    **dict.fromkeys(("MakeExercise", "LoadSightReading"), "exercise"),
}
WRONG_NOTE_IN_BAR_3 = 8


def names_of(call, state, song):
    """Every word that would describe this change. A call that changes nothing has none."""
    given = call["arguments"]
    match call["name"]:
        case "ModifyTempo" if (tempo := given["tempo_multiplier"]) != state.tempo_multiplier:
            ways = ["slower", "easier"] if tempo < state.tempo_multiplier else ["faster", "harder"]
            return [f"tempo={100 * tempo:.0f}", *ways]
        case "SelectSegment":
            bars = song.segment(given["begin"], given["end"])
            ways = ["fewer_bars", "easier"] if len(bars) < len(state.segment) else []
            return (
                [f"bars={bars.first_bar}-{bars.last_bar}", "other_bars", *ways]
                if bars != state.segment
                else []
            )
        case "SetHapticMode":
            more = HELP.get(given["mode"], 2) > HELP.get(state.mode, 2)
            return [f"mode={given['mode']}", *(["more_help", "easier"] if more else ["less_help", "harder"])]
        case "LoadSong":
            return [f"song={given['song_title'].replace(' ', '_')}"]
        case "SelectHands" | "SetInstrument" | "SetPartner":
            return [f"{name}={given[name]}" for name in ("hands", "instrument", "partner") if name in given]
        case "HideScore" if given["state"] != state.score_hidden:
            return ["hide", "harder"] if given["state"] else ["show", "easier"]
        case "ToggleVisual" if given["state"] != state.overlay:
            return ["overlay_on" if given["state"] else "overlay_off"]
        case "SetVolume":
            level = state.levels[given["channel"]]
            if given.get("muted") not in (None, level.muted):
                return ["metronome_off" if given["muted"] else "metronome_on"]
            if given.get("volume") not in (None, level.volume):
                return ["louder" if given["volume"] > level.volume else "quieter"]
        case "SetVoiceSpeed":
            return ["voice_slower" if given["speed"] < state.voice_speed else "voice_faster"]
        case name if name not in (*CHANGE_NOTHING, "ModifyTempo", "HideScore", "ToggleVisual"):
            return [NAMES.get(name, name)]
    return []


def played(library, before, line):
    """The coach's first reply: what follows a take or a reference is no longer an answer to the line."""
    notes = clean(state_of(library.find("twinkle")).passage())
    take = [replace(note, pitch=69) if n == WRONG_NOTE_IN_BAR_3 else note for n, note in enumerate(notes)]
    room = Room(library, take=take)
    room.say(*before)
    state, seen = room.state, len(room.lines)
    room.say(line)
    changes, speech = [], []
    for row in (each if isinstance(each, dict) else each.to_json() for each in room.lines[seen:]):
        if row["event"] == "speech":
            speech.append(row["text"])
        elif row["event"] == "call" and row["name"] == "Wait":
            break
        elif row["event"] == "call" and row["ok"] and (names := names_of(row, state, room.state.song)):
            changes.append(names)
    if getattr(room.state, "paused", False) or room.state.strength_allowed < 1:
        changes.append(["gloves_freed"])
    return {"changes": changes, "speech": " ".join(speech)}


if __name__ == "__main__":
    songs = Library(None)
    json.dump([played(songs, before, line) for before, line in json.load(sys.stdin)], sys.stdout)
