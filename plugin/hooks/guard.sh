# Hands the event to the kit. Without the kit it blocks nothing, and says so once.

# An entry of PATH that is not absolute could lead into the checkout.
for guard in "$(command -v gitnexus-kit-guard)" "$HOME/.local/bin/gitnexus-kit-guard"; do
  case $guard in /*) if [ -x "$guard" ]; then
    "$guard" claude --plugin 2>/dev/null
    exit 0
  fi ;; esac
done

cat >/dev/null
told=${CLAUDE_PLUGIN_DATA:-$HOME/.cache/gitnexus-kit}
if [ "$1" = SessionStart ] && mkdir -p "$told" 2>/dev/null && mkdir "$told/told" 2>/dev/null; then
  said="The gitnexus-kit plugin guards nothing until its command is installed. In a clone of its repository, run: pipx install ."
  printf '{"systemMessage": "%s", "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "%s"}}\n' "$said" "$said"
fi
exit 0
