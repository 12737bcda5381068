"""A workbook as the zip archive of XML files, called parts, that it is."""

import posixpath
import shutil
from collections.abc import Iterable
from copy import deepcopy
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import IO, NamedTuple, TypeAlias
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

Element: TypeAlias = etree._Element

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_LINK = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_CONTENT_TYPES = "[Content_Types].xml"
_PARSER = etree.XMLParser(resolve_entities=False)
_BLANK_PARTS = {
    _CONTENT_TYPES: f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="xml" ContentType="application/xml"/>'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Override PartName="/xl/workbook.xml" '
    'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_PACKAGE}/relationships">'
    f'<Relationship Id="rId1" Type="{_LINK}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
    "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{_LINK}"><bookViews><workbookView/></bookViews><sheets/>'
    "</workbook>",
    "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_PACKAGE}/relationships"/>',
}
_BLANK_STYLES = f"""<styleSheet xmlns="{MAIN}">
<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/></cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>"""


class Style(NamedTuple):
    """How a cell looks. `number_format` is one of the formats that are built into xlsx, such as 9 for `0%`."""

    number_format: int = 0
    bold: bool = False
    wrap: bool = False


class Workbook:
    """A copy of the workbook at `path`, or a workbook with no sheets. Nothing is written until `save`."""

    def __init__(self, path: Path | None = None) -> None:
        # Read at once, so that the original may change or go while this one is written.
        self._original = ZipFile(BytesIO(path.read_bytes()) if path else _zipped(_BLANK_PARTS))
        self._edited: dict[str, Element] = {}
        self._streamed: dict[str, Iterable[bytes]] = {}
        self._style_ids: dict[Style, int] = {}
        (self._main_part,) = self.linked_parts("", "officeDocument").values()

    @property
    def root(self) -> Element:
        """The part that lists the sheets."""
        return self.edit(self._main_part)

    @property
    def sheet_names(self) -> list[str]:
        return [sheet.get("name", "") for sheet in child(self.root, "sheets")]

    def read(self, part: str) -> IO[bytes]:
        return self._original.open(part)

    def edit(self, part: str) -> Element:
        """Return a part's XML. Changes to it are saved."""
        if part not in self._edited:
            self._edited[part] = etree.fromstring(self._original.read(part), _PARSER)
        return self._edited[part]

    def replace(self, part: str, content: Iterable[bytes]) -> None:
        """Give a part new content, which is consumed only while saving, and so may be larger than memory."""
        self._streamed[part] = content

    def linked_parts(self, part: str, kind: str) -> dict[str, str]:
        """Return the parts of one kind, such as `table`, that a part links to, by each link's id."""
        if _links_of(part) not in self._original.namelist():
            return {}
        folder = posixpath.dirname(f"/{part}")
        return {
            link.get("Id", ""): posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            for link in self.edit(_links_of(part))
            if link.get("Type") == f"{_LINK}/{kind}"
        }

    def sheet_part(self, name: str) -> str:
        sheet = child(self.root, "sheets")[self.sheet_names.index(name)]
        return self.linked_parts(self._main_part, "worksheet")[sheet.get(f"{{{_LINK}}}id", "")]

    def add_sheet(self, name: str, content: Iterable[bytes]) -> None:
        """Add a last sheet, whose name is numbered if another has it."""
        taken = {other.casefold() for other in self.sheet_names}
        names = (name if number == 1 else f"{name} {number}" for number in count(1))
        part, link = self._add_part("worksheets/sheet", "worksheet")
        sheets = child(self.root, "sheets")
        sheet_id = 1 + max((int(sheet.get("sheetId", "0")) for sheet in sheets), default=0)
        sheet = append(sheets, "sheet", name=next(n for n in names if n.casefold() not in taken), sheetId=sheet_id)
        sheet.set(f"{{{_LINK}}}id", link)
        self.replace(part, content)

    def style_id(self, style: Style) -> int:
        """Return the number by which a cell asks for this style, which is added after the workbook's own."""
        if style not in self._style_ids:
            if not self.linked_parts(self._main_part, "styles"):
                self._edited[self._add_part("styles", "styles")[0]] = etree.fromstring(_BLANK_STYLES)
            (part,) = self.linked_parts(self._main_part, "styles").values()
            fonts, formats = child(self.edit(part), "fonts"), child(self.edit(part), "cellXfs")
            if style.bold:
                fonts.append(font := deepcopy(fonts[0]))
                if font.find("{*}b") is None:
                    font.insert(0, append(font, "b"))
            font_id = len(fonts) - 1 if style.bold else 0
            applied = {"applyNumberFormat": 1, "applyFont": 1, "applyAlignment": 1}
            added = append(formats, "xf", numFmtId=style.number_format, fontId=font_id, fillId=0, borderId=0, **applied)
            append(added, "alignment", vertical="top", wrapText=int(style.wrap))
            for listing in (fonts, formats):
                listing.set("count", str(len(listing)))
            self._style_ids[style] = len(formats) - 1
        return self._style_ids[style]

    def save(self, file: IO[bytes]) -> None:
        parts = {name: [to_bytes(xml)] for name, xml in self._edited.items()} | self._streamed
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            for name in dict.fromkeys([*self._original.namelist(), *parts]):
                with archive.open(name, "w") as entry:
                    if name in parts:
                        entry.writelines(parts[name])
                    else:
                        shutil.copyfileobj(self.read(name), entry)

    def _add_part(self, stem: str, kind: str) -> tuple[str, str]:
        """Declare a new part of the workbook. Return its name, and the id of the link to it."""
        taken = {name.casefold() for name in (*self._original.namelist(), *self._streamed)}
        folder, links = posixpath.dirname(self._main_part), self.edit(_links_of(self._main_part))
        # Some programs look for the styles only under their usual name, which has no number.
        names = (f"{stem}{number or ''}.xml" for number in count(0 if kind == "styles" else 1))
        name = next(name for name in names if posixpath.join(folder, name).casefold() not in taken)
        link = next(f"rId{number}" for number in count(1) if links.find(f"*[@Id='rId{number}']") is None)
        append(links, "Relationship", Id=link, Type=f"{_LINK}/{kind}", Target=name)
        part = posixpath.join(folder, name)
        content_type = f"application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"
        append(self.edit(_CONTENT_TYPES), "Override", PartName=f"/{part}", ContentType=content_type)
        return part, link


def child(parent: Element, tag: str) -> Element:
    """Return the child of this name, which is added if there is none."""
    found = parent.find(f"{{*}}{tag}")
    return append(parent, tag) if found is None else found


def append(parent: Element, tag: str, **attributes: object) -> Element:
    """Add a last child, in its parent's namespace."""
    name = f"{{{etree.QName(parent).namespace}}}{tag}"
    return etree.SubElement(parent, name, {key: str(value) for key, value in attributes.items()})


def to_bytes(xml: Element) -> bytes:
    return etree.tostring(xml, encoding="UTF-8", xml_declaration=True, standalone=True)


def _links_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _zipped(parts: dict[str, str]) -> BytesIO:
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, to_bytes(etree.fromstring(xml)))
    return buffer
