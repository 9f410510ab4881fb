"""Editors for other people's files. Each changes what it is asked to, and no other byte."""
