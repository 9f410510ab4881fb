"""Graphify: a JSON graph, with a manifest of MD5 digests beside it."""
