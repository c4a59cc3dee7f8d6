"""Models that embed a text or score a pair of texts."""
