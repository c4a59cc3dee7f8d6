"""Which folders a container follows, and which of their files go in."""
