"""What the tools take and return."""
