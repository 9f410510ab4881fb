"""What a branch and its uncommitted work change, break and reach."""
