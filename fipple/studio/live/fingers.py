"""Sends a browser the fingers of its piano song, which are worked out in another process."""

import json
from concurrent.futures import Future

from fipple.studio.outbox import Outbox
from fipple.studio.workers import Worker
from music_machine import events
from songs.fingering.hints import hints_for
from songs.fingering.suggesting import fingers_for
from songs.score import Score


def fingers_of(song: Score) -> str:
    """As JSON: each note's place in quarter notes, its pitch, its finger, and whether that is suggested."""
    rows = [[place.quarters, place.pitch, *finger] for place, finger in fingers_for(song).items()]
    return json.dumps({"type": "fingers", "fingers": rows, "hints": hints_for(song)})


class BrowserFingers:
    def __init__(self, outbox: Outbox, worker: Worker) -> None:
        self._outbox, self._worker = outbox, worker
        self._song: Score | None = None
        self._job: Future[str] | None = None

    def follow(self, event: events.Event) -> None:
        if not isinstance(event, events.StateChanged) or event.state.song is self._song:
            return
        self._song, job, self._job = event.state.song, self._job, None
        if job:
            job.cancel()
            self._outbox.send("fingers", fingers=[], hints=[])
        if event.state.instrument == "piano":
            self._job = self._worker.submit(fingers_of, self._song)
            self._job.add_done_callback(self._show)

    def _show(self, job: Future[str]) -> None:
        if job is self._job and not job.cancelled() and not job.exception():
            self._outbox.put(job.result())
