"""The record of a workshop: JSON Lines, each with `t` and `event`."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from manager import report
from music_machine import events
from music_machine.events import Event
from music_machine.haptics.gloves import Guide
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.practice.review import Verdict
from songs.errors import BadInput

FORMAT_VERSION = 1
_SHORTEST_REAL_KEY = 8

Line = dict[str, Any]


class Journal:
    """Watchers get every line that is written, so the terminal and the stage show what the file holds."""

    def __init__(self, path: Path, secret: str = "") -> None:
        self.path = path
        self._secret = secret if len(secret) >= _SHORTEST_REAL_KEY else ""
        self._watchers: list[Callable[[Line], None]] = []
        self._lock = threading.RLock()
        self._last_s = 0.0
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            _set_aside(path)
            self._file = path.open("w", encoding="utf-8", errors="replace", newline="\n", buffering=1)
        except OSError as error:
            raise BadInput(
                f"Cannot write the journal {path} ({error.strerror}). Give --journal another path."
            ) from error

    def watch(self, watcher: Callable[[Line], None]) -> None:
        self._watchers.append(watcher)

    def begin(self, **fields: Any) -> None:
        started = datetime.now(UTC).isoformat(timespec="seconds")
        self.write(0.0, "journal", {"version": FORMAT_VERSION, "started": started, **fields})

    def write(self, at_s: float, event: str, fields: dict[str, Any]) -> None:
        with self._lock:
            self._last_s = max(self._last_s, at_s)
            line = {"t": round(self._last_s, 4), "event": event, **self._without_secret(fields)}
            for watcher in self._watchers:
                watcher(line)
            if self._file.closed:
                return
            try:
                self._file.write(json.dumps(line, ensure_ascii=False) + "\n")
            except OSError as error:
                self.close()
                text = (
                    f"The journal has stopped ({error.strerror}). Free some space before the next workshop."
                )
                self.write(at_s, "notice", {"text": text})

    def write_event(self, event: Event) -> None:
        self.write(event.at_s, *_line_of(event))

    def close(self) -> None:
        with self._lock, suppress(OSError):
            self._file.close()

    def _without_secret(self, value: Any) -> Any:
        """A server's error message or a learner's paste may hold the key."""
        if not self._secret:
            return value
        if isinstance(value, str):
            return value.replace(self._secret, "[key]")
        if isinstance(value, dict):
            return {self._without_secret(key): self._without_secret(item) for key, item in value.items()}
        return [self._without_secret(item) for item in value] if isinstance(value, list) else value


def _set_aside(path: Path) -> None:
    """An earlier file of the same name is kept, under a number."""
    if path.is_file() and not path.is_symlink() and path.stat().st_size:
        spares = (path.with_name(f"{path.stem}.{number}{path.suffix}") for number in count(1))
        path.rename(next(spare for spare in spares if not spare.exists()))


def _line_of(event: Event) -> tuple[str, dict[str, Any]]:
    match event:
        case Guide():
            return "guide", {"finger": event.finger, "direction": event.direction, "strength": event.strength}
        case NoteOn() | NoteOff():
            loudness = round(event.loudness, 3) if isinstance(event, NoteOn) else 0
            return "input", {"pitch": event.pitch, "loudness": loudness, "at_s": round(event.at_s, 6)}
        case events.Judged(finding=finding):
            return "note" if isinstance(finding, Verdict) else "rest", finding.to_json()
        case events.PlayheadMoved():
            return "playhead", {"position": event.position}
        case events.PracticeStarted():
            return "practice_started", {"origin_s": round(event.origin_s, 6)}
        case events.Progress(review=review):
            return "progress", {"report": report.describe(review), "bars_left": event.bars_left}
        case events.PracticeEnded(review=review):
            fields = {
                "report": report.describe(review),
                "rating": review.rating,
                "completed": review.completed,
            }
            return "practice_ended", fields
        case events.ReferenceStarted():
            return "reference_started", {"origin_s": round(event.origin_s, 6)}
        case events.ReferenceEnded():
            return "reference_ended", {"completed": event.completed}
        case events.Notice():
            return "notice", {"text": event.text}
        case events.StateChanged(state=state):
            return "settings", {
                "song": state.song.title,
                "bars": [state.segment.first_bar, state.segment.last_bar],
                "tempo_multiplier": state.tempo_multiplier,
                "mode": state.mode,
                "haptics": state.haptics.model_dump(mode="json"),
                "strength_allowed": state.strength_allowed,
                "overlay": state.overlay,
                "score_hidden": state.score_hidden,
                "levels": {channel: vars(level) for channel, level in state.levels.items()},
                "activity": state.activity,
            }
