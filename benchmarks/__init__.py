"""Times the installed hook commands as whole processes. docs/performance.md has the method."""
