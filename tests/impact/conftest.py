from tests.live.conftest import box, live

__all__ = ["box", "live"]
