"""Files from the Hugging Face hub. What has been fetched once is used again with no network."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from songs.errors import BadInput

Progress = Callable[[str, float], None]
"""What is being waited for, and the share of it that is done."""

_WORTH_SHOWING_BYTES = 5_000_000


def cached(repository: str, name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(repository, name)
    except ValueError:
        return None
    return Path(found) if isinstance(found, str) else None


def fetch(repository: str, name: str, progress: Progress) -> Path:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Meter(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*arguments, **options | {"disable": False, "file": io.StringIO()})

        def display(self, *_: Any, **__: Any) -> None:
            if self.total and self.total > _WORTH_SHOWING_BYTES:
                progress(f"Downloading {repository} ({self.total / 1e6:.0f} MB)", self.n / self.total)

    try:
        return cached(repository, name) or Path(hf_hub_download(repository, name, tqdm_class=Meter))
    except Exception as error:  # The hub's client lets out the errors of every layer beneath it.
        raise BadInput(f"{repository} could not be downloaded.") from error
