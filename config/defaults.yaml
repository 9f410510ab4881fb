# The single source of defaults and tool classes. docs/settings.md explains each key.
version: 1
mode: block
driftRefreshThreshold: 3
blockWhenTargetChanged: true
sourceExts: []
autoRefresh: true
refreshWaitSeconds: 45
refreshTimeoutSeconds: 3600
checkTimeoutSeconds: 10
maxBackgroundRefreshes: 1
embeddings: true
preCommit: background
engines: []
engineCommand: {}
tools:
  block: []
  pass: []
gates:
  search: "off"
  read: "off"
  impactBeforeEdit: "off"
  detectChangesBeforeCommit: "off"

# What the kit knows about each engine. This part is not a setting.
catalog:
  extraSourceExts: [pyi, scala, lua, ex, exs, clj]
  kitTools: [note_list, note_add]  # the proxy's own, which ask no graph

  gitnexus:
    parses: [js, jsx, mjs, cjs, ts, tsx, mts, cts, vue, py, java, kt, kts, c, h, cc, cpp, cxx, hh,
             hpp, hxx, cu, cuh, m, mm, cs, go, rs, rb, rake, gemspec, php, phtml, php3, php4, php5,
             php8, swift, dart, zig, cbl, cob, cpy, cobol,
             rakefile, gemfile, guardfile, vagrantfile, brewfile]
    # How gates and the brief word a call. A gate passes for an engine that lacks its key.
    # {name} stands for a symbol and {path} for a file, each as a quoted string. The word before
    # the bracket is the tool: a completed call of it satisfies the `impact` or `changes` gate.
    suggest:
      definition: "context(name={name})"  # search gate: where a symbol is defined
      usages: "impact(target={name}, direction=\"upstream\")"  # search gate: what uses it
      outline: "context(name={name}, file_path={path})"  # read gate: one symbol of a file
      impact: "impact(target={name}, file_path={path}, direction=\"upstream\")"  # edit gate
      changes: "detect_changes(scope=\"all\")"  # commit gate
    # The brief's lines on which tool answers which question; the first five are shown.
    brief:
      - "Where a symbol is defined, and what it calls: `context`."
      - "What a change to a symbol would break: `impact`."
      - "How a feature works, when no name is known: `query`."
      - "What the uncommitted changes affect: `detect_changes`."
    # A tool is a query unless `class` says otherwise, and so is a tool that is not listed.
    # The lists name the arguments that hold a symbol, a symbol id, a file, free text or a statement.
    tools:
      query: {text: [search_query, query]}
      search: {text: [search_query, query]}
      cypher: {statements: [statement, query], symbols: [params]}
      context: {symbols: [name, target], ids: [uid], files: [file_path, file]}
      explore: {symbols: [name, target], ids: [uid], files: [file_path, file]}
      impact: {symbols: [target, name, symbol], ids: [target_uid], files: [file_path, target]}
      trace: {symbols: [from, to], ids: [from_uid, to_uid], files: [from_file, file, to_file]}
      explain: {symbols: [target], files: [target]}
      pdg_query: {symbols: [target], files: [target]}
      api_impact: {files: [file], text: [route]}
      route_map: {text: [route]}
      shape_check: {text: [route]}
      overview: {}
      detect_changes: {class: other}
      rename: {class: other, symbols: [symbol_name], ids: [symbol_uid], files: [file_path]}
      check: {class: other}
      tool_map: {class: other}
      list_repos: {class: housekeeping}
      group_list: {class: housekeeping}
      group_sync: {class: housekeeping}
