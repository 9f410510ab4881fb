"""Pure decisions: no file, clock or process is touched here."""
