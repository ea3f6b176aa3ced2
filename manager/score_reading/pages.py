"""A PDF or a photo as upright JPEG pages of a size that a model takes."""

import io
import warnings
from pathlib import Path

from PIL import Image, ImageOps

from songs.errors import BadInput
from songs.files import read_bytes
from songs.packages import need

MOST_PAGES, MOST_BYTES = 12, 40 * 2**20
_LONGEST_SIDE = 2000


def pages_of(path: Path) -> list[bytes]:
    data = read_bytes(path, MOST_BYTES)
    return [*map(_as_jpeg, _of_pdf(data) if b"%PDF-" in data[:1024] else [_of_photo(data)])]


def _of_pdf(data: bytes) -> list[Image.Image]:
    need("Reading a PDF", "pypdfium2")
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(data)
        if len(document) > MOST_PAGES:
            raise BadInput(
                f"It has over {MOST_PAGES} pages. Save the pages of one piece as a PDF of their own."
            )
        return [
            page.render(scale=_LONGEST_SIDE / max(1, *page.get_size())).to_pil().copy() for page in document
        ]
    except pypdfium2.PdfiumError as error:
        raise BadInput("The PDF is damaged or has a password. Save it again without one.") from error


def _of_photo(data: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            photo = ImageOps.exif_transpose(Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "WEBP")))
        photo.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        return photo
    except (Image.DecompressionBombWarning, Image.DecompressionBombError) as error:
        raise BadInput("The picture has over 89 million pixels. Save a smaller copy.") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise BadInput(
            "It cannot be opened as a PDF or a picture. Save it again as PDF, JPEG or PNG."
        ) from error


def _as_jpeg(page: Image.Image) -> bytes:
    if page.mode.startswith("I"):
        page = page.convert("I").point(lambda level: level / 256)
    paper, saved = Image.new("RGBA", page.size, "white"), io.BytesIO()
    Image.alpha_composite(paper, page.convert("RGBA")).convert("RGB").save(saved, "JPEG", quality=88)
    return saved.getvalue()
