"""What one page of a PDF has drawn on it: text with its type, rules, and a form's fields."""

import ctypes
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium
from pdf_inspector import TextItem

from ingest.read.inline import LOWERED, RAISED, STRUCK, marked
from ingest.read.pages.forms import TICKS, Field
from ingest.read.pages.rows import Piece, Rule

MOST_SEGMENTS = 20_000  # a page with more is a drawing
SHORTEST_RULE, THICKEST_RULE = 8, 2.5  # points
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def is_upright(item: TextItem) -> bool:
    return not 3 < item.rotation < 357


def run_of(item: TextItem) -> Piece:
    shift, text = item.baseline_shift, item.text.translate(_LIGATURES)
    text = marked(marked(text, RAISED if shift > 0 else LOWERED if shift else ""), STRUCK * item.is_strikeout)
    size = (item.height or item.font_size) * (1.4 if shift else 1)
    return Piece(text, item.x, item.x + item.width, item.y - shift, size, item.is_bold, bool(item.fixed_pitch))


def rules_of(page: Any) -> tuple[list[Rule], list[Rule]]:
    """The level ones, and the upright ones. The sides of a filled area are none, since that may be a highlight."""
    level, upright, room = list[Rule](), list[Rule](), MOST_SEGMENTS
    left, bottom, _, _ = page.get_bbox()
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    for at in range(pdfium.FPDFPage_CountObjects(handle := page.raw)):
        if pdfium.FPDFPageObj_GetType(path := pdfium.FPDFPage_GetObject(handle, at)) != pdfium.FPDF_PAGEOBJ_PATH:
            continue
        if (room := room - pdfium.FPDFPath_CountSegments(path)) < 0:
            return [], []
        pdfium.FPDFPath_GetDrawMode(path, fill, is_stroked)
        for shape in _shapes(path, left, bottom):
            is_line = is_stroked.value or max(shape)[0] - min(shape)[0] < THICKEST_RULE
            for (x0, y0), (x1, y1) in pairwise(shape):
                if abs(y0 - y1) < 1 and abs(x0 - x1) > SHORTEST_RULE:
                    level.append(Rule(min(x0, x1), max(x0, x1), y0))
                elif is_line and abs(x0 - x1) < 1 and abs(y0 - y1) > SHORTEST_RULE:
                    upright.append(Rule(min(y0, y1), max(y0, y1), x0 if is_stroked.value else min(shape)[0]))
    return level, upright


def _shapes(path: Any, left: float, bottom: float) -> list[list[tuple[float, float]]]:
    """The corners of each run of straight lines."""
    shapes: list[list[tuple[float, float]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    pdfium.FPDFPageObj_GetMatrix(path, m := pdfium.FS_MATRIX())
    for segment in (pdfium.FPDFPath_GetPathSegment(path, at) for at in range(pdfium.FPDFPath_CountSegments(path))):
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if not shapes or pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            shapes.append([])
        shapes[-1].append((m.a * x.value + m.c * y.value + m.e - left, m.b * x.value + m.d * y.value + m.f - bottom))
    return shapes


def fields_of(page: Any, form: Any) -> Iterator[Field]:
    """Also what was typed onto the page as a note, which is how a form without fields is filled."""
    left, bottom, _, _ = page.get_bbox()
    for at in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note = pdfium.FPDFPage_GetAnnot(page, at)
        kind = pdfium.FPDFAnnot_GetFormFieldType(form, note) if form else -1
        is_hidden = pdfium.FPDFAnnot_GetFlags(note) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        is_typed_on = pdfium.FPDFAnnot_GetSubtype(note) == pdfium.FPDF_ANNOT_FREETEXT
        if not is_hidden and (is_typed_on or kind in (*_TICKED, *_TYPED)):
            if is_typed_on:
                value = _text(pdfium.FPDFAnnot_GetStringValue, note, b"Contents")
            elif kind in _TICKED:
                value = TICKS[0] if pdfium.FPDFAnnot_IsChecked(form, note) else TICKS[1]
            else:
                value = _text(pdfium.FPDFAnnot_GetFormFieldValue, form, note)
            name = "" if is_typed_on else _text(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, note)
            pdfium.FPDFAnnot_GetRect(note, box := pdfium.FS_RECTF())
            (x0, x1), (y0, y1) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
            yield Field(value, x0 - left, y0 - bottom, x1 - left, y1 - bottom, name)
        pdfium.FPDFPage_CloseAnnot(note)


def _text(getter: Callable[..., int], *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return " ".join(buffer.raw.decode("utf-16-le", errors="replace").rstrip("\0").split())
