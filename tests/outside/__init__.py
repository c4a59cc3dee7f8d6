"""Tests against other programs. They run only when this folder is named: make test-outside."""
