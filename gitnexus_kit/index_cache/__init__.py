"""Indexes kept by content, on this machine and in a team's store, so that none is built twice."""
