"""fipple study"""

import math
from dataclasses import replace
from datetime import date
from importlib.resources import files
from pathlib import Path

from fipple import terminal
from fipple.home.songs import open_library
from fipple.settings import outputs
from fipple.study import exporting
from fipple.study.folder import Pilot, StudyFolder, checked_id
from fipple.study.protocol_file import name_in, open_study
from fipple.workshop.local import Options
from manager.study import simulation
from manager.study.allocation import cycle_length, parts_for
from manager.study.protocol import Protocol
from manager.study.record import Deviation, Played
from manager.study.schedule import due_on, next_task
from manager.voice.hearing.turns import Addressing
from songs.errors import BadInput
from songs.outputs import write_output

MOST_SIMULATED = 500
_LARGEST_EFFECT = 0.5


def write_example(output: Path | None) -> None:
    text = files("manager.study").joinpath("example.yaml").read_text(encoding="utf-8")
    if output is None:
        print(text, end="")
        return
    outputs.check_file(output)
    write_output(output, [text.encode()], terminal.remark, private=False)
    terminal.say(
        f"Wrote {output}. Pilot it with: fipple study simulate {output} --participants 12",
        aside=outputs.takes_standard_output(output),
    )


def check(file: Path) -> None:
    study, _ = open_study(file, open_library())
    protocol = study.protocol
    StudyFolder(protocol.name).require_unchanged(study)
    terminal.say(f"{file} is sound. Every {cycle_length(protocol)} participants are balanced. The first get:")
    for slot in range(cycle_length(protocol)):
        parts = (
            f"{part.condition} with {study.states[part.song].song.title}, {study.states[part.song].where}"
            for part in parts_for(protocol, slot)
        )
        terminal.say(f"{slot + 1:3}. {'; then '.join(parts)}")


def run(file: Path, participant: str, listen: Addressing | None, early: bool, options: Options) -> None:
    from fipple.settings.voice import read_voice_settings
    from fipple.study.running import Visit

    participant, library = checked_id(participant), open_library()
    study, text = open_study(file, library)
    if not options.headless:
        from fipple.stage.display import require_screen

        require_screen()
        options = replace(options, voice=read_voice_settings(listen, None, library))
    Visit(study, text, library, participant, options, early).run()


def simulate(file: Path, participants: int, planted: list[str], seed: int | None) -> None:
    if not 1 <= participants <= MOST_SIMULATED:
        raise BadInput(f"--participants {participants} is out of range. Give 1 to {MOST_SIMULATED}.")
    library = open_library()
    study, _ = open_study(file, library)
    protocol = study.protocol
    effects = dict(_effect_in(text, protocol) for text in planted)
    pilot = Pilot(
        fingerprint=protocol.fingerprint, seed=protocol.seed if seed is None else seed, effects=effects
    )
    with terminal.bar("Simulating") as progress:
        for slot in range(participants):
            record = simulation.simulate(study, library, slot, pilot.seed, effects)
            pilot.people.append((record.enrolment, record.entries))
            progress((slot + 1) / participants)
    StudyFolder(protocol.name).keep_pilot(pilot)
    takes = sum(len(record.all(Played)) for record in pilot.records)
    terminal.say(
        f"Simulated participants: {participants}, with {takes} takes and {'an' if effects else 'no'} effect "
        f"planted. See them with: fipple study export {file} -o DIR"
    )
    if protocol.needs_a_model:
        terminal.remark("The coach stood in for the model, so its prompts were not tried.")


def _effect_in(text: str, protocol: Protocol) -> tuple[str, float]:
    name, _, number = text.partition("=")
    try:
        size = float(number)
    except ValueError:
        size = math.nan
    if name not in protocol.conditions or not abs(size) <= _LARGEST_EFFECT:
        raise BadInput(
            f"--effect {text[:60]!r} is not a condition with a size of up to {_LARGEST_EFFECT} either way. "
            f"Write it like {[*protocol.conditions][-1]}=0.1."
        )
    return name, size


def export(file: Path, place: Path, only_real: bool) -> None:
    study, _ = open_study(file, None)
    protocol, folder = study.protocol, StudyFolder(study.protocol.name)
    folder.require_unchanged(study)
    exporting.check_place(place, file)
    people, pilot = folder.records(), Pilot() if only_real else folder.pilot(protocol)
    if not (people or pilot.people):
        raise BadInput(f"Nobody has taken part in {protocol.name} as it is now. Run or simulate it first.")
    exporting.export(folder, protocol, people, pilot, place)
    terminal.say(
        f"Participants: {len(people)} real, {len(pilot.people)} simulated. Open {place / exporting.REPORT}"
    )
    if people and pilot.people:
        terminal.remark(
            "The tables have both, told apart by the column simulated. --real leaves the pilot out."
        )


def status(file: Path) -> None:
    study, _ = open_study(file, None)
    protocol, folder = study.protocol, StudyFolder(study.protocol.name)
    folder.require_unchanged(study)
    records = folder.records()
    for record in records:
        participant, where = record.enrolment.participant, "finished"
        if task := next_task(protocol, record):
            due = due_on(task, protocol, record)
            late = " (overdue)" if due and due < date.today() else ""
            where = (
                f"{task.phase.name} is due on {due}{late}"
                if due
                else f"part {task.part.order}, {task.place[1]}"
            )
        counts = f"takes: {len(record.all(Played))}, deviations: {len(record.all(Deviation))}"
        terminal.say(f"{participant}: {where}; {counts}; wears the gloves as {folder.wearer(participant)}")
    terminal.say(f"Enrolled: {len(records)}. Withdrawn: {folder.register().withdrawn}.")


def withdraw(file: Path, participant: str, sure: bool) -> None:
    from fipple.study import withdrawal

    participant, folder = checked_id(participant), StudyFolder(name_in(file))
    if not folder.folder_of(participant).exists():
        raise BadInput(
            f"{folder.name} has no participant {participant}. See them with: fipple study status {file}"
        )
    if not sure and terminal.ask(f"Delete all of {participant}'s data for good? Type yes:") not in (
        "y",
        "yes",
    ):
        raise BadInput("Nothing was deleted. Type yes, or add --yes.")
    with folder.reserved_for(participant):
        for line in withdrawal.withdraw(folder, participant):
            terminal.say(line)
