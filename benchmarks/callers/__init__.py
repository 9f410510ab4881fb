"""Who calls a function: three tools, held against a truth that owes nothing to the kit."""
