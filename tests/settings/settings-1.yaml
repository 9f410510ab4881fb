# Settings as format 1 stored them. Every later release must read this file as it is.
version: 1
mode: wait
driftRefreshThreshold: 5
blockWhenTargetChanged: false
sourceExts: [py, ts]
autoRefresh: false
refreshWaitSeconds: 20
refreshTimeoutSeconds: 600
checkTimeoutSeconds: 5
maxBackgroundRefreshes: 2
embeddings: false
preCommit: require
longFileLines: 300
engines: [gitnexus, graphify]
engineCommand:
  gitnexus: [node, /opt/gitnexus/index.js]
tools:
  block: [rename]
  pass: [route_map]
gates:
  search: advise
  read: block
  impactBeforeEdit: advise
  detectChangesBeforeCommit: block
