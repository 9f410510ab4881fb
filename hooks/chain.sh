#!/bin/sh
# The hook that was here is kept in {{folder}} until the kit is uninstalled.
if [ -x "${0%/*}/../"{{kept}} ]; then
  "${0%/*}/../"{{kept}} "$@" || exit
fi
