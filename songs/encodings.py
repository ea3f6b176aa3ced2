"""Which encoding a file's text is in."""

import codecs
import re

_WORD_BEYOND_ASCII = re.compile(rb"(?<![@-\xff])[@-\x7f]*+[\x80-\xff][@-\xff]*")
_ENOUGH_BYTES = 20_000
# Accents come singly or in pairs. Other scripts fill whole words, or every other byte in Shift-JIS and Big5.
_ANOTHER_SCRIPT = re.compile(rb"[\x80-\xff]{4}|(?:[\x81\x83\x88-\x90\x98-\x9f\xa4-\xc3][@-\xff]){2}")


def encoding_of(data: bytes, declared: str = "", whole: bool = True) -> str:
    """`declared` is what the file says of itself. Editors save as UTF-8 without correcting that."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data.startswith(codecs.BOM_UTF8) or _fits(data, "utf-8", whole):
        return "utf-8-sig"
    if _fits(data, declared, whole):
        # Windows programs call their own code page Latin-1.
        return "cp1252" if codecs.lookup(declared).name == "iso8859-1" else declared
    return _detected(data)


def _fits(data: bytes, encoding: str, whole: bool) -> bool:
    try:
        if b"<".decode(encoding) != "<":
            return False
        codecs.getincrementaldecoder(encoding)().decode(data, final=whole)
    except (LookupError, ValueError):
        return False
    return True


def _detected(data: bytes) -> str:
    import chardet

    # Notation and markup mislead it, and so does a wide choice for a title with one or two accents.
    words = b" ".join(_WORD_BEYOND_ASCII.findall(data))[:_ENOUGH_BYTES]
    found = chardet.detect(
        words,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=None if _ANOTHER_SCRIPT.search(words) else ["cp1252"],
        prefer_superset=True,
    )
    return found["encoding"] or "cp1252"
