# Settings for gitnexus-kit. Every key is optional, and the comments show the defaults.
version: 1

# On a stale query: block it, wait for a refresh, only warn, or correct the answer (live).
# mode: block

# Drifting source files at which queries block. 0 turns the drift gate off.
# driftRefreshThreshold: 3

# Whether hooks may start a refresh in the background.
# autoRefresh: true

# At a commit: background, refresh, require or off.
# preCommit: background

# Each gate is off, advise or block. Run `gitnexus-kit init` after switching one on.
# gates:
#   search: "off"
#   read: "off"
#   impactBeforeEdit: "off"
#   detectChangesBeforeCommit: "off"
