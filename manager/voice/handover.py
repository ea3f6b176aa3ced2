"""Gives the workshop what was heard."""

from pathlib import Path

from manager.context.news import Heard
from manager.dialogue.actions import Draft, VoiceBegan, VoiceDismissed
from manager.journal_lines import KeptAudioLine
from manager.voice.hearing import recordings
from manager.voice.hearing.turns import Turn
from manager.workshop.inbox import Inbox


def hand_over(
    news: VoiceBegan | Draft | VoiceDismissed | Turn, inbox: Inbox, kept_audio: Path | None
) -> None:
    if not isinstance(news, Turn):
        inbox.post(news)
        return
    inbox.post(Heard(news.text, round(news.last_word_s, 4)))
    if kept_audio:
        try:
            inbox.record(KeptAudioLine(str(recordings.keep(news.speech, kept_audio).resolve())))
        except (OSError, RuntimeError):
            inbox.notice(f"That turn's audio could not be kept. Check the space in {kept_audio}.")
