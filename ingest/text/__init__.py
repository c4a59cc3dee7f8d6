"""Words, dates and markup, for every stage and for search."""
