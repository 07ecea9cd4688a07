"""Fetching what the user's own commit needs from the network, which the sandbox lacks."""

import posixpath
from pathlib import Path

from togi import process
from togi.git.workspace import Workspace
from togi.go import toolchain
from togi.go.modules import Module
from togi.go.project import Project
from togi.state.files import remove, write_whole


def download_for(
    workspace: Workspace, project: Project, module: Module, timeout: float
) -> str | None:
    """Download a module's dependencies and its release of Go. Returns that release's GOROOT.

    Go is shown only the module files of `project`, so no edit can choose what is fetched.
    """
    # Beside the checkout, so that a `replace ../x` finds the same neighbour.
    top = workspace.path.with_name(f"{workspace.path.name}.modules")
    remove(top)
    work = project.work_file_of(module)
    holders = [*project.modules.values(), *filter(None, [work])]
    for folder in {holder.folder for holder in holders}:
        for name in ("go.mod", "go.sum", "go.work", "go.work.sum"):
            if data := project.tree.read(posixpath.join(folder, name)):
                write_whole(top / folder / name, data, durable=False)
    env = toolchain.go_environment(GOWORK=str(top / work.folder / "go.work") if work else "off")

    def go(*arguments: str) -> process.Result:
        argv = [toolchain.go_program(), *arguments]
        return process.run(argv, cwd=Path(top, module.folder), env=env, timeout=timeout)

    if not project.has((work or module).resolve("vendor/modules.txt")):
        go("mod", "download")  # if a build needs what failed, it will say so
    answer = go("env", "GOROOT")
    return answer.text.strip() if answer.ok else None
