"""What a file of the checkout may choose. Hooks run after checking out anyone's branch.

Such a file never names a program or an endpoint, never hides an indexed file from the check, and
never loosens a key that the user has set. What it may not choose is a `Refusal`, which the user
can approve at a terminal. `kit_settings` has the rules for the kit's own file, and `engine_files`
those for the files that steer an engine.
"""
