"""Guards a code-graph index. `gitnexus_kit.api` is public; every other module is private."""

__version__ = "0.3.0"
