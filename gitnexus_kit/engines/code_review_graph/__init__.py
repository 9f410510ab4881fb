"""code-review-graph: a SQLite graph of the files that git tracks."""
