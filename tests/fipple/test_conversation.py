"""What the learner's conversation shows of a take."""

from unittest.mock import MagicMock

from fipple.stage.conversation import Conversation
from fipple.studio.live.view import View
from manager.journal_lines import PracticeEndedLine, ProgressLine, SpeechLine
from tests.support.takes import state_of

REPORT = "Bars 1-12: 38 of 42 notes right. Bar 2: G4 for A4."
OF_A_TAKE = (ProgressLine(REPORT, 4), PracticeEndedLine(REPORT, 4, True))


def shown(teacher, *lines):
    conversation = Conversation(teacher)
    for line in lines:
        conversation.take_in(line)
    return [entry.text for entry in conversation.entries]


def test_with_a_teacher_the_stage_shows_only_its_words():
    assert shown("coach", SpeechLine("Go."), *OF_A_TAKE, SpeechLine("Good.")) == ["Go.", "Good."]


def test_with_no_teacher_the_stage_lists_the_reports():
    assert shown(None, *OF_A_TAKE) == [REPORT]


def test_the_studio_is_sent_no_report(library):
    view = View(outbox := MagicMock(), state_of(library.find("twinkle")))
    for line in OF_A_TAKE:
        view.hear_journal(line)
    outbox.send.assert_not_called()
