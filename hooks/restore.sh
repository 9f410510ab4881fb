# husky rewrites the hooks that it knows, and not this one, which puts the kit's lines back.
gitnexus_kit_restore() (
  hook=${0%/*}/$1
  { read -r first && read -r second; } <"$hook"
  case $second in '. '*'/h"') ;; *) exit ;; esac
  [ -x "$hook" ] && [ ! -L "$hook" ] || exit
  # Neither the script nor a link on the way to it may be tracked.
  step=$hook
  while :; do
    if [ "$step" = "$hook" ] || [ -L "$step" ]; then
      case $step in "$PWD"/* | [!/]*) ;; *) [ "$step" = "$hook" ] || break ;; esac
      [ -z "$(git --literal-pathspecs ls-files -- "$step" 2>&1)" ] || exit
    fi
    case $step in ?*/*) step=${step%/*} ;; *) break ;; esac
  done
  copy=$(mktemp "$hook.XXXXXX") || exit
  trap 'rm -f "$copy"' EXIT
  cp -p "$hook" "$copy" &&
    printf '%s\n# >>> %s >>>\n%s# <<< %s <<<\n' "$first" gitnexus-kit "$2" gitnexus-kit >"$copy" &&
    tail -n +2 "$hook" >>"$copy" &&
    mv -f "$copy" "$hook"
)
