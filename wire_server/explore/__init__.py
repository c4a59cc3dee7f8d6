"""wire_explore, and the container's status."""
