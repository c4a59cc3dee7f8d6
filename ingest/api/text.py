"""The words of queries and replies, treated as an ingest treats a file's."""

from ingest.read.header import is_header_name
from ingest.read.status import is_status
from ingest.text.dates import first_date, in_utc
from ingest.text.genres import DOCUMENT
from ingest.text.keywords import fold, is_exact, keywords, query_keywords, stems, title_words
from ingest.text.markup import BULLET, asks, introduces, plain, shorten
from ingest.text.values import is_code_name
from ingest.text.wording import readable

__all__ = [
    "BULLET",
    "DOCUMENT",
    "asks",
    "first_date",
    "fold",
    "in_utc",
    "introduces",
    "is_code_name",
    "is_exact",
    "is_header_name",
    "is_status",
    "keywords",
    "plain",
    "query_keywords",
    "readable",
    "shorten",
    "stems",
    "title_words",
]
