"""A folder in which a renamed tool is stale on three pages and a copy, beside two small conflicts."""

import os
from datetime import datetime

from tests.support import Folder, inside
from tests.wire_server.audit.reading import report

JIRA = "Leave requests are filed in Jira."
STALE = {
    "leave.md": "Ask for leave on the Trello board of the people team.",
    "start.md": "New staff request leave in Trello.",
    "managers.md": "Managers approve leave requests in Trello each week.",
}
FILES = {
    "faq.md": f"# Questions\n\n## Time off\n\n{JIRA}\n\n## Parking\n\nParking at the depot costs £4 a day.",
    "leave.md": f"# Leave\n\nStaff get 25 days a year.\n\n{STALE['leave.md']}",
    "start.md": f"# Starting\n\nYour badge is at the desk. {STALE['start.md']}",
    "managers.md": f"# Managers\n\n{STALE['managers.md']}",
    "summer.md": f"# Summer\n\nBook July early, since it fills. {STALE['leave.md']}",
    "depot.md": "# The depot\n\nParking at the depot costs £6 a day.\n\n## Hours\n\nThe gate opens at 7:00.",
    "drivers.md": "# Drivers\n\nThe gate opens at 6:30, before the first round.",
}


def audited(base):
    folder = Folder(base)
    folder.write(FILES)
    for year, name in enumerate(FILES, 2019):
        os.utime(folder.path / name, (datetime(year, 6, 1, 12).timestamp(),) * 2)
    folder.ingest()
    report(folder.container, "costs £4", "costs £6", reason="Two prices for parking.")
    report(folder.container, "opens at 7:00", "opens at 6:30", reason="Two times for the gate.")
    for stale in STALE.values():
        report(folder.container, JIRA, stale, reason="Leave is filed in Jira or in Trello.")
    return folder


def fact_about(container, word):
    return next((fact for fact in container.conflicts().conflicts if word in fact.about), None)


def versions(fact):
    return sorted(sorted(inside(place.source) for place in version.places) for version in fact.versions)


def to_edit(fact):
    return sorted((inside(place.source), place.line) for place in fact.places if place.to_edit)


def flags(container, name):
    """What a search says of the file's passage on leave."""
    hints = container.search("leave", source=f"docs/{name}", limit=1).matches[0].hints
    return {"outdated"} if hints.superseded_by else {"disputed"} if hints.disputed_by else set()


def mend(folder, *names):
    folder.ingest({name: FILES[name].replace("Trello", "Jira") for name in names})
