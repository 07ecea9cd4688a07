"""Running a program on a workspace, in the sandbox, with only what its rights allow."""

import contextlib
import os
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from togi import process
from togi.finding import digest
from togi.git.workspace import Workspace
from togi.go import toolchain
from togi.go.modules import Module
from togi.go.project import Project
from togi.judge.confinement import Launch, Rights, folders
from togi.judge.confinement.downloads import download_for
from togi.sandbox.backends import find_sandbox
from togi.sandbox.cache_lender import lending
from togi.sandbox.policy import Policy, python_command, python_files
from togi.sandbox.programs import program_files
from togi.state.files import private_folder, write_whole
from togi.state.settings import SandboxAllowance

_PASSED_ON = (
    "CI", "GOGC", "GOMAXPROCS", "GOMEMLIMIT", "GORACE", "GOTRACEBACK", "LANG", "LC_*",
    "LD_LIBRARY_PATH", "LOGNAME", "PKG_CONFIG_PATH", "SDKROOT", "TZ", "USER",
)  # fmt: skip
# Asked of Go, since the file that `go env -w` writes is out of sight.
_BUILD_SETTINGS = (
    "CC", "CGO_CFLAGS", "CGO_CPPFLAGS", "CGO_CXXFLAGS", "CGO_ENABLED", "CGO_LDFLAGS", "CXX",
    "GO111MODULE", "GOAMD64", "GOARCH", "GOARM64", "GOCACHE", "GOEXPERIMENT", "GOFIPS140",
    "GOFLAGS", "GOMODCACHE", "GOOS", "GOPATH", "GOROOT",
)  # fmt: skip
_HOME_FILES = {
    ".config/git/config": "[user]\nname = togi\nemail = togi@localhost\n",
    ".config/go/telemetry/mode": "off",
}


