"""A file's bytes to the rows that the store keeps."""
