"""A small folder with known conflicts, and a reader who is told what they are."""

import shutil

from tests.support import Folder
from tests.wire_server.calls import call

TRELLO = "Ask for leave on the Trello board."
JIRA = "Leave requests are filed in Jira, and nowhere else."
FILES = {
    "leave.md": f"# Leave\n\n## Asking\n\nStaff get 25 days a year. {TRELLO} Your manager answers within a week.",
    "faq.md": f"# Questions\n\n## Time off\n\n{JIRA}\n\n## Parking\n\nThe car park behind the depot is free.",
    "shop/hours.md": "# The shop\n\nWe open 10:00-18:00.\n\n## Payment options\n\nCheques are not accepted.",
    "shop/visit.md": "# Visiting\n\nWe open 9:30-17:30. You can pay by cheque. A locker costs £2 for the day.",
    "shop/prices.csv": "item,price\nLocker for a day,£3\nTowel,£1\n",
}


def finding(entries, one, other, **more):
    """Between the entries that hold these two quotes, or None if one is not among them."""
    ids = [next((entry["id"] for entry in entries if quote in entry["content"]), None) for quote in (one, other)]
    fields = {"from": ids[0], "fromQuote": one, "to": ids[1], "toQuote": other}
    return {"type": "contradicts", **fields, "reason": "Two systems.", "sure": True, **more} if all(ids) else None


def entries_of(container):
    return container.store.read(lambda snapshot: [{"id": e.id, "content": e.text} for e in snapshot.entries({})])


def report(container, one=TRELLO, other=JIRA, **more):
    """Outside any round."""
    return call(container, "report", findings=[finding(entries_of(container), one, other, **more)])[0]


def read_all(container, conflicts=(), **scope):
    """Every round that is left."""
    rounds = []
    while (shown := call(container, "audit", **scope)[0])["entries"]:
        rounds.append(shown)
        found = [one for pair in conflicts if (one := finding(shown["entries"], *pair))]
        assert call(container, "report", round=shown["round"], findings=found)[0]["refused"] == []
    return rounds


def text_of(shown):
    return "\n".join(entry["content"] for entry in shown["entries"])


def copied(original, base):
    """A folder and its container. The container follows the new folder from its next ingest."""
    shutil.copytree(original.location, base / "container")
    shutil.copytree(original.path, base / "docs")
    folder = Folder(base)
    with folder.container.store.commit() as commit:
        commit.manifest.roots = [
            root.model_copy(update={"path": str(folder.path), "identity": ""}) for root in commit.manifest.roots
        ]
    return folder
