// Written by gitnexus-kit. It hands OpenCode's events to the guard and applies the replies.
import { spawn } from "node:child_process";

const GUARD = "{{guard}}";
// The kinds of tool that this repository's settings have a rule for.
const NEEDS = "{{needs}}";
const KINDS = {
  bash: "always",
  grep: "search",
  read: "read",
  edit: "edit",
  multiedit: "edit",
  write: "edit",
  apply_patch: "edit",
};
const TIMEOUT_MS = 120_000;

// MCP tools are named <server>_<tool>.
const guarded = (tool) => (tool in KINDS ? NEEDS.includes(KINDS[tool]) : tool.includes("_"));

// A guard that is missing, broken or slow raises no objection.
function ask(payload) {
  return new Promise((resolve) => {
    const guard = spawn(GUARD, ["opencode"], {
      cwd: payload.cwd,
      stdio: ["pipe", "pipe", "ignore"],
      // The `timeout` option would leave its timer running when the guard is missing.
      signal: AbortSignal.timeout(TIMEOUT_MS),
      windowsHide: true,
    });
    const chunks = [];
    guard.on("error", () => resolve(""));
    guard.on("close", () => resolve(Buffer.concat(chunks).toString()));
    guard.stdout.on("data", (chunk) => chunks.push(chunk));
    guard.stdin.on("error", () => {});
    guard.stdin.end(JSON.stringify(payload));
  })
    .then((text) => JSON.parse(text) ?? {})
    .catch(() => ({}));
}

export const GitnexusKit = async ({ client, directory }) => {
  const servers = {};
  const entries = {};
  const briefed = new Set();
  // A compaction in the middle of a turn drops the warnings so far, and no prompt follows it.
  const compacted = new Set();
  const parents = new Map();
  // By session: what goes in front of the next result that the model itself reads.
  const held = new Map();
  const hold = (sessionID, text) => {
    if (text) held.set(sessionID, (held.get(sessionID) ?? new Set()).add(text));
  };
  // In code mode a script makes the calls, and may drop their results and catch their errors.
  const scripts = new Set();
  const inScript = ({ callID }) => scripts.has(callID?.replace(/\/\d+$/, "/"));
  // By session: who answered the last prompt, and whether the guard may start another turn.
  const speakers = new Map();
  const mustRest = new Set();
  const send = (event, input, output, more) => {
    const parent = parents.get(input.sessionID);
    const takesAnswer = !inScript(input);
    const about = { event, cwd: directory, servers, entries, parent, takesAnswer };
    return ask({ ...about, input, output, ...more });
  };
  const endTurn = async (sessionID) => {
    const more = { stop_hook_active: mustRest.delete(sessionID) };
    const { prompt } = await send("session.idle", { sessionID }, undefined, more);
    if (!prompt) return;
    mustRest.add(sessionID);
    const body = { ...speakers.get(sessionID), parts: [{ type: "text", text: prompt }] };
    await client.session.promptAsync({ path: { id: sessionID }, body });
  };

  return {
    config: async (config) => {
      for (const [name, server] of Object.entries(config.mcp ?? {})) {
        servers[name] = server.command ?? server.url ?? "";
        const { command, cwd, environment, url } = server;
        entries[name] = { command, cwd, environment, url };
      }
    },

    "tool.execute.before": async (input, output) => {
      if (input.tool === "execute") scripts.add(`${input.callID}/`);
      if (!guarded(input.tool)) return;
      const { block } = await send("tool.execute.before", input, output);
      if (inScript(input)) hold(input.sessionID, block);
      if (block) throw new Error(block);
    },

    "tool.execute.after": async (input, output) => {
      const { tool, sessionID, callID } = input;
      scripts.delete(`${callID}/`);
      if (!output) return;
      if (!briefed.has(sessionID) && compacted.delete(sessionID)) {
        briefed.add(sessionID);
        hold(sessionID, (await send("session.start", { sessionID })).context);
      }
      if (guarded(tool)) {
        const { context, answer } = await send("tool.execute.after", input, output);
        hold(sessionID, context);
        if (answer) output.content = [{ type: "text", text: answer }];
      }
      if (inScript(input) || !held.has(sessionID)) return;
      const context = [...held.get(sessionID)].join("\n");
      held.delete(sessionID);
      // In front, because OpenCode cuts the end off a long MCP result.
      if (Array.isArray(output.content)) output.content.unshift({ type: "text", text: context });
      else output.output = `${context}\n\n${output.output ?? ""}`;
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const events = briefed.has(sessionID) ? ["chat.message"] : ["session.start", "chat.message"];
      briefed.add(sessionID);
      speakers.set(sessionID, { agent: message.agent, model: message.model });
      for (const event of events) {
        const { context } = await send(event, { sessionID });
        if (!context) continue;
        // Parts are ordered by id.
        const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}k`;
        const part = { id, sessionID, messageID: message.id, type: "text", synthetic: true };
        parts.push({ ...part, text: context });
      }
    },

    event: async ({ event }) => {
      const { sessionID, info } = event.properties ?? {};
      if (event.type === "session.created") parents.set(info.id, info.parentID);
      if (event.type === "session.compacted") {
        briefed.delete(sessionID);
        compacted.add(sessionID);
      }
      // The user's interrupt comes as an error too.
      if (event.type === "session.error") mustRest.add(sessionID);
      if (event.type === "session.idle") await endTurn(sessionID);
    },
  };
};
