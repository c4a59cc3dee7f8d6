"""A Slack export: each day of a channel as a conversation, and its lists of people and channels without their ids."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from ingest.read.formats.encoding import decode
from ingest.read.formats.structured import from_value
from ingest.read.inline import struck
from ingest.text.document import Block, Document, heading
from ingest.text.markup import shorten

Message = dict[str, Any]
_NOT_SAID = re.compile(r"(?:channel|group)_(?:join|leave)|tombstone")
_REFERENCE = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")
_STRUCK = re.compile(r"(?<![\w~`/])~(?=[^\s\d/])([^~\n]+?)(?<=\S)~(?![\w~])")
LONGEST_OPENER = 150  # characters of a thread's first message, as the heading of its replies


@dataclass(frozen=True)
class Export:
    """What one file needs from the others."""

    names: dict[str, str] = field(default_factory=dict)  # of people and channels, by id
    openers: dict[str, Message] = field(default_factory=dict)  # of threads from earlier days, by their `ts`


def name_of(person: dict[str, Any]) -> str:
    known = {**person, **{key: value for key, value in (person.get("profile") or {}).items() if value}}
    return str(known.get("real_name") or known.get("display_name") or known.get("name") or "")


def read(data: bytes, name: str, export: Export) -> Document:
    warnings: list[str] = []
    items, path = json.loads(decode(data, warnings), strict=False), PurePosixPath(name)
    if path.name == "users.json":
        return from_value(list(map(_person, items)), warnings)
    if not path.name[0].isdigit():
        return from_value([_channel(item, export.names) for item in items], warnings)
    day = Document(title=f"#{path.parent.name}, {path.stem}", date=path.stem, saved=path.stem, warnings=warnings)
    messages = [item for item in items if "ts" in item and not _NOT_SAID.fullmatch(item.get("subtype") or "")]
    names = {one.get("user"): name_of(one["user_profile"]) for one in messages if one.get("user_profile")}
    voices = _Voices(names | export.names, path.stem)
    day.blocks = _conversation(day.title, sorted(messages, key=lambda one: float(one["ts"])), export.openers, voices)
    day.fields = {"from": ", ".join(dict.fromkeys(map(voices.speaker, messages))), "channel": path.parent.name}
    if voices.unknown:
        warnings.append(
            f"{len(voices.unknown)} people in it have no name; keep the export's users.json above its folder"
        )
    return day


def _person(person: dict[str, Any]) -> dict[str, Any]:
    profile = person.get("profile") or {}
    known = {"name": person.get("name"), "real_name": name_of(person), "deleted": person.get("deleted")}
    return {key: value for key, value in {**known, **{n: profile.get(n) for n in ("title", "email")}}.items() if value}


def _channel(channel: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    about = {
        key: _Voices(names, "").spelt_out((channel.get(key) or {}).get("value") or "") for key in ("topic", "purpose")
    }
    members = [names[one] for one in channel.get("members") or () if one in names]
    known = {"name": channel.get("name"), **about, "is_archived": channel.get("is_archived"), "members": members}
    return {key: value for key, value in known.items() if value}


def _texts(node: Any) -> Iterator[str]:
    """Of what an app has laid out: a title, a text, and fields with their names."""
    if isinstance(node, dict) and "title" in node and "value" in node:
        yield f"{node['title']}: {node['value']}"
    elif isinstance(node, dict):
        keys = ("pretext", "title", "text", "fields", "elements", "blocks")
        yield from (text for key in keys for text in _texts(node.get(key)))
    elif isinstance(node, list):
        yield from (text for item in node for text in _texts(item))
    elif isinstance(node, str) and node:
        yield node


class _Voices:
    def __init__(self, names: dict[str, str], day: str) -> None:
        self._names, self._day, self.unknown = names, day, set[str]()

    def speaker(self, message: Message) -> str:
        bot = message.get("username") or (message.get("bot_profile") or {}).get("name")
        return str(bot) if bot and message.get("user") not in self._names else self._name(message.get("user") or "")

    def _name(self, key: str) -> str:
        self.unknown.update([key] if key not in self._names and key != "USLACKBOT" else [])
        return self._names.get(key) or ("Slackbot" if key == "USLACKBOT" else "someone")

    def words(self, message: Message) -> str:
        shown = (block for block in message.get("blocks") or () if block.get("type") != "rich_text")  # that is `text`
        parts = [message.get("text") or "", *(text for block in shown for text in _texts(block))]
        for one in message.get("attachments") or ():
            own = " ".join(_texts(one)) or one.get("fallback") or ""
            parts.append(f"> {one['author_name']}: {own}" if one.get("author_name") else own)
        parts += [f"(file: {one['name']})" for one in message.get("files") or () if one.get("name")]
        return self.spelt_out("\n".join(dict.fromkeys(filter(None, parts))))

    def spelt_out(self, text: str) -> str:
        text = _REFERENCE.sub(self._reference, text)
        return html.unescape(_STRUCK.sub(lambda found: struck(found[1]), text)).strip()

    def _reference(self, found: re.Match[str]) -> str:
        sign, target, label = found.groups()
        if sign == "@":
            return f"@{self._names.get(target) or label or self._name(target)}"
        if sign:
            return (
                f"#{label or self._names.get(target, 'channel')}"
                if sign == "#"
                else label or f"@{target.partition('^')[0].replace('subteam', 'group')}"
            )
        return f"[{label}]({target})" if label and label not in target else target.removeprefix("mailto:")

    def turn(self, message: Message) -> Block:
        """A file's day is the workspace's, so a time in UTC may fall on another."""
        moment, words = datetime.fromtimestamp(float(message["ts"]), UTC), self.words(message)
        when = f"{moment:%Y-%m-%d %H:%M}".removeprefix(f"{self._day} ")
        return Block(words and f"[{when} UTC] {self.speaker(message)}: {words}", place={"time": f"{moment:%H:%M:%S}"})


def _conversation(title: str, messages: list[Message], earlier: dict[str, Message], voices: _Voices) -> list[Block]:
    """Each thread is a section after the channel's own talk, named by its first message."""
    threads: dict[str, list[Message]] = {}
    for message in messages:
        threads.setdefault(message.get("thread_ts") or "", []).append(message)
    blocks = list(map(voices.turn, threads.pop("", [])))
    for started, said in threads.items():
        opener = said[0] if said[0]["ts"] == started else earlier.get(started)
        topic = f": {shorten(' '.join(voices.words(opener).split()), LONGEST_OPENER)}" if opener else ""
        day = "" if opener is said[0] else f" of {datetime.fromtimestamp(float(started), UTC):%Y-%m-%d}"
        turns = list(map(voices.turn, said))
        blocks += [heading(f"Thread{day}{topic}", 2, turns[0].place), *turns]
    return [heading(title, 1, blocks[0].place), *blocks] if any(block.text for block in blocks) else []
