"""Users' text in a CSV file."""

from wire_server.render.markdown import visible


def inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula. The apostrophe makes it text."""
    text = visible(text)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text
