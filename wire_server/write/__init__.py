"""What people and agents add to a container: notes, verdicts and imports."""
