"""The three resumable stages of an ingest: text, vectors, relationships."""
