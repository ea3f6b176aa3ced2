"""The coach's last words of a lesson."""

from collections import Counter

from manager.functions.calls import Remember
from manager.teachers.coach import feedback
from manager.teachers.coach.next_step import as_hard
from manager.teachers.coach.pupil import Pupil
from manager.teachers.coach.turn import Turn

_WORTH_COUNTING = 0.6


def sum_up(turn: Turn, pupil: Pupil) -> None:
    """What was gained, and what to practise."""
    if not (takes := pupil.takes_of_songs):
        return
    title = Counter(song for song, _ in reversed(takes)).most_common(1)[0][0]
    last = next(review for song, review in reversed(takes) if song == title)
    first = next(
        review for song, review in takes if song == title and (as_hard(last, review) or review is last)
    )
    count, bars = len(last.heard_notes), last.bar_names.span(last.segment, goes_on=True)
    if not last.heard_enough:
        turn.say(f"Today you played {bars} of {title}, though I could not hear all of it.")
    elif last.notes_right > first.notes_right and turn.here.child:
        turn.say(f"Today you got better at {title}!")
    elif last.notes_right > first.notes_right:
        turn.say(
            f"Today {bars} of {title} went from {first.notes_right} to {last.notes_right} of "
            f"{count} notes right."
        )
    elif last.accuracy < _WORTH_COUNTING:
        turn.say(f"Today you made a start on {bars} of {title}, and found out where it is hard.")
    else:
        right = feedback.how_many(last.notes_right, count, turn)
        turn.say(f"Today you played {bars} of {title} with {right} notes right.")
    if last.mistakes:
        weakest = last.bar_names.span(feedback.weakest_bars(last), goes_on=True)
        homework = f"Practise {weakest} of {title} slowly, a few minutes each day."
    else:
        homework = f"Play {bars} of {title} once each day, so that it stays with you."
    turn.call(Remember(about="assigned", text=homework[:400]))
    turn.say(homework)
    pupil.homework = homework
