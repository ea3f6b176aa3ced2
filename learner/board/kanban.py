"""A note with Fancy Kanban blocks. Whatever is not changed here comes out byte for byte as it went in."""

import codecs
import re
from dataclasses import dataclass, field

from songs.encodings import encoding_of
from songs.errors import BadInput

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FENCE = re.compile(r"\ufeff? {0,3}(`{3,}|~{3,})([^`]*)")
_CELL = re.compile(r"(?:\\[\\|]|[^|])*\|?")
_PROPERTY = re.compile(r"(?:^|,)\s*(name|type|label|options|default)\s*:")
_OTHER_NAMES = {
    "assignee": ("responsible", "owner", "assigned to"),
    "file": ("files", "score"),
    "notes": ("note", "description"),
}
_USUAL_TYPES = {"title": ("text",), "file": ("link", "file"), "notes": ("textarea",)}


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    type: str = "text"
    options: tuple[str, ...] = ()
    default: str = ""


@dataclass
class Card:
    """One row of a board's table, read and changed by the roles of its columns."""

    table: "Table"
    cells: list[str]
    """As they are written, each with the bar that closes it."""
    before: str
    after: str

    def __getitem__(self, role: str) -> str:
        column = self.table.column(role)
        raw = self.cells[column] if column is not None and column < len(self.cells) else ""
        return _unescaped(raw)

    def __setitem__(self, role: str, value: str) -> None:
        if (column := self.table.column(role)) is None or self[role] == value:
            return
        if column >= len(self.cells) - 1:
            self.cells[-1:] = [_closed(cell) for cell in self.cells[-1:]]
            self.cells += ["  |"] * (column + 1 - len(self.cells))
        text = self.table.note.storable(value).replace("\\", "\\\\").replace("|", "\\|").replace("\n", "<br>")
        self.cells[column] = f" {text} ".ljust(len(self.cells[column]) - 1) + "|"

    def __str__(self) -> str:
        return f"{self.before}{''.join(self.cells)}{self.after}"


@dataclass
class Table:
    """One Fancy Kanban block: its columns and its cards."""

    note: "BoardNote"
    columns: list[Field]
    cards: list[Card] = field(default_factory=list)

    def column(self, role: str) -> int | None:
        """Of _id, status, title, assignee, file or notes, or of a field by its name."""
        for name in (role, *_OTHER_NAMES.get(role, ())):
            for index, column in enumerate(self.columns):
                if name in (column.name.casefold(), column.label.casefold()):
                    return index
        spoken_for = {self.column("_id"), self.column("assignee")} if role in _USUAL_TYPES else set()
        usual = (
            n
            for n, c in enumerate(self.columns)
            if c.type in _USUAL_TYPES.get(role, ()) and n not in spoken_for
        )
        return next(usual, None)

    @property
    def statuses(self) -> tuple[str, ...]:
        return () if (column := self.column("status")) is None else self.columns[column].options

    def add(self, values: dict[str, str]) -> None:
        last = self.cards[-1]
        card = Card(
            self, ["  |"] * len(self.columns), last.before, last.after[len(last.after.rstrip("\r\n")) :]
        )
        for role, value in (
            {column.name.casefold(): column.default for column in self.columns} | values
        ).items():
            card[role] = value
        lines = self.note.lines
        lines.insert(next(index for index, line in enumerate(lines) if line is last) + 1, card)
        self.cards.append(card)


class BoardNote:
    """A Markdown note that holds boards, parsed so that it can be written back."""

    def __init__(self, data: bytes) -> None:
        self._codec = _codec_of(data)
        self.lines: list[str | Card] = list(_LINE.findall(data.decode(self._codec)))
        self.tables: list[Table] = []
        opening, start = None, 0
        for index, line in enumerate(map(str, self.lines)):
            if not (fence := _FENCE.fullmatch(line)):
                continue
            if not opening:
                opening, start = fence, index + 1
            elif fence[1].startswith(opening[1]) and not fence[2].strip():
                if opening[2].strip() == "fancy-kanban":
                    self._read_block(start, index)
                opening = None
        if not self.tables:
            raise BadInput("It has no whole fancy-kanban block. Name the note that holds your board.")

    @property
    def cards(self) -> list[Card]:
        return [card for table in self.tables for card in table.cards]

    def storable(self, text: str) -> str:
        return text.encode(self._codec, "replace").decode(self._codec)

    def to_bytes(self) -> bytes:
        return "".join(map(str, self.lines)).encode(self._codec)

    def _read_block(self, start: int, end: int) -> None:
        lines = {index: str(self.lines[index]) for index in range(start, end)}
        rules = [index for index, line in lines.items() if line.strip() == "---"]
        rows = [
            index
            for index, line in lines.items()
            if rules[1:] and index > rules[1] and line.lstrip()[:1] == "|"
        ]
        if len(rows) < 2:
            return
        settings = (lines[index].strip() for index in range(rules[0], rules[1]))
        fields = {
            f.label.casefold(): f for f in (_field(line[2:]) for line in settings if line.startswith("- "))
        }
        labels = map(_unescaped, _split(lines[rows[0]])[1])
        table = Table(self, [fields.get(label.casefold(), Field(label, label, "")) for label in labels])
        for index in rows[2:]:
            before, cells, after = _split(lines[index])
            self.lines[index] = card = Card(table, cells, before, after)
            table.cards.append(card)
        self.tables.append(table)


def _codec_of(data: bytes) -> str:
    """One that gives these very bytes back."""
    marked = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(data[:2])
    codec = marked or encoding_of(data).removesuffix("-sig")
    return codec if data.decode(codec, "replace").encode(codec, "replace") == data else "latin-1"


def _field(line: str) -> Field:
    _, *parts = _PROPERTY.split(line)
    given = {key: value.partition(",")[0].strip() for key, value in zip(parts[::2], parts[1::2], strict=True)}
    options = tuple(filter(None, map(str.strip, given.get("options", "").split("|"))))
    name = given.get("name", "")
    return Field(
        name,
        given.get("label", name),
        given.get("type", "text").casefold(),
        options,
        given.get("default", ""),
    )


def _split(line: str) -> tuple[str, list[str], str]:
    start, end = line.index("|") + 1, len(line.rstrip())
    return line[:start], [*filter(None, _CELL.findall(line[start:end]))], line[end:]


def _is_closed(cell: str) -> bool:
    return re.sub(r"\\[\\|]", "", cell).endswith("|")


def _closed(cell: str) -> str:
    return cell if _is_closed(cell) else f"{cell} |"


def _unescaped(cell: str) -> str:
    return re.sub(r"\\([\\|])", r"\1", re.sub(r"(?i)<br/?>", "\n", _closed(cell)[:-1].strip()))
