"""Keeps what a calibration found."""

from typing import TYPE_CHECKING

from fipple.calibrate.fitting import Records
from fipple.home.learner_files import saving_for
from fipple.settings.rig import calibration_path
from music_machine.rig.calibration import read_calibration, save_boards

if TYPE_CHECKING:
    from learner.store.learner import Learner


def save_records(records: Records, wearer: str | None, learner: "Learner | None") -> None:
    """With no wearer, only what belongs to the boards is kept.

    The other wearers are read afresh, as one may have been deleted during the fitting.
    """
    with saving_for(learner):
        present, fitted = read_calibration(calibration_path()), {}
        for identity, record in records.items():
            kept = record.model_copy(update={"wearers": present.board(identity).wearers})
            fitted[identity] = kept.with_wearer(wearer, record.wearer(wearer)) if wearer else kept
        save_boards(calibration_path(), fitted)
