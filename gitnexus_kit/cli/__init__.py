"""The `gitnexus-kit` command: one module per command."""
