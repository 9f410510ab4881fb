"""Plays real commits as uncommitted work, and holds the verdicts against indexes from scratch."""
