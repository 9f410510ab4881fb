"""The guard: what a host's hook, or the proxy, does with one call."""
