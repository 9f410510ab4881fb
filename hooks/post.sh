if command -v {{githook}} >/dev/null; then
  {{run}} {{hook}} "$@" || :
fi
