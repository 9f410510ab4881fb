if command -v {{githook}} >/dev/null; then
  {{githook}} {{hook}} "$@" || :
fi
