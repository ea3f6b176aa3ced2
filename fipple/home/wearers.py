"""Finds whoever is wearing the gloves, without enrolling anybody."""

from fipple.home.learner_name import is_guest
from fipple.home.learners import open_school
from fipple.settings import environment
from fipple.settings.data_folder import DATABASE
from learner.notebook import Notebook


def notebook_of_wearer(name: str) -> Notebook:
    """A database that cannot be read is an error here: it may hold a hand that must not be moved."""
    stored = environment.variable("FIPPLE_DATABASE") or (environment.home() / DATABASE).exists()
    return Notebook(open_school().find(name) if stored and not is_guest(name) else None, lambda _: False)
