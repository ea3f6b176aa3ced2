"""What `fipple calibrate` measures, for each board and each wearer, and the file that keeps it."""

import json
import unicodedata
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from songs.errors import BadInput
from songs.files import naming, read_text, write_whole

FORMAT_VERSION = 1
CENTRE_DEGREES = 90
# The firmware has the same three, and enforces them.
NEUTRAL_WITHIN_DEGREES = 15
MOST_TRAVEL_DEGREES = 25
GENTLE_TRAVEL_DEGREES = 4
LONGEST_INPUT_DELAY_S = 0.3

Finger = Annotated[int, Field(ge=0, le=5)]
Degrees = Annotated[float, Field(ge=0, le=MOST_TRAVEL_DEGREES)]
Readings = Annotated[tuple[Annotated[int, Field(ge=0, le=65535)], ...], Field(min_length=6, max_length=6)]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Travel(_Stored):
    up_degrees: Degrees = GENTLE_TRAVEL_DEGREES
    down_degrees: Degrees = GENTLE_TRAVEL_DEGREES

    @property
    def is_left_out(self) -> bool:
        return not (self.up_degrees or self.down_degrees)

    def at_most(self, degrees: float) -> "Travel":
        return Travel(up_degrees=min(self.up_degrees, degrees), down_degrees=min(self.down_degrees, degrees))


class Mount(_Stored):
    """How a servo sits on its glove."""

    neutral_degrees: float = Field(
        default=CENTRE_DEGREES,
        ge=CENTRE_DEGREES - NEUTRAL_WITHIN_DEGREES,
        le=CENTRE_DEGREES + NEUTRAL_WITHIN_DEGREES,
    )
    up_sign: Literal[1, -1]
    reach: Travel = Travel()


class FluteSettings(_Stored):
    covered_above: Readings = (0,) * 6
    """0 lets the board choose."""
    open_below: Readings = (0,) * 6
    sounds_above_pa: float = Field(default=25, ge=5, le=5000)
    high_above_pa: float = Field(default=130, ge=10, le=10000)
    input_delay_s: float = Field(default=0, ge=0, le=LONGEST_INPUT_DELAY_S)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        crossed = any(low > high for low, high in zip(self.open_below, self.covered_above, strict=True))
        if crossed or self.sounds_above_pa >= self.high_above_pa:
            raise ValueError("its thresholds are in the wrong order")
        return self


class Wearer(_Stored):
    travels: dict[Finger, Travel] = {}
    flute: FluteSettings | None = None


class BoardRecord(_Stored):
    """The calibration that is kept for one board."""

    mounts: dict[Finger, Mount] = {}
    flute: FluteSettings = FluteSettings()
    wearers: dict[str, Wearer] = {}

    def wearer(self, name: str) -> Wearer:
        fittings = (fit for typed, fit in reversed(self.wearers.items()) if _key(typed) == _key(name))
        return next(fittings, Wearer())

    def with_wearer(self, name: str, wearer: Wearer) -> "BoardRecord":
        others = {typed: fit for typed, fit in self.wearers.items() if _key(typed) != _key(name)}
        return self.model_copy(update={"wearers": {**others, _key(name): wearer}})

    def mount(self, finger: int) -> Mount:
        """The hands mirror each other."""
        return self.mounts.get(finger) or Mount(up_sign=1 if finger < 3 else -1)

    def travel(self, finger: int, name: str) -> Travel:
        gentle = self.mount(finger).reach.at_most(GENTLE_TRAVEL_DEGREES)
        return self.wearer(name).travels.get(finger, gentle)


class Calibration(_Stored):
    version: int = FORMAT_VERSION
    boards: dict[str, BoardRecord] = {}
    """By the identity that each board keeps, so that its port may change."""

    def board(self, identity: str) -> BoardRecord:
        return self.boards.get(identity, BoardRecord())


def read_calibration(path: Path) -> Calibration:
    if not path.exists():
        return Calibration()
    advice = "Repair it, or move it away and run `fipple calibrate`."
    with naming(path):
        try:
            document = json.loads(read_text(path) if path.stat().st_size else "")
            version = document["version"]
            if isinstance(version, int) and version > FORMAT_VERSION:
                raise BadInput("It was written by a later Fipple. Upgrade Fipple.")
            return Calibration.model_validate(document)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise BadInput(f"{place} is wrong ({first['msg']}). {advice}") from error
        except BadInput:
            raise
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise BadInput(f"It is not a calibration file. {advice}") from error


def save_boards(path: Path, records: dict[str, BoardRecord]) -> None:
    calibration = Calibration(boards=read_calibration(path).boards | records)
    try:
        write_whole(path, calibration.model_dump_json(indent=1).encode())
    except OSError as error:
        raise BadInput(f"Cannot write {path} ({error.strerror}). Make room, and calibrate again.") from error


def _key(name: str) -> str:
    """An accent may be typed apart from its letter."""
    return unicodedata.normalize("NFC", name.casefold())
