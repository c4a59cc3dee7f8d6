"""Outlook's `.msg`, written by hand, since no library of a fitting licence writes one."""

import struct


def outlook_message(subject, body, attachments=()):
    """The streams of a message, by Outlook's numbers for its properties."""

    def storage(header, texts, data=None):
        streams = {f"__substg1.0_{key:04X}001F": text.encode("utf-16-le") for key, text in texts.items()}
        streams |= {"__substg1.0_37010102": data} if data else {}
        listed = [struct.pack("<IIII", int(name[-8:], 16), 6, len(content), 0) for name, content in streams.items()]
        return {**streams, "__properties_version1.0": header + b"".join(listed)}

    headers = "From: desk@example.com\r\nDate: Tue, 04 Mar 2025 10:00:00 +0000\r\n\r\n"
    root = storage(bytes(32), {0x37: subject, 0x1000: body, 0x7D: headers, 0x0E04: "night@example.com"})
    for at, (name, data) in enumerate(attachments):
        root[f"__attach_version1.0_#{at:08X}"] = storage(bytes(8), {0x3707: name}, data)
    return _compound_file(root)


def _compound_file(root):
    """Every stream is short, so all are in the mini stream."""
    end, free, entries, mini, mini_chain = 0xFFFFFFFE, 0xFFFFFFFF, [], bytearray(), []

    def chain(first, count):
        return [*range(first + 1, first + count), end]

    def add(name, content, kind):
        entries.append(entry := {"name": name, "kind": kind, "next": free, "child": free, "start": end, "size": 0})
        own = len(entries) - 1
        if kind == 2:
            entry |= {"start": len(mini_chain), "size": len(content)}
            mini.extend(content + bytes(-len(content) % 64))
            mini_chain.extend(chain(len(mini_chain), len(mini) // 64 - len(mini_chain)))
        for inner, value in content.items() if kind != 2 else ():
            child = add(inner, value, 1 if isinstance(value, dict) else 2)
            entries[child]["next"], entry["child"] = entry["child"], child
        return own

    add("Root Entry", root, 5)
    entries[0] |= {"start": 1, "size": len(mini)}
    directory = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ",
            *(e["name"].encode("utf-16-le"), 2 * len(e["name"]) + 2, e["kind"], 1),
            *(free, e["next"], e["child"], e["start"], e["size"]),
        )
        for e in entries
    )
    table, starts, sectors = [0xFFFFFFFD], [], b""
    for part, filler in (
        (mini, b"\0"),
        (struct.pack(f"<{len(mini_chain)}I", *mini_chain), b"\xff"),
        (directory, b"\0"),
    ):
        starts.append(len(table))
        sectors += part + filler * (-len(part) % 512)
        table += chain(len(table), 1 + len(sectors) // 512 - len(table))
    header = struct.pack("<8s16x5H10x", bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<9I", 1, starts[2], 0, 4096, starts[1], starts[2] - starts[1], end, 0, 0)
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff") + sectors
