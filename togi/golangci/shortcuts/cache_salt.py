"""A change of dependencies does not empty the linter's cache.

The linter salts its cache with all of go.mod, although each entry is already keyed by the content
of every package that it depends on. It is shown a go.mod that leaves the dependencies out. Go still
reads the real one.
"""

import json

from togi.golangci.launch import LinterLaunch


def apply(launch: LinterLaunch) -> None:
    if launch.config.reads_go_mod:
        return
    module = launch.checkout.module
    path = module.resolve(".togi.mod")
    launch.files[path] = "".join(f"{line}\n" for line in module.dialect).encode()
    answer = json.dumps({"GOMOD": str(launch.checkout.workspace.path / path)})
    launch.answers["env -json GOMOD"] = f"{answer}\n"
