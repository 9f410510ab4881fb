# husky rewrites the hooks that it knows, and not this one, which puts the kit's lines back.
gitnexus_kit_restore() (
  hook=${0%/*}/$1
  { read -r first && read -r second; } <"$hook"
  case $second in '. '*'/h"') ;; *) exit ;; esac
  [ -x "$hook" ] && [ ! -L "$hook" ] || exit
  [ -z "$(git --literal-pathspecs ls-files -- "$hook" 2>&1)" ] || exit
  trap 'rm -f "$hook.$$"' EXIT
  cp -p "$hook" "$hook.$$" &&
    printf '%s\n# >>> %s >>>\n%s# <<< %s <<<\n' "$first" gitnexus-kit "$2" gitnexus-kit >"$hook.$$" &&
    tail -n +2 "$hook" >>"$hook.$$" &&
    mv -f "$hook.$$" "$hook"
)
