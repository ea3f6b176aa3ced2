"""Learners with a history, and a board to work on."""

from functools import cache

from learner.notebook import Notebook
from learner.paths import repertoire_in
from learner.skills import DAY_S
from songs.library import Library
from tests.support.takes import Run, clean, state_of

START = 1_800_000_000
BOARD = """# Our board

Some *text*,\twith odd  spaces.

```fancy-kanban
---
title: Piano
fields:
  - name: status, type: Select, options: inbox|doing|done, label: State, default: inbox
  - name: title, type: Text, label: Piece
  - name: assignee, type: Text, label: Who
  - name: file, type: Link, label: Sheet
  - name: notes, type: Textarea, label: Remarks
---

| _id | Who | Piece | Sheet | State | Remarks |
|-----|-----|-------|-------|-------|---------|
| keep1 |  ann | a \\| b |   | doing |x<br>y|
{rows}
```

The end, with no line break"""
TUNE = "X:1\nT:Little | Tune\nM:4/4\nL:1/4\nK:C\n" + "CDEF|GAG2|FEDE|C4|GGAA|BBG2|EFGE|DDC2|\n"


def board_in(folder, *rows):
    (folder / ".obsidian").mkdir(parents=True, exist_ok=True)
    (folder / "tune.abc").write_text(TUNE)
    (board := folder / "board.md").write_text(BOARD.format(rows="\n".join(rows or [row()])))
    return board


def row(file="tune.abc", identity="card1", who="fipple", status="doing"):
    return f"| {identity} | {who} | Mine | {file} | {status} | my words |"


@cache
def played(wrong_bars=(), mode="off", song="twinkle"):
    """A review and its settings. Every note of those bars is left out."""
    state = state_of(Library(None).find(song), mode=mode)
    passage = state.passage()
    take = [
        blown for blown, note in zip(clean(passage), passage.notes, strict=True) if note.bar not in wrong_bars
    ]
    return Run(state, take).review, state


def workshop(learner, day, *takes, library=None):
    notebook = Notebook(learner, repertoire_in(library or Library(None)), lambda: START + day * DAY_S)
    notebook.write_note()
    for take in takes:
        notebook.add_take(*take)
    return notebook
