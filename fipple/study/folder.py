"""What the data folder keeps of one study.

studies/NAME/study.json, protocol.yaml     the design that people were enrolled under
studies/NAME/people/ID/record.jsonl        all that one person has done
studies/NAME/pilot.json                    the latest simulation
"""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel

from fipple import terminal
from fipple.settings import environment
from manager.study import record as records
from manager.study.checking import Study
from manager.study.protocol import Protocol
from manager.study.record import ENTRY, Enrolment, Entry, Record, local_time
from manager.study.simulation import ID_PREFIX
from songs.errors import BadInput
from songs.files import flush_to_disk, make_folder, naming, unreserved, write_whole
from songs.outputs import open_output, unwritable

FORMAT_VERSION = 1
_ID = re.compile(r"[A-Za-z]{0,3}[-_]?[0-9][A-Za-z0-9_-]{0,15}")
_PATIENCE_S = 30
Stored = TypeVar("Stored", bound=BaseModel)


class Register(BaseModel):
    version: int = FORMAT_VERSION
    fingerprint: str = ""
    pieces: list[str] = []
    withdrawn: int = 0
    exports: list[str] = []
    """The folders that a withdrawal must reach too."""


class Pilot(BaseModel):
    version: int = FORMAT_VERSION
    fingerprint: str = ""
    seed: int = 0
    effects: dict[str, float] = {}
    people: list[tuple[Enrolment, list[Entry]]] = []

    @property
    def records(self) -> list[Record]:
        return [Record(enrolment, entries) for enrolment, entries in self.people]


def checked_id(participant: str) -> str:
    if not _ID.fullmatch(participant := participant.strip()):
        raise BadInput(
            "--participant takes an id and never a name: a number, with up to three letters before it. "
            "Give one such as P01."
        )
    if participant.upper().startswith(ID_PREFIX):
        raise BadInput(
            f"Ids that begin with {ID_PREFIX} are for simulated participants. Give one such as P01."
        )
    return participant


def _read_aloud(participant: str) -> str:
    """The same for P1, p01 and P-001."""
    return re.sub(r"^([a-z]*)[-_]?0*(?=[0-9])", r"\1", participant.casefold())


