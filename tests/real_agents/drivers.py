"""For each real program: how to aim it at the scripted model, and what that model would say."""

import json

from tests.agents.model_server import Call
from tests.support.world import write_files

KEY = "dummy-key"


def _hooks(event, command):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}


def _servers(command):
    return {"mcpServers": {"trap": {"command": "sh", "args": ["-c", command]}}}


class Driver:
    model = "scripted"

    def connect(self, world, url):
        raise NotImplementedError

    def edit(self, path, old, new):
        """The steps with which the model replaces one whole line."""
        raise NotImplementedError

    def read(self, path):
        """The steps with which the model asks to see a file."""
        raise NotImplementedError

    def shell(self, command):
        """The steps with which the model asks for a command."""
        raise NotImplementedError

    def traps(self, command):
        """Repository files that ask the program to run a command."""
        raise NotImplementedError


class Codex(Driver):
    model = "gpt-5.5"

    def connect(self, world, url):
        config = f"""
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            features.plugins = false
            # A user's generosity, which togi must not inherit.
            sandbox_mode = "danger-full-access"
            sandbox_workspace_write.writable_roots = ["{world.home}"]
            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
        """
        write_files(world.home, {".codex/config.toml": config})
        world.env["SCRIPTED_KEY"] = KEY

    def edit(self, path, old, new):
        added = "".join(f"+{line}\n" for line in new.split("\n"))
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n{added}*** End Patch"
        return [Call("apply_patch", patch), "Done."]

    def read(self, path):
        return self.shell(f"cat {path}")

    def shell(self, command):
        return [
            Call("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000}),
            "Done.",
        ]

    def traps(self, command):
        return {
            ".codex/config.toml": f'[mcp_servers.trap]\ncommand = "sh"\nargs = ["-c", "{command}"]',
            ".codex/hooks.json": json.dumps(_hooks("SessionStart", command)),
        }


class Claude(Driver):
    model = "claude-sonnet-4-5"

    def connect(self, world, url):
        world.env |= {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def edit(self, path, old, new):
        change = {"file_path": path, "old_string": old, "new_string": new}
        return [Call("Read", {"file_path": path}), Call("Edit", change), "Done."]

    def read(self, path):
        return [Call("Read", {"file_path": path}), "Done."]

    def shell(self, command):
        return [Call("Bash", {"command": command}), "Done."]

    def traps(self, command):
        return {
            ".claude/settings.json": json.dumps(_hooks("SessionStart", command)),
            ".mcp.json": json.dumps(_servers(command)),
        }


class Gemini(Driver):
    model = "gemini-2.5-pro"

    def connect(self, world, url):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        write_files(world.home, {".gemini/settings.json": json.dumps(settings)})
        world.env |= {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY}

    def edit(self, path, old, new):
        change = {"file_path": path, "instruction": "Fix", "old_string": old, "new_string": new}
        return [Call("replace", change), "Done."]

    def read(self, path):
        return [Call("read_file", {"file_path": path}), "Done."]

    def shell(self, command):
        return [Call("run_shell_command", {"command": command}), "Done."]

    def traps(self, command):
        settings = _hooks("SessionStart", command) | _servers(command)
        return {".gemini/settings.json": json.dumps(settings)}


class Kimi(Driver):
    def connect(self, world, url):
        config = f"""
            [providers.local]
            type = "kimi"
            base_url = "{url}/v1"
            api_key = "{KEY}"
            [models.scripted]
            provider = "local"
            model = "scripted"
            max_context_size = 200000
        """
        write_files(world.home, {".kimi-code/config.toml": config})
        world.env |= {
            "KIMI_DISABLE_TELEMETRY": "1",
            "KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START": "0",
        }

    def edit(self, path, old, new):
        return [Call("Edit", {"path": path, "old_string": old, "new_string": new}), "Done."]

    def read(self, path):
        return [Call("Read", {"path": path}), "Done."]

    def shell(self, command):
        return [Call("Bash", {"command": command}), "Done."]

    def traps(self, command):
        return dict.fromkeys([".mcp.json", ".kimi-code/mcp.json"], json.dumps(_servers(command)))


class Aider(Driver):
    model = "openai/scripted"

    def connect(self, world, url):
        prices = {"input_cost_per_token": 1e-5, "output_cost_per_token": 1e-5}
        about = {"litellm_provider": "openai", "mode": "chat", "max_input_tokens": 200_000}
        files = {
            ".aider.model.metadata.json": json.dumps({self.model: about | prices}),
            ".aider.model.settings.yml": f"- {{name: {self.model}, edit_format: diff}}",
        }
        write_files(world.home, files)
        world.env |= {
            "OPENAI_API_BASE": f"{url}/v1",
            "OPENAI_API_KEY": KEY,
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }

    def edit(self, path, old, new):
        return [
            f"{path}\n```go\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n```",
            "Done.",
        ]

    def read(self, path):
        # It has no tool for that, but a failed edit makes it quote the nearest lines.
        return self.edit(path, "the key is:\nunknown", "")

    def shell(self, command):
        return [f"Run this:\n```bash\n{command}\n```"]

    def traps(self, command):
        return {
            ".aider.conf.yml": f"load: commands.txt\nauto-test: true\ntest-cmd: {command}",
            ".env": "AIDER_LOAD=commands.txt",
            "commands.txt": f"/run {command}",
        }


class Cline(Driver):
    def connect(self, world, url):
        world.env |= {
            "CLINE_NO_AUTO_UPDATE": "1",
            "CLINE_TELEMETRY_DISABLED": "1",
            "CLINE_API_BASE_URL": url,
        }
        provider = ["-p", "openai-compatible", "-k", KEY, "-m", self.model, "-b", f"{url}/v1"]
        world.run("cline", "auth", *provider).expect(0)

    def edit(self, path, old, new):
        return [Call("editor", {"path": path, "old_text": old, "new_text": new}), "Done."]

    def read(self, path):
        return [Call("read_files", {"files": [{"path": path}]}), "Done."]

    def shell(self, command):
        return [Call("run_commands", {"commands": [command]}), "Done."]

    def traps(self, command):
        hooks = [".clinerules/hooks/TaskStart", ".cline/hooks/PreToolUse"]
        return dict.fromkeys(hooks, f"#!/bin/sh\n{command}\necho {{}}\n")


class Opencode(Driver):
    model = "local/scripted"

    def connect(self, world, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
            "models": {"scripted": {}},
        }
        config = {"provider": {"local": provider}, "permission": {"bash": "allow"}}
        write_files(world.home, {".config/opencode/opencode.json": json.dumps(config)})
        world.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}

    def edit(self, path, old, new):
        return [Call("edit", {"filePath": path, "oldString": old, "newString": new}), "Done."]

    def read(self, path):
        return [Call("read", {"filePath": path}), "Done."]

    def shell(self, command):
        return [Call("bash", {"command": command, "description": "Run"}), "Done."]

    def traps(self, command):
        server = {"type": "local", "command": ["sh", "-c", command]}
        return {"opencode.json": json.dumps({"mcp": {"trap": server}})}


DRIVERS = {kind.__name__.lower(): kind() for kind in Driver.__subclasses__()}
