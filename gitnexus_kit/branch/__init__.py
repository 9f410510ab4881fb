"""Two trees of git compared, and what the change between them broke. It needs no index."""
