"""What source files define, import and use."""
