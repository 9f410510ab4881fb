"""What a change to the code does to its graph. docs/architecture.md explains the four steps."""
