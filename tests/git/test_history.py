def test_settings_that_a_calling_git_passes_on_are_not_the_repositorys(box):
    box.kit("init", "--no-index", "--host", "claude")
    inherited = {"GIT_CONFIG_PARAMETERS": "'core.hooksPath'='.other'", "GIT_DIR": "/nowhere"}
    plan = box.kit("init", "--no-index", "--dry-run", env=inherited)
    assert "The wiring is up to date." in plan.stdout
