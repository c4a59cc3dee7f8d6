"""WebVTT and SRT subtitles, as turns of speech with their speaker and time."""

import html
import re
from collections.abc import Iterator

from ingest.read.formats.encoding import decode
from ingest.runtime.errors import UnreadableError
from ingest.text.document import Block, Document

_TIMING = re.compile(r"^[ \t]*(?:(\d+):)?(\d\d?):(\d\d)[.,]\d+[ \t]*-->.*$", re.M)
_VOICE = re.compile(r"<v(?:\.[\w.]+)? ([^>]+)>")
_NAMED = re.compile(r"([A-Z][\w.'-]*(?: [A-Z0-9][\w.'-]*){0,3}): +")
LONGEST_TURN = 300  # characters, so that a chunk's time is near its words


def read(data: bytes) -> Document:
    document = Document()
    text = decode(data, document.warnings)
    speaker_before = None
    for time, speaker, line in _lines(text):
        last = document.blocks[-1] if document.blocks else None
        speaker = speaker or speaker_before or ""
        if (
            last
            and speaker == speaker_before
            and len(last.text) < LONGEST_TURN * (1 if last.text.endswith((".", "?", "!")) else 2)
        ):
            document.blocks[-1] = Block(f"{last.text} {line}", place=last.place)
        else:
            document.blocks.append(Block(f"[{time}] {f'{speaker}: ' if speaker else ''}{line}", place={"time": time}))
        speaker_before = speaker
    if not document.blocks and text.replace("WEBVTT", "").strip():
        raise UnreadableError("it has no timed captions; if it is plain text, give it the ending .txt")
    return document


def _lines(text: str) -> Iterator[tuple[str, str, str]]:
    timings = list(_TIMING.finditer(text))
    before: list[str] = []
    for timing, end in zip(timings, [*(later.start() for later in timings[1:]), len(text)], strict=False):
        # After an empty line come the next cue's number, or a note.
        payload = re.split(
            r"\n\n(?!.*\n\n)|\n\n(?=NOTE\b)",
            text[timing.end() : end].rstrip(" ") + ("" if end < len(text) else "\n\n"),
            maxsplit=1,
            flags=re.S,
        )[0]
        time = f"{int(timing[1] or 0):02}:{int(timing[2]):02}:{timing[3]}"
        said = []
        for line in payload.split("\n"):
            voice = _VOICE.search(line)
            line = " ".join(html.unescape(re.sub(r"<[^>]*>|\{\\[^}]*\}", "", line)).split())
            named = None if voice else _NAMED.match(line)
            said += [line] if line else []
            # Automatic captions roll: each cue opens with the line that closed the last.
            if line and not (
                len(said) == 1 and before[-1:] == [line] and (len(line) > 12 or payload.strip().count("\n"))
            ):
                yield (
                    time,
                    voice[1].strip() if voice else named[1] if named else "",
                    line[named.end() :] if named else line,
                )
        before = said or before
