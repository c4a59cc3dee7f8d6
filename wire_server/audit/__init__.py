"""wire_audit and wire_report, and `wire audit`, which works through the rounds by itself."""