class ConfinedRunner:
    """`own` is the user's commit. Only that decides what is let in from outside the workspace."""

    def __init__(self, workspace: Workspace, allowed: SandboxAllowance, own: Project) -> None:
        self.sandbox = find_sandbox()
        self._workspace, self._allowed, self._own = workspace, allowed, own
        self.neighbours = {f for m in own.modules.values() for f in own.outside_folders(m)}
        self._go = {name: v for name, v in toolchain.go_settings(*_BUILD_SETTINGS).items() if v}
        self._goroots: dict[str, str] = {}
        self._downloading = threading.Lock()
        private = folders.private_folders(*workspace.user_folders)
        self._policy = Policy(
            readable=[
                workspace.path,
                workspace.scratch,
                *workspace.git_folders,
                *folders.go_folders(private),
                *allowed.read,
            ],
            writable=allowed.write,
            hidden=private,
            ports=allowed.ports,
            network=allowed.network,
        )

    def run(self, launch: Launch, rights: Rights) -> process.Result:
        goroot = self._goroot(launch.module, launch.timeout)
        # A version manager's `go` would look for its settings in the home folder.
        real_go = {toolchain.go_program(): f"{goroot}/bin/go"}
        argv = [real_go.get(word, word) for word in map(str, launch.argv)]
        with contextlib.ExitStack() as held:
            # Its path is short, as that of a Unix socket in it must be.
            made = tempfile.TemporaryDirectory(prefix="togi-", ignore_cleanup_errors=True)
            temporary = Path(held.enter_context(made)).resolve()
            env = self._environment(goroot, temporary)
            policy = self._policy.reading(Path(goroot), *self._neighbours(), *_named(argv, env))
            policy = policy.writing(temporary, *launch.writable)
            if rights != "read-only":
                self._workspace.note_untrusted_writer()
                policy = policy.writing(self._workspace.path)
            if rights == "compiler":
                policy = self._for_a_compiler(policy, env)
            elif rights == "baseline":
                policy = policy.writing(private_folder(Path(env["GOCACHE"])))
            else:
                policy = held.enter_context(self._with_throwaway_cache(policy, env, temporary))
            env |= {name: real_go.get(value, value) for name, value in launch.env.items()}
            return self.sandbox.run(
                argv,
                policy,
                cwd=launch.folder,
                env=env,
                timeout=launch.timeout,
                output_limit=launch.output_limit,
            )

    def _environment(self, goroot: str, temporary: Path) -> dict[str, str]:
        for name, text in _HOME_FILES.items():
            write_whole(temporary / "home" / name, text.encode(), durable=False)
        # Go keys its cached test results by GODEBUG, so a pass outside does not count in here.
        debug = [os.environ.get("GODEBUG"), f"togisandbox={digest(repr(self._allowed))[:8]}"]
        return {
            **process.variables_named(_PASSED_ON),
            "HOME": str(temporary / "home"),
            "TMPDIR": str(temporary),
            **self._go,
            "GODEBUG": ",".join(filter(None, debug)),
            "GOPROXY": Path(self._go["GOMODCACHE"], "cache/download").as_uri(),
            "GOROOT": goroot,
            "GOSUMDB": "off",
            "GOTOOLCHAIN": "local",
            "PATH": os.pathsep.join([f"{goroot}/bin", *toolchain.search_folders()]),
        } | {
            name: value
            for name, value in process.variables_named(self._allowed.env).items()
            if name not in ("GOCACHE", "GODEBUG", "GOROOT", "PATH", "TMPDIR")
        }

    def _for_a_compiler(self, policy: Policy, env: dict[str, str]) -> Policy:
        # Go would start git or hg, which run the commands that their folder in the checkout names.
        env["GOFLAGS"] = f"{env.get('GOFLAGS', '')} -buildvcs=false".strip()
        env |= (caches := folders.linter_caches())
        shared = (private_folder(Path(path)) for path in (env["GOCACHE"], *caches.values()))
        return policy.reading(*folders.tool_folders()).writing(self._workspace.slot, *shared)

    @contextlib.contextmanager
    def _with_throwaway_cache(
        self, policy: Policy, env: dict[str, str], temporary: Path
    ) -> Iterator[Policy]:
        """Go finds what the shared cache holds, and what it adds lasts until the next checkout."""
        own = private_folder(self._workspace.throwaway / "go-build")
        lent = private_folder(self._workspace.scratch / "lent-go-build")
        unix_socket = None if policy.network else temporary / ".cache-socket"
        with lending(Path(env["GOCACHE"]), lent, unix_socket) as address:
            command = python_command("togi.sandbox.cache_program", address, str(lent), str(own))
            env |= {"GOCACHE": str(own), "GOCACHEPROG": _joined_for_go(command)}
            yield policy.reading(*python_files()).writing(own)

    def _neighbours(self) -> list[Path]:
        links = (Path(os.path.normpath(self._workspace.path / name)) for name in self.neighbours)
        outside = (link for link in links if link.resolve() not in self._workspace.path.parents)
        return folders.narrower_than_home(outside)

    def _goroot(self, module: Module | None, timeout: float) -> str:
        """With no module, a command may build any of them."""
        own = self._own.module_of(module.folder) if module else None
        wanted = [own] if own else sorted(self._own.modules.values(), key=lambda m: m.folder)
        with self._downloading:
            for each in (each for each in wanted if each.folder not in self._goroots):
                found = download_for(self._workspace, self._own, each, timeout)
                self._goroots[each.folder] = found or self._go["GOROOT"]
        return self._goroots[wanted[0].folder] if wanted else self._go["GOROOT"]


def _named(argv: Sequence[str], env: Mapping[str, str]) -> list[Path]:
    """The program, and the files that its command names by their whole path, such as a script."""
    words = (word.partition("=")[2] if word.startswith("-") else word for word in argv[1:])
    files = [word for word in words if os.path.isabs(word) and os.path.isfile(word)]
    needed = (path for name in (argv[0], *files) for path in program_files(name, env["PATH"]))
    return [*map(Path, files), *needed]


def _joined_for_go(words: Sequence[str]) -> str:
    # The go command knows both kinds of quote, and no escapes.
    return " ".join(f'"{word}"' if "'" in word else f"'{word}'" for word in words)
