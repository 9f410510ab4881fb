"""Keeps servers between questions, for a process that lives long."""


class Pool:
    def close(self) -> None:
        """Ends every server."""
