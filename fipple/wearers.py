"""Finds whoever is wearing the gloves, without enrolling anybody."""

from fipple import settings
from fipple.data_folder import DATABASE
from fipple.learner_name import is_guest
from fipple.remembering import open_school
from learner.notebook import Notebook


def notebook_of_wearer(name: str) -> Notebook:
    """A database that cannot be read is an error here: it may hold a hand that must not be moved."""
    stored = settings.variable("FIPPLE_DATABASE") or (settings.home() / DATABASE).exists()
    return Notebook(open_school().find(name) if stored and not is_guest(name) else None, lambda _: False)
