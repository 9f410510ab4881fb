"""Finding a checkout, and asking git without disturbing it."""
