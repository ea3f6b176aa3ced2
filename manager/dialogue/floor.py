"""Whether the learner is speaking, and what is held back for as long as they are."""

from manager.context.news import Heard
from manager.dialogue.actions import Action, Draft, FreeGloves, HoldSpeech, Record, VoiceBegan, VoiceDismissed
from manager.journal_lines import DraftLine, VoiceBeganLine, VoiceDismissedLine

Voice = VoiceBegan | Draft | VoiceDismissed


class Floor:
    """Knows whether the learner is speaking, and holds speech and gloves back meanwhile."""

    def __init__(self) -> None:
        self.taken = False
        self._gloves_freed = False
        self._draft: Heard | None = None

    def follow(self, voice: Voice) -> list[Action]:
        if isinstance(voice, VoiceBegan):
            return [Record(VoiceBeganLine()), *self._change(voice.cuts_in, voice.frees_gloves)]
        if isinstance(voice, Draft):
            self._draft = Heard(voice.text)
            return [Record(DraftLine(voice.text)), *self._change(True, self._gloves_freed)]
        released = self.give_back()
        return [Record(VoiceDismissedLine()), *released] if released else []

    def give_back(self) -> list[Action]:
        self._draft = None
        return self._change(False, False)

    def take_draft(self) -> Heard | None:
        draft, self._draft = self._draft, None
        return draft

    def _change(self, taken: bool, gloves_freed: bool) -> list[Action]:
        changes: list[Action] = [HoldSpeech(taken)] if taken != self.taken else []
        changes += [FreeGloves(gloves_freed)] if gloves_freed != self._gloves_freed else []
        self.taken, self._gloves_freed = taken, gloves_freed
        return changes