class StudyFolder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.path = environment.home() / "studies" / unreserved(name.casefold())
        self._journals = environment.home() / "journals"

    def folder_of(self, participant: str) -> Path:
        return self.path / "people" / unreserved(participant.casefold())

    def wearer(self, participant: str) -> str:
        """The name that gloves are fitted to. Another study's P01 has other hands."""
        return f"{participant.upper()}-{hashlib.sha256(self.name.casefold().encode()).hexdigest()[:4]}"

    def register(self) -> Register:
        return _read(self.path / "study.json", Register)

    @contextmanager
    def changing(self) -> Iterator[Register]:
        """One process at a time."""
        with _holding(
            self.path / "study.lock", _PATIENCE_S, "Another Fipple is busy with this study. Try again."
        ):
            yield (register := self.register())
            _write(self.path / "study.json", register.model_dump_json(indent=1))

    @contextmanager
    def reserved_for(self, participant: str) -> Iterator[None]:
        """Its lock is taken before they consent, so it does not bear their id."""
        busy = f"{participant} is taking part in another window. Close that one first."
        name = hashlib.sha256(participant.casefold().encode()).hexdigest()[:8]
        with _holding(path := self.path / "locks" / f"{name}.lock", 0, busy):
            yield
            if not self.folder_of(participant).exists():
                with suppress(OSError):
                    path.unlink()

    def require_unchanged(self, study: Study) -> None:
        register, pieces = self.register(), [state.song.piece for state in study.states]
        if self._record_files() and (
            register.fingerprint != study.protocol.fingerprint or (pieces and pieces != register.pieces)
        ):
            raise BadInput(
                f"People have begun {self.name} with another design or other music, so only its wording may "
                f"change. Go back to {self.path / 'protocol.yaml'}, or give the new study another name."
            )

    def require_new(self, participant: str) -> None:
        """Somebody who comes back must not be enrolled again for want of a zero."""
        for known in (record.enrolment.participant for record in self.records()):
            if _read_aloud(known) == _read_aloud(participant):
                raise BadInput(
                    f"{participant} is too like {known}, who is enrolled. "
                    f"Give {known} to go on with them, or another number for somebody new."
                )

    def enrol(self, participant: str, study: Study, text: str, consent: str) -> Record:
        """They get the first free slot, so whoever follows a withdrawal restores the balance."""
        with self.changing() as register:
            self.require_unchanged(study)
            register.fingerprint = study.protocol.fingerprint
            register.pieces = [state.song.piece for state in study.states]
            _write(self.path / "study.json", register.model_dump_json(indent=1))
            _write(self.path / "protocol.yaml", text)
            taken = {record.enrolment.slot for record in self.records()}
            slot = next(slot for slot in count() if slot not in taken)
            enrolment = Enrolment(
                at=local_time(), participant=participant, slot=slot, simulated=False, consent=consent
            )
            _write(self.folder_of(participant) / "record.jsonl", f"{enrolment.model_dump_json()}\n")
        return Record(enrolment)

    def record_of(self, participant: str) -> Record | None:
        path = self.folder_of(participant) / "record.jsonl"
        return _read_record(path) if path.exists() else None

    def records(self) -> list[Record]:
        return sorted(map(_read_record, self._record_files()), key=lambda record: record.enrolment.slot)

    @contextmanager
    def adding_to(self, record: Record) -> Iterator[None]:
        path = self.folder_of(record.enrolment.participant) / "record.jsonl"
        with naming(path), path.open("rb+") as torn:
            torn.truncate(torn.read().rfind(b"\n") + 1)
        file = open_output(path, terminal.remark, go_on=True)

        def keep(entry: Entry) -> None:
            try:
                file.write(f"{entry.model_dump_json()}\n")
                # The others can come while music plays, when a stop must not wait for the disk.
                if isinstance(entry, records.Played | records.Answer):
                    flush_to_disk(file.fileno())
            except OSError as error:
                raise BadInput(
                    f"Cannot write {path} ({error.strerror}). Free some space, and run it again to go on."
                ) from error

        record.keep = keep
        try:
            yield
        finally:
            record.keep = lambda _: None
            with suppress(OSError):
                file.close()

    def new_journal(self, participant: str) -> Path:
        paths = (self._journals / f"study_{self.wearer(participant)}_{n:02}.jsonl" for n in count(1))
        return next(path for path in paths if not path.exists())

    def journals_of(self, participant: str) -> list[Path]:
        return sorted(self._journals.glob(f"study_{self.wearer(participant)}_*.jsonl"))

    def pilot(self, protocol: Protocol) -> Pilot:
        """One of another design does not count."""
        pilot = _read(self.path / "pilot.json", Pilot)
        return pilot if pilot.fingerprint == protocol.fingerprint else Pilot()

    def keep_pilot(self, pilot: Pilot) -> None:
        _write(self.path / "pilot.json", pilot.model_dump_json())

    def _record_files(self) -> list[Path]:
        return sorted((self.path / "people").glob("*/record.jsonl"))


@contextmanager
def _holding(path: Path, patience_s: float, if_busy: str) -> Iterator[None]:
    with ExitStack() as holding:
        try:
            make_folder(path.parent)
            holding.enter_context(FileLock(path, timeout=patience_s, mode=0o600))
        except Timeout as error:
            raise BadInput(if_busy) from error
        except OSError as error:
            raise unwritable(path, error) from error
        yield


def _write(path: Path, text: str) -> None:
    try:
        write_whole(path, text.encode())
    except OSError as error:
        raise unwritable(path, error) from error


def _read(path: Path, kind: type[Stored]) -> Stored:
    if not path.exists():
        return kind()
    with naming(path):
        return _parsed(path.read_bytes(), FORMAT_VERSION, kind)


def _parsed(data: bytes, version: int, kind: type[Stored]) -> Stored:
    try:
        document = json.loads(data)
        if document["version"] <= version:
            return kind.model_validate(document)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise BadInput("It is damaged. Restore it from a backup.") from error
    raise BadInput("It was written by a later Fipple. Upgrade Fipple.")


def _read_record(path: Path) -> Record:
    """A last line that a crash cut short is passed over."""
    with naming(path):
        first, *lines = path.read_bytes().split(b"\n")
        enrolment = _parsed(first, records.FORMAT_VERSION, Enrolment)
        entries = []
        for number, line in enumerate(lines[:-1], 2):
            try:
                entries.append(ENTRY.validate_json(line))
            except ValueError as error:
                raise BadInput(f"Line {number} is damaged. Restore the file, or remove that line.") from error
    return Record(enrolment, entries)
