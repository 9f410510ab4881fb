"""Running an engine, in the foreground or by a background worker, and proving the result."""
