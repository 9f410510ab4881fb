"""Whether an index matches the working tree, and which files differ."""
