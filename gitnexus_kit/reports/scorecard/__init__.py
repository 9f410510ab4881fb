"""What the kit did, from the event log."""
