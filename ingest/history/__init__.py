"""When each passage last changed."""
