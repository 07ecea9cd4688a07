"""Installs the makers' own packages, pinned, under .tools/agents. It starts none of them."""

import platform
import shutil
import subprocess
import sys

from tests.support import tools

ROOT = tools.KEPT / "agents"
PLATFORM = "linux-" + {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

VERSIONS = {
    "codex": "0.177.4",
    "claude": "2.1.358",
    "gemini": "0.72.0",
    "kimi": "2.11.1",
    "aider": "0.86.2",
    "cline": "3.0.76",
    "opencode": "1.19.5",
    "ollama": "0.24.0",
}
# The package and the program in it. Install scripts are skipped, because some start the program;
# where a script would only pick the binary for this platform, that binary's package is named.
NPM = {
    "codex": ("@openai/codex", "bin/codex.js"),
    "claude": (f"@anthropic-ai/claude-code-{PLATFORM}", "claude"),
    "gemini": ("@google/gemini-cli", "bundle/gemini.js"),
    "kimi": ("@moonshot-ai/kimi-code", "dist/main.mjs"),
    "cline": ("cline", "bin/cline"),
    "opencode": (f"opencode-{PLATFORM}", "bin/opencode"),
}


def home(name):
    return ROOT / f"{name}-{VERSIONS[name]}"


def install(name):
    folder = home(name)
    if (folder / "installed").exists():
        return
    print(f"installing {name} {VERSIONS[name]}", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "bin").mkdir(parents=True)
    if name == "kimi":
        _link(folder, "node", _conda(folder, "nodejs=24.16") / "node")
    _link(folder, name, {"aider": _aider, "ollama": _ollama}.get(name, _npm)(name, folder))
    (folder / "installed").touch()


def _npm(name, folder):
    package, program = NPM[name]
    quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    _run("npm", "install", "--prefix", folder, *quiet, f"{package}@{VERSIONS[name]}")
    return folder / "node_modules" / package / program


def _aider(name, folder):
    return _pip(folder, f"aider-chat=={VERSIONS[name]}") / "aider"


def _ollama(name, folder):
    fetch = "import sys, huggingface_hub as hub; hub.snapshot_download(sys.argv[1], "
    fetch += "local_dir=sys.argv[2], allow_patterns=['*.json', '*.txt', 'model.safetensors'])"
    _run(_pip(folder, "huggingface_hub") / "python", "-c", fetch, MODEL, folder / "model")
    return _conda(folder, f"ollama={VERSIONS[name]}=cpu*") / "ollama"


def _pip(folder, requirement):
    _run(sys.executable, "-m", "venv", folder / "venv")
    _run(folder / "venv/bin/pip", "install", "--quiet", requirement)
    return folder / "venv/bin"


def _conda(folder, package):
    channel = ["--override-channels", "--channel", "conda-forge"]
    _run("micromamba", "create", "--yes", "--quiet", "-p", folder / "conda", *channel, package)
    return folder / "conda/bin"


def _link(folder, name, program):
    (folder / "bin" / name).symlink_to(program.resolve(strict=True))


def _run(*argv):
    subprocess.run(list(map(str, argv)), check=True)


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(VERSIONS):
        sys.exit(f"unknown agent {', '.join(sorted(unknown))}; known: {', '.join(VERSIONS)}")
    for wanted in sys.argv[1:] or VERSIONS:
        install(wanted)
    tools.install()
