"""Makes Verovio's SVG fit to go into any page, and to be drawn with no music font for its words."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

_SHAPES = {"g", "defs", "use", "path", "polygon", "polyline", "rect", "ellipse", "text", "tspan"}
_ATTRIBUTES = re.compile(
    r"class|transform|d|points|[cdr]?[xy]|width|height|text-anchor|font-(?:size|style|weight)"
    r"|stroke-(?:width|line\w+|dasharray|opacity)|fill-opacity|visibility"
)
# resvg draws no words unless one of these is installed under just that name.
_FONTS = (
    "'Times New Roman', Times, 'Liberation Serif', 'Nimbus Roman', FreeSerif, 'Noto Serif', 'DejaVu Serif', "
    "'DejaVu Sans', 'Noto Sans', serif"
)
_STYLE = (
    ".music path,.music polygon,.music polyline,.music rect,.music ellipse{stroke:currentColor}"
    ".music .ending,.music .fing,.music .reh,.music .tempo{font-weight:bold}"
    ".music .dir,.music .dynam{font-style:italic}"
)
# SMuFL's signs that stand among words, as characters that ordinary fonts have.
_IN_WORDS = {
    **dict.fromkeys((0xE260, 0xEA64, 0xED60), "♭"),
    **dict.fromkeys((0xE261, 0xEA65, 0xED61), "♮"),
    **dict.fromkeys((0xE262, 0xEA66, 0xED62), "♯"),
    **dict.fromkeys((0xE263, 0xEA67, 0xED63), "x"),
    **dict.fromkeys((0xE264, 0xEA63, 0xED64), "♭♭"),
    **dict.fromkeys((0xE1D2, 0xECA2), "whole"),
    **dict.fromkeys((0xE1D3, 0xECA3), "half"),
    **dict.fromkeys((0xE1D5, 0xECA5), "♩"),
    **dict.fromkeys((0xE1D7, 0xECA7), "♪"),
    **dict.fromkeys((0xE1D9, 0xECA9), "16th"),
    **dict.fromkeys((0xE1E7, 0xECB7), "."),
    **dict(enumerate(("p", "m", "f", "r", "s", "z", "n", "pppppp", "ppppp", "pppp", "ppp", "pp"), 0xE520)),
    **dict(enumerate(("mp", "mf", "pf", "ff", "fff", "ffff", "fffff", "ffffff", "fp", "fz", "sf"), 0xE52C)),
    **dict(enumerate(("sfp", "sfpp", "sfz", "sfzp", "sffz", "rf", "rfz"), 0xE537)),
    **dict(enumerate("°ø+Δ-", 0xE870)),
    **dict.fromkeys((0xE550, 0xE551, 0xE552), "‿"),
    **{0xE045: "D.S.", 0xE046: "D.C.", 0xE047: "𝄋", 0xE048: "𝄌", 0xE566: "tr", 0xE650: "Ped."},
}
_SIGNS = frozenset("♭♮♯♩♪𝄋𝄌")
_FONTS_WITH_SIGNS = f"'DejaVu Sans', 'Segoe UI Symbol', 'Apple Symbols', 'Noto Music', {_FONTS}"
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")


def cleaned(root: Element, view_box: str) -> str:
    """Only shapes and words are kept. An author's colours and fonts are not, since they may be unreadable."""
    picture = Element(
        "svg",
        {"xmlns": "http://www.w3.org/2000/svg", "viewBox": view_box, "class": "music", "overflow": "visible"},
        color="black",
        fill="black",
    )
    picture.set("font-family", _FONTS)
    SubElement(picture, "style").text = _STYLE
    for parent in (root, *root.iterfind("{*}svg")):
        _copy(parent, picture, keeps_ids=False)
    return tostring(picture, "unicode")


def _copy(source: Element, target: Element, keeps_ids: bool) -> None:
    for child in source:
        tag = child.tag.rpartition("}")[2]
        if tag not in _SHAPES or "placeholder" in child.get("class", ""):
            continue
        kept = {name: value for name, value in child.items() if _ATTRIBUTES.fullmatch(name)}
        if keeps_ids and "id" in child.attrib:
            kept["id"] = child.attrib["id"]
        if child.get("href", "").startswith("#"):
            kept["href"] = child.attrib["href"]
        if child.get("fill") == "none":
            kept["fill"] = "none"
        copy = SubElement(target, tag, kept)
        if child.text and tag in ("text", "tspan"):
            copy.text = _PRIVATE_USE.sub(lambda sign: _IN_WORDS.get(ord(sign[0]), ""), child.text)
        _copy(child, copy, keeps_ids=tag == "defs")
        if tag == "tspan" and child.get("font-family") == "Leipzig" and (size := copy.get("font-size")):
            # The music font's signs are small for their size.
            copy.set("font-size", f"{float(size.removesuffix('px')) * 0.6:.0f}px")
        if copy.text and not _SIGNS.isdisjoint(copy.text):
            copy.set("font-family", _FONTS_WITH_SIGNS)
