"""The records of a study as tidy tables, with what each column means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from manager.study.allocation import parts_for
from manager.study.protocol import Protocol
from manager.study.record import Answer, Deviation, Listened, Played, Record
from manager.study.schedule import day_of_training, meets_criterion, next_task

Row = dict[str, Any]

_WHO = {
    "study": "The protocol's name",
    "participant": "The participant's id",
    "simulated": "true if a simulated participant made this row, and no person",
}
_SEQUENCE = {"sequence": "The participant's conditions in their order, joined by >"}
_PART = {
    "condition": "The condition in which this song was, or would be, trained",
    "order": "The place of this condition and song in the participant's sequence, from 1",
    "song": "The song as the protocol names it, with its place in the list if it is there twice",
}
_WHERE = _WHO | _PART | {"phase": "The phase's name"}
_OF_NO_PART = "; start or end for the questions there, which have no condition, order or song"
_TAKE = {"take": "The take's number in its phase and part, from 1, counting any that were stopped"}
_AT = {"at": "When it ended, in local time with its offset (ISO 8601)"}
CODEBOOK: dict[str, dict[str, str]] = {
    "participants": _WHO
    | _SEQUENCE
    | {
        "slot": "Their place in the counterbalancing, from 1",
        "consented_at": "When they agreed, in local time with its offset (ISO 8601)",
        "finished": "true if they have done every phase and question",
        "takes": "How many takes they began",
        "deviations": "How many rows they have in deviations.csv",
    },
    "takes": _WHERE
    | _SEQUENCE
    | {"kind": "The phase's kind: pre_test, training, post_test or retention"}
    | _TAKE
    | {
        "accuracy": "From 0 to 1: the share of the notes that no slip spoiled. A wrong, missed or extra note "
        "counts whole, and one that is early, late, short or in another octave counts half. Of a stopped "
        "take, it covers only what was reached",
        "rating": "Fipple's rating, from 1 to 5",
        "completed": "false if it was stopped. The report leaves those out",
        "whole": "true if it had all the protocol's bars, at the protocol's tempo or faster, and four "
        "fifths of its notes could be heard",
        "met_criterion": "true if this take met the criterion. Empty where there is none",
        "notes_written": "The written notes that were judged",
        "notes_right": "Those that were played at the right pitch",
        "notes_on_time": "Those that began within 0.15 s of their beat. Empty where the music waited",
        "notes_guided": "Those at which the gloves pushed",
        "first_bar": "Counted as played, with repeats written out",
        "last_bar": "Counted likewise",
        "tempo": "As a multiple of the written tempo",
        "mode": "The name of the guidance that was set; study for settings of the protocol's own",
        "guidance_strength": "From 0 to 1, as comfort allowed. Empty if the gloves were off or paused",
        "gloves": "armed or held for real gloves; none if they were only drawn on the screen",
        "score_hidden": "true if the score was hidden at any time in the take",
        "listens": "How often they had heard the song in this phase before the take",
        "duration_s": "Seconds, with the count-in",
        "elapsed_s": "Seconds from the phase's first music to the end of the take",
        "days_since_training": "In retention, calendar days since their last take of training",
    }
    | _AT,
    "notes": _WHERE
    | _TAKE
    | {
        "note": "The row's number in its take, from 1",
        "bar": "Counted as played, with repeats written out",
        "score_id": "The written note's id in the score. Empty for an extra note",
        "written": "The written pitch, as a MIDI number. Empty for an extra note",
        "played": "The played pitch, as a MIDI number. Empty for a missed note",
        "written_onset_s": "Seconds from the take's first beat, at the take's tempo",
        "played_onset_s": "Seconds from the take's first beat",
        "written_length_s": "Seconds, at the take's tempo",
        "played_length_s": "Seconds for which it sounded. Empty if that is not known",
        "offset_s": "Seconds late; early is negative. Empty where the music waited",
        "pitch": "correct, octave_wrong, unrelated, missed or extra",
        "timing": "on_time, early or late. Empty where it was not judged",
        "right": "true if the written pitch was played, or the microphone left that in doubt",
        "guided": "true if the gloves pushed for this note",
        "fingers_guided": "How many fingers they pushed",
        "guidance_strength": "The strongest of those pushes, from 0 to 1",
        "score_hidden": "true if the score was hidden at this note",
    },
    "answers": _WHERE
    | {
        "phase": f"The phase after which it was asked{_OF_NO_PART}",
        "question": "The question's name",
        "text": "The question as it was put",
        "value": "The answer on a scale",
        "words": "The answer in words. An apostrophe is put before one that a spreadsheet would run",
        "skipped": "true if they chose not to answer",
    }
    | _AT,
    "deviations": _WHERE
    | {
        "phase": f"The phase in which it happened{_OF_NO_PART}",
        "kind": "stopped: a take, or a listening where those are limited, was stopped. "
        "comfort: the gloves were paused, resumed, changed in strength or kept from a finger. "
        "refused: a locked change was asked for, and not made. silent: nothing was heard in a take. "
        "gloves_held: real gloves stopped in a take. other_teacher: the model failed, or came back. "
        "fitting: the gloves were left unfitted, or they or the flute were fitted after the first take. "
        "resumed: a visit was broken off and taken up again. early: retention was tested before its day",
        "by": "participant (or whoever was at the screen), teacher, researcher or machine",
        "detail": "What happened",
    }
    | _AT,
}


@dataclass(frozen=True)
class Tables:
    protocol: Protocol
    records: Sequence[Record]

    def rows(self, table: str) -> Iterator[Row]:
        making = {
            "participants": self._participant,
            "takes": self._takes,
            "notes": self._notes,
            "answers": self._answers,
            "deviations": self._deviations,
        }[table]
        for record in self.records:
            who = self._who(record)
            parts = {
                part.order: {"condition": part.condition, "order": part.order, "song": self._song(part.song)}
                for part in parts_for(self.protocol, record.enrolment.slot)
            }
            for row in making(record):
                whole = row | who | parts.get(row.get("order") or 0, dict.fromkeys(_PART))
                yield {column: whole[column] for column in CODEBOOK[table]}

    def _who(self, record: Record) -> Row:
        enrolment = record.enrolment
        return {
            "study": self.protocol.name,
            "participant": enrolment.participant,
            "simulated": enrolment.simulated,
            "sequence": ">".join(part.condition for part in parts_for(self.protocol, enrolment.slot)),
        }

    def _song(self, index: int) -> str:
        song = self.protocol.songs[index]
        if sum(other.song == song.song for other in self.protocol.songs) == 1:
            return song.song
        return f"{song.song} ({index + 1})"

    def _participant(self, record: Record) -> Iterator[Row]:
        yield {
            "slot": record.enrolment.slot + 1,
            "consented_at": record.enrolment.at,
            "finished": next_task(self.protocol, record) is None,
            "takes": len(record.all(Played)),
            "deviations": len(record.all(Deviation)),
        }

    def _takes(self, record: Record) -> Iterator[Row]:
        phases = {phase.name: phase for phase in self.protocol.phases}
        trained_on, so_far = day_of_training(self.protocol, record), Record(record.enrolment)
        for entry in record.entries:
            so_far.add(entry)
            if isinstance(entry, Played):
                phase, takes = phases[entry.phase], so_far.during(Played, entry.order, entry.phase)
                is_later = trained_on is not None and phase.kind == "retention"
                yield (
                    vars(entry)
                    | vars(entry.facts)
                    | {
                        "kind": phase.kind,
                        "take": len(takes),
                        "met_criterion": meets_criterion(phase, takes) if phase.criterion else None,
                        "listens": len(so_far.during(Listened, entry.order, entry.phase)),
                        "days_since_training": (entry.at.date() - trained_on).days
                        if trained_on and is_later
                        else None,
                    }
                )

    def _notes(self, record: Record) -> Iterator[Row]:
        for take in self._takes(record):
            for number, note in enumerate(take["notes"], 1):
                yield take | vars(note) | {"note": number}

    def _answers(self, record: Record) -> Iterator[Row]:
        for answer in record.all(Answer):
            yield vars(answer) | {"skipped": answer.value is None and answer.words is None}

    def _deviations(self, record: Record) -> Iterator[Row]:
        return map(vars, record.all(Deviation))
