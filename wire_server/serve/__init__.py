"""The running server: its tools' cards, transports, keys, background ingest and page."""
