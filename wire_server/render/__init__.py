"""From entries to a reply: provenance, Markdown and the size limit."""
