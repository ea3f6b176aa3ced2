"""fipple doctor"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from fipple import terminal
from fipple.doctor import devices, models, teacher
from fipple.doctor.finding import Finding
from songs.errors import BadInput


def run_doctor(ports: tuple[str, ...], as_json: bool) -> None:
    checks: dict[str, Callable[[], Iterator[Finding]]] = {
        "sound": devices.check_sound,
        "timbre": devices.check_timbre,
        "microphone": devices.check_microphone,
        "midi": devices.check_midi,
        "serial": partial(devices.check_serial, ports),
        "hearing": models.check_hearing,
        "voice": models.check_voice,
        "meaning": models.check_meaning,
        "teacher": teacher.check_teacher,
    }
    report = []
    for part, check in checks.items():
        for finding in _findings(check):
            report.append({"part": part, **vars(finding)})
            if not as_json:
                terminal.say(f"{part:<11}{finding.status:<9}{finding.text}")
    if as_json:
        print(json.dumps({"checks": report}, ensure_ascii=False))


def _findings(check: Callable[[], Iterator[Finding]]) -> list[Finding]:
    findings: list[Finding] = []
    try:
        with _drivers_hushed():
            findings.extend(check())
    except BadInput as problem:
        findings.append(Finding("problem", str(problem)))
    return findings


@contextmanager
def _drivers_hushed() -> Iterator[None]:
    """ALSA and JACK print pages about every device that is not there."""
    kept = os.dup(2)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
