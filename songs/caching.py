"""The base of a value that works some things out when they are first needed."""

from typing import Any


class Caching:
    """One thread may fill a `cached_property` while another pickles the value for another process."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self).copy()
