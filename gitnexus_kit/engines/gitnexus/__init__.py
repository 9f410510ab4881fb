"""GitNexus. It is only ever run as an external program."""
