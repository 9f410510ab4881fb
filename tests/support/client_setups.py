"""How to start each real agent client headless, and what it calls its tools.

`launch` returns the arguments and extra environment. It adds only to user-level settings, so
that all wiring comes from the kit.
"""

import json
from pathlib import Path

import tomlkit

from tests.support import model_apis
from tests.support.model_apis import Call

_OFFLINE = ("GITNEXUS_LBUG_EXTENSION_INSTALL", "HF_ENDPOINT", "NO_UPDATE_NOTIFIER", "DO_NOT_TRACK")


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


class ClaudeCode:
    api = model_apis.AnthropicMessages()

    def launch(self, origin, env, root, servers):
        allowed = ["Bash", "Edit", "Read", "ReadMcpResourceTool", *(f"mcp__{s}" for s in servers)]
        arguments = ["-p", "go", "--output-format", "stream-json", "--verbose"]
        arguments += ["--include-hook-events", "--permission-mode", "manual"]
        arguments += ["--add-dir", str(root), "--allowedTools", ",".join(allowed)]
        return arguments, {
            "ANTHROPIC_BASE_URL": origin,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_TMPDIR": env["TMPDIR"],
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            # A scripted model does not wait for a server that is still starting.
            "MCP_CONNECTION_NONBLOCKING": "false",
            "MCP_CONNECT_TIMEOUT_MS": "180000",
            "MCP_TIMEOUT": "180000",
        }

    def mcp(self, server, tool, arguments):
        return Call(f"mcp__{server}__{tool}", arguments)

    def resource(self, server, uri):
        return Call("ReadMcpResourceTool", {"server": server, "uri": uri})

    def shell(self, command):
        return Call("Bash", {"command": command})

    def read(self, path):
        return Call("Read", {"file_path": path})

    def edit(self, path, old, new):
        return Call("Edit", {"file_path": path, "old_string": old, "new_string": new})


class Codex:
    api = model_apis.OpenAiResponses()

    def __init__(self, model, hooks_approved=True):
        self.model = model
        self.hooks_approved = hooks_approved

    def launch(self, origin, env, root, servers):
        settings = f"""\
model = "{self.model}"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ plugins = false, daemon_auto_start = false }}
projects.{json.dumps(str(root))}.trust_level = "trusted"

[model_providers.mock]
name = "mock"
base_url = "{origin}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
"""
        folder = Path(env["HOME"], ".codex")
        file = folder / "config.toml"
        kept = tomlkit.loads(file.read_text()).unwrap() if file.exists() else {}
        _write(file, tomlkit.dumps(kept | tomlkit.loads(settings).unwrap()))
        arguments = ["exec", "--json", "-s", "workspace-write"]
        if self.hooks_approved:  # the flag stands in for the user's approval under /hooks
            arguments.append("--dangerously-bypass-hook-trust")
        # Codex hands a server almost no variables, and these keep the engine off the network.
        offline = [f"env.{name}={json.dumps(env[name])}" for name in _OFFLINE if name in env]
        for server in servers:
            for setting in ("required=true", "startup_timeout_sec=180", *offline):
                arguments += ["-c", f"mcp_servers.{server}.{setting}"]
        return [*arguments, "go"], {"CODEX_HOME": str(folder), "MOCK_KEY": "dummy"}

    def mcp(self, server, tool, arguments):
        return Call(tool, arguments, namespace=f"mcp__{server.replace('-', '_')}")

    def resource(self, server, uri):
        return Call("read_mcp_resource", {"server": server, "uri": uri})

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30000})

    def read(self, path):
        return self.shell(f"cat '{path}'")

    def edit(self, path, old, new):
        lines = [f"-{line}" for line in old.splitlines()] + [f"+{x}" for x in new.splitlines()]
        patch = ["*** Begin Patch", f"*** Update File: {path}", "@@", *lines, "*** End Patch"]
        return Call("apply_patch", "\n".join(patch))


class GeminiCli:
    api = model_apis.GeminiContents()

    def launch(self, origin, env, root, servers):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "model": {"disableLoopDetection": True},
        }
        file = Path(env["HOME"], ".gemini/settings.json")
        _write(file, json.dumps((json.loads(file.read_text()) if file.exists() else {}) | settings))
        return ["-m", "gemini-2.5-pro", "-o", "stream-json", "--yolo", "-p", "go"], {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": origin,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def mcp(self, server, tool, arguments):
        return Call(f"mcp_{server}_{tool}", arguments)

    def resource(self, server, uri):
        return Call("read_mcp_resource", {"uri": uri})

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def edit(self, path, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Edit."}
        return Call("replace", {"file_path": path, **change})


class CopilotCli:
    api = model_apis.ChatCompletions()

    def launch(self, origin, env, root, servers):
        return ["-p", "go", "--allow-all-tools"], {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{origin}/v1",
            "COPILOT_MODEL": "mock",
            "COPILOT_ALLOW_ALL": "true",
            "COPILOT_AUTO_UPDATE": "false",
        }

    def mcp(self, server, tool, arguments):
        return Call(f"{server}-{tool}", arguments)

    def resource(self, server, uri):
        raise ValueError("Copilot CLI offers the model no tool that reads a resource")

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run a command"})

    def read(self, path):
        return Call("view", {"path": path})

    def edit(self, path, old, new):
        return Call("edit", {"path": path, "old_str": old, "new_str": new})


class OpenCode:
    api = model_apis.ChatCompletions()

    def launch(self, origin, env, root, servers):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{origin}/v1", "apiKey": "dummy"},
            "models": {"m": {}},
        }
        settings = {"model": "mock/m", "provider": {"mock": provider}}
        return ["run", "go"], {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "npm_config_offline": "true",
        }

    def mcp(self, server, tool, arguments):
        return Call(f"{server}_{tool}", arguments)

    def resource(self, server, uri):
        return Call("read_mcp_resource", {"server": server, "uri": uri})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run a command"})

    def read(self, path):
        return Call("read", {"filePath": path})

    def edit(self, path, old, new):
        return Call("edit", {"filePath": path, "oldString": old, "newString": new})


SETUPS = {
    "claude": ClaudeCode(),
    "codex": Codex("gpt-5.5"),
    # This model calls tools from JavaScript: its steps are `Call("exec", source)`.
    "codex-unapproved": Codex("gpt-5.5", hooks_approved=False),
    "codex-code-mode": Codex("gpt-6.1-sol"),
    "gemini": GeminiCli(),
    "copilot": CopilotCli(),
    "opencode": OpenCode(),
}
