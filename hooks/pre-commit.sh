# Only status 3 fails the commit: any other means a missing or broken kit.
if command -v {{githook}} >/dev/null; then
  {{run}} pre-commit "$@" || [ $? -ne 3 ] || exit 1
fi
