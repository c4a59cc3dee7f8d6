from ingest.read.formats import reader_for
from ingest.read.prepare import Job, prepare


def text_of(name, data):
    return "\n".join(row["text"] for row in prepare(Job(name, data)).chunks)


def paragraphs_of(name, data):
    document = reader_for(name)(data if isinstance(data, bytes) else data.encode())
    return [block.text for block in document.blocks if block.text]
