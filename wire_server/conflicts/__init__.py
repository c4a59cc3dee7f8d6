"""The fix list: conflicts by fact, settling one, the reports, and the check for CI."""
