"""Understands shell command lines without running them."""
