"""A document's blocks to chunks, and its tables to records."""
