"""What a flute's board says of its breath sensor, and how to mend one that does not work."""

from dataclasses import dataclass

MISSING, UNKNOWN, FAULTY = 1, 2, 3
_NAMES = {4: "BMP180", 5: "BMP280", 6: "BME280", 7: "MPXV7002"}


@dataclass(frozen=True)
class BreathSensor:
    kind: int
    chip_id: int

    @property
    def name(self) -> str:
        """Empty unless it works."""
        return _NAMES.get(self.kind, "")

    @property
    def fault(self) -> str:
        """With its fix. Empty if it works, as does any kind that a newer firmware adds."""
        if self.kind == MISSING:
            return (
                "The flute finds no breath sensor, so it cannot sound. "
                "Check the sensor's power and wires, or fit a BME280, BMP280 or MPXV7002DP."
            )
        if self.kind == UNKNOWN:
            return (
                f"The flute does not know its breath sensor (chip id 0x{self.chip_id:02X}), "
                "so it cannot sound. Replace it with a BME280 or BMP280."
            )
        if self.kind == FAULTY:
            return (
                "The flute's breath sensor gives no believable pressure, so it cannot sound. "
                "Check that it is dry and has power, or replace it."
            )
        return ""
