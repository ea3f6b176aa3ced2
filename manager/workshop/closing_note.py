"""Asks a model for the note that closes a workshop. If it gives none, Fipple's own note stands."""

from contextlib import suppress

from learner.notebook import Notebook
from manager.functions.calls import Remember
from manager.journal_lines import ClosingNoteLine
from manager.reply.reply import Reply, Step
from manager.teachers.interface import Call, NoteWriter, Request, TeacherFailed, Text, Usage
from songs.errors import BadInput

_PARTS = ("assigned", "carry_forward")


def write_closing_note(teacher: NoteWriter, request: Request, notebook: Notebook) -> ClosingNoteLine:
    reply, tokens = Reply(iter(map(str, range(100)))), 0
    note: dict[str, str] = {}
    with suppress(TeacherFailed, BadInput):
        notebook.learner.profile()  # Nothing is sent of a learner who has been deleted.
        for piece in teacher.write_note(request):
            if isinstance(piece, Usage):
                tokens += piece.prompt_tokens + piece.reply_tokens
            elif isinstance(piece, Text | Call):
                reply.add(piece)
        reply.end()
        calls = (step.command for step in reply.steps if isinstance(step, Step))
        note = {
            call.about: call.text for call in calls if isinstance(call, Remember) and call.about in _PARTS
        }
    for about, text in note.items():
        notebook.remark_in_closing(about, text)
    return ClosingNoteLine(note.get("assigned", ""), note.get("carry_forward", ""), tokens)
