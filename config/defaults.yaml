# The single source of defaults and tool classes. docs/settings.md explains each key.
version: 1
mode: block
driftRefreshThreshold: 3
blockWhenTargetChanged: true
sourceExts: []
autoRefresh: true
refreshWaitSeconds: 45
refreshPauseMinutes: 120
refreshTimeoutSeconds: 3600
checkTimeoutSeconds: 10
asideTimeoutSeconds: 2
maxBackgroundRefreshes: 1  # about the whole machine, so not from the committed file
embeddings: true
preCommit: background
longFileLines: 400
reportBrokenUses: true
typeCheckers: {}  # Python and TypeScript have the kit's own
typeCheckSeconds: 2
engines: []
engineCommand: {}
fallbackMaxMinutes: 10080  # a week, as long as any grant can be
cache:  # about the whole machine too
  maxGigabytes: 5
  remote: ""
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
  kitTools: [note_list, note_add, branch_impact]  # the proxy's own, which are never stale

  gitnexus:
    parses: [js, jsx, mjs, cjs, ts, tsx, mts, cts, vue, py, java, kt, kts, c, h, cc, cpp, cxx, hh,
             hpp, hxx, cu, cuh, m, mm, cs, go, rs, rb, rake, gemspec, php, phtml, php3, php4, php5,
             php8, swift, dart, zig, cbl, cob, cpy, cobol, copybook, jcl, job, proc,
             html, htm, ejs, hbs, cshtml,
             rakefile, gemfile, guardfile, vagrantfile, brewfile]
    # The files whose rules keep even tracked source out of the graph.
    ignoreFiles: [.gitnexusignore, .gitignore]
    # How gates and the brief word a call. A gate passes for an engine that lacks its key.
    # {name} stands for a symbol and {path} for a file, each as a quoted string. The word before
    # the bracket is the tool: a completed call of it satisfies the `impact` or `changes` gate.
    suggest:
      definition: "context(name={name})"  # search gate: where a symbol is defined
      usages: "impact(target={name}, direction=\"upstream\")"  # search gate: what uses it
      outline: "context(name={name}, file_path={path})"  # read gate: one symbol of a file
      impact: "impact(target={name}, file_path={path}, direction=\"upstream\")"  # edit gate
      changes: "detect_changes(scope=\"all\")"  # commit gate
    # An answer that has one of these near its start satisfies no gate.
    noAnswer: ['"error":', '"status": "ambiguous"', '"partial": true']
    # An answer that has one of these says that the index is behind HEAD.
    staleMarks: ['behind HEAD', 'Index is not at HEAD']
    # The brief's lines on which tool answers which question; the first five are shown.
    brief:
      - "Where a symbol is defined, and what it calls: `context`."
      - "What a change to a symbol would break: `impact`."
      - "How a feature works, when no name is known: `query`."
      - "What the uncommitted changes affect: `detect_changes`."
    # A tool is a query unless `class` says otherwise, and so is a tool that is not listed.
    # The lists name the arguments that hold a symbol, a symbol id, a file, free text or a statement.
    # A tool with `dryRunDefault` rewrites source files unless its argument `dry_run` is true.
    # One with `needsHead` refuses an index of another commit, whatever its content.
    # One with `needsFlows` answers from flows or communities, which can be older than the rest.
    # `shape` says what an answer is made of, and so which changes bear on it:
    #   neighbours  one symbol and its links; with an argument in `code`, its source too
    #   reach       all that leads to or from it, by `direction` (`usually`), `depth` and `tests`
    #   paths       walks that the kit cannot follow, so a change near the symbols is not corrected
    #   search      definitions that match some words
    #   changes     the definitions that changed
    # Without one, an answer is about the whole graph.
    tools:
      query: {shape: search, text: [search_query, query]}
      search: {shape: search, text: [search_query, query]}
      cypher: {shape: paths, statements: [statement, query], symbols: [params]}
      context: {shape: neighbours, symbols: [name, target], ids: [uid], files: [file_path, file],
                code: [include_content, content]}
      explore: {shape: neighbours, symbols: [name, target], ids: [uid], files: [file_path, file],
                code: [include_content]}
      impact: {shape: reach, symbols: [target, name, symbol], ids: [target_uid],
               files: [file_path, target], direction: [direction, d], usually: upstream,
               depth: [maxDepth, depth], tests: [includeTests, include_tests]}
      trace: {shape: paths, symbols: [from, to], ids: [from_uid, to_uid],
              files: [from_file, file, to_file]}
      explain: {shape: paths, symbols: [target], files: [target]}
      pdg_query: {shape: paths, symbols: [target], files: [target]}
      api_impact: {files: [file], text: [route]}
      route_map: {text: [route]}
      shape_check: {text: [route]}
      overview: {}
      detect_changes: {shape: changes, class: other}
      rename: {class: other, symbols: [symbol_name], ids: [symbol_uid], dryRunDefault: true}
      check: {class: other}
      tool_map: {class: other}
      list_repos: {class: housekeeping}
      group_list: {class: housekeeping}
      group_sync: {class: housekeeping}

  graphify:
    # "#!" stands for scripts without an extension. Of toml, xml and mod, only package manifests.
    parses: [asd, astro, bash, c, cbl, cc, cjs, cl, cls, cob, cobol, cpp, cpy, cs, cshtml, csproj,
             cts, cu, cuh, cxx, dart, dfm, dm, dme, dmf, dmi, dmm, dpk, dpr, ejs, erl, escript, ex,
             exs, f, f03, f08, f90, f95, fsproj, go, gradle, groovy, h, hcl, hpp, hrl, inc, java, jl,
             js, json, jsx, kt, kts, lfm, lisp, lpk, lpr, lsp, lua, luau, m, md, mdx, metal, mjs, ml,
             mli, mm, mts, pas, php, pp, ps1, psd1, psm1, py, qmd, r, rake, razor, rb, resource,
             robot, rs, scala, sh, skill, sln, slnx, sol, sql, sv, svelte, svh, swift, tf, tfvars,
             toc, trigger, ts, tsx, v, vb, vbproj, vh, vue, xaml, yaml, yml, zig,
             toml, xml, mod, "#!"]
    ignoreFiles: [.graphifyignore]
    suggest:  # it has no tool for uncommitted changes
      definition: "get_node(label={name})"
      usages: "get_neighbors(label={name})"
      outline: "get_node(label={path}::{name})"
      impact: "get_neighbors(label={path}::{name})"
    guessesNames: true  # it answers about a symbol whose name is only alike
    noAnswer: ["No node matching", "Ambiguous:"]
    brief:
      - "Where a symbol is defined: `get_node`."
      - "What calls a symbol, and what it calls: `get_neighbors`."
      - "How a feature works, when no name is known: `query_graph`."
      - "How two symbols are connected: `shortest_path`."
    tools:
      query_graph: {shape: search, text: [question], symbols: [seed]}
      get_node: {shape: neighbours, symbols: [label], ids: [node_id]}
      get_neighbors: {shape: neighbours, symbols: [label], ids: [node_id, id]}
      get_section: {text: [label], ids: [node_id]}
      shortest_path: {shape: paths, symbols: [source, target]}
      get_community: {}
      god_nodes: {}
      get_pr_impact: {}
      triage_prs: {}
      graph_stats: {class: housekeeping}
      list_prs: {class: housekeeping}

  code-review-graph:
    # Of properties, yaml and yml, only Spring's and Ansible's files.
    parses: [astro, bash, c, cc, cpp, cs, cts, cxx, dart, ex, exs, gd, go, h, hcl, hh, hpp, ipynb,
             java, jl, js, jsx, ksh, kt, lua, luau, m, mjs, mts, nix, php, pl, pm, ps1, psd1, psm1,
             py, r, rb, res, resi, rs, scala, sh, sol, sql, sv, svelte, svh, swift, t, tf, ts, tsx,
             v, vb, vh, vue, xs, zig, zsh, properties, yaml, yml, "#!"]
    ignoreFiles: [.code-review-graphignore]
    suggest:
      definition: "semantic_search_nodes_tool(query={name})"
      usages: "query_graph_tool(pattern=\"callers_of\", target={name})"
      outline: "query_graph_tool(pattern=\"file_summary\", target={path})"
      impact: "get_impact_radius_tool(changed_files=[{path}])"
      changes: "detect_changes_tool(base=\"HEAD\")"
    guessesNames: true
    staleMarks: [stale_graph, '"head_matches_build": false', '"head_matches_build":false']
    noAnswer: ['"status": "error"', '"status": "not_found"', '"status": "not_ready"',
               '"status": "ambiguous"']
    brief:
      - "Where a symbol is defined: `semantic_search_nodes_tool`."
      - "What calls, imports or tests a symbol: `query_graph_tool`."
      - "What a change to a file would break: `get_impact_radius_tool`."
      - "What the uncommitted changes affect: `detect_changes_tool`."
    tools:
      query_graph_tool: {shape: neighbours, symbols: [target]}
      semantic_search_nodes_tool: {shape: search, text: [query]}
      traverse_graph_tool: {text: [query]}
      cross_repo_search_tool: {text: [query]}
      get_minimal_context_tool: {files: [changed_files], text: [task], needsHead: true,
                                 needsFlows: true}
      get_impact_radius_tool: {shape: reach, files: [changed_files], depth: [max_depth, depth],
                               usualDepth: 2}
      get_review_context_tool: {files: [changed_files]}
      get_affected_flows_tool: {files: [changed_files], needsFlows: true}
      refactor_tool: {symbols: [old_name], files: [file_pattern]}
      find_large_functions_tool: {files: [file_path_pattern]}
      get_flow_tool: {text: [flow_name], needsFlows: true}
      list_flows_tool: {needsFlows: true}
      list_communities_tool: {needsFlows: true}
      get_community_tool: {needsFlows: true}
      get_architecture_overview_tool: {needsFlows: true}
      get_wiki_page_tool: {}
      get_hub_nodes_tool: {}
      get_bridge_nodes_tool: {}
      get_knowledge_gaps_tool: {needsFlows: true}
      get_surprising_connections_tool: {needsFlows: true}
      get_suggested_questions_tool: {needsFlows: true}
      apply_refactor_tool: {dryRunDefault: false}
      generate_wiki_tool: {needsFlows: true}
      detect_changes_tool: {shape: changes, class: other, files: [changed_files], needsFlows: true}
      build_or_update_graph_tool: {class: housekeeping}
      run_postprocess_tool: {class: housekeeping}
      embed_graph_tool: {class: housekeeping}
      list_graph_stats_tool: {class: housekeeping}
      list_repos_tool: {class: housekeeping}
      get_docs_section_tool: {class: housekeeping}
