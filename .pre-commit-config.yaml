# The tools come from the environment that scripts/test makes, so their versions are CI's.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^gitnexus_kit/
        pass_filenames: false
      - id: import-order
        name: imports run one way
        entry: .venv/bin/lint-imports
        language: system
        files: ^gitnexus_kit/
        pass_filenames: false
