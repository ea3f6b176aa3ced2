"""The XML in a MusicXML file, plain or compressed, without letting either expand without end."""

import io
import re
import zipfile
import zlib
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from songs.errors import BadInput
from songs.files import as_text, read_bytes

MAX_XML_BYTES = 16 * 2**20
MAX_ELEMENTS = 600_000
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*\?>")
_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w.-]+)""")
_CONTAINER = "META-INF/container.xml"
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, KeyError, OverflowError)


def read_xml(path: Path) -> Element:
    data = read_bytes(path, MAX_XML_BYTES)
    return parse_xml(_unzipped(data) if data.startswith(b"PK") else data)


def _unzipped(data: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = archive.namelist()
            scores = [
                n
                for n in names
                if n.lower().endswith((".xml", ".musicxml")) and not n.startswith(("META-INF", "__MACOSX"))
            ]
            if _CONTAINER in names:
                listed = _listed_in(archive)
                # Names are UTF-8 even where the archive does not flag them so.
                scores = [n for n in names if n in (listed, listed.encode().decode("cp437"))] + scores
            if not scores:
                raise BadInput("This archive holds no MusicXML. Export the score again as .mxl.")
            return _member(archive, scores[0])
    except BadInput:
        raise
    except (*_ZIP_FAULTS, ValueError) as error:
        raise BadInput("The archive is damaged or cut short. Export or download it again.") from error


def _listed_in(archive: zipfile.ZipFile) -> str:
    """The first root file, since later ones are other renditions, such as a PDF. Some programs write the
    list wrongly, and the score can be found without it."""
    try:
        first = parse_xml(_member(archive, _CONTAINER)).find(".//{*}rootfile")
    except BadInput:
        return ""
    return "" if first is None else first.get("full-path", "").strip()


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    # Only deflate can be stopped at a given size, and the format allows no other.
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadInput("The archive is compressed in a way that MusicXML does not allow. Export it again.")
    with archive.open(name) as file:
        data = file.read(MAX_XML_BYTES + 1)
    if len(data) > MAX_XML_BYTES:
        raise BadInput(f"It unpacks to over the limit of {MAX_XML_BYTES // 2**20} MB. Split it up.")
    return data


def parse_xml(data: bytes) -> Element:
    declared = _ENCODING.search(data[:200])
    text = _DECLARATION.sub("", as_text(data, declared[1].decode() if declared else ""))
    if not text.lstrip().startswith("<"):
        raise BadInput("It is not MusicXML. Check its extension, or export it again.")
    if "<!ENTITY" in text or "<!ATTLIST" in text:
        raise BadInput("It defines XML entities, which can expand without end. Export it again without them.")
    if text.count("<") - text.count("</") > MAX_ELEMENTS:
        raise BadInput(f"It is over the limit of {MAX_ELEMENTS:,} XML elements. Split it up.")
    try:
        return ElementTree.fromstring(re.sub(r'\sxmlns="[^"]*"', "", text[:4000]) + text[4000:])
    except ElementTree.ParseError as error:
        raise BadInput(f"The XML is damaged or cut short ({error}). Export it again.") from error
