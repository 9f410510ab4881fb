"""Settings: the defaults, the committed file, the per-clone file and the environment."""

from gitnexus_kit.settings.cache import load
from gitnexus_kit.settings.values import Settings

__all__ = ["Settings", "load"]
