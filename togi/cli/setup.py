"""`togi install`, `uninstall`, `warm`, `doctor`, `demo` and `version`."""

from pathlib import Path

import click

import togi
from togi import process
from togi.errors import ToolError
from togi.git.repository import Repository
from togi.report.terminal import say, say_check


@click.command()
@click.option("--fix", is_flag=True, help="Have the hook fix what it finds.")
@click.option("--warm", is_flag=True, help="Also judge in the background after each commit.")
@click.option("--no-prime", is_flag=True, help="Do not build the tools and fill the caches now.")
def install(fix: bool, warm: bool, no_prime: bool) -> int:
    """Install the pre-push hook.

    This also builds the tools and fills the caches, so that the first push is fast.

    Example: togi install --warm
    """
    from togi.cli.arguments import observer
    from togi.workflows.install import install_hooks, prime
    from togi.workflows.run_config import Options
    from togi.workflows.session import run_workflow

    repository = Repository.find(Path.cwd())
    for hook in install_hooks(repository, ["--fix"] * fix, warm):
        say(f"togi: installed {hook}")
    if no_prime or repository.commit_id("HEAD") is None:
        return 0
    say("togi: warming the caches, which takes minutes in a large repository", err=True)
    report = run_workflow(
        "install", prime, Options(base="HEAD"), observer({}), repository=repository
    )
    problems = [f"{gate.gate}: {gate.error}" for gate in report.gates if gate.error]
    for problem in filter(None, [report.reason, *problems]):
        say(f"togi: the hook is installed, but {problem}", "red", err=True)
    return report.exit_code


@click.command()
def uninstall() -> None:
    """Remove the hooks that `togi install` wrote, and no others.

    Example: togi uninstall
    """
    from togi.git.hook_files import remove_hooks

    removed = remove_hooks(Repository.find(Path.cwd()))
    for line in [f"removed {hook}" for hook in removed] or ["no hook of togi's is installed"]:
        say(f"togi: {line}")


@click.command()
@click.option("--wait", is_flag=True, help="Stay in the foreground.")
def warm(wait: bool) -> None:
    """Judge HEAD in the background, to speed up the next push.

    It runs at low priority. The post-commit hook calls it.

    Example: togi warm
    """
    repository = Repository.find(Path.cwd())
    if not wait:
        return process.detach_self(["warm", "--wait"], cwd=repository.root)
    from togi.workflows import warm as warming

    return warming.warm(repository)


@click.command()
def doctor() -> int:
    """Check that togi can run here.

    Covers git, Go, the hook, the base, the gates' tools, the sandbox and the agents.

    Example: togi doctor
    """
    from togi.workflows.doctor import check_setup

    checks = list(check_setup())
    for subject, state, detail in checks:
        say_check(state, subject, detail)
    return ToolError.exit_code if any(check.state == "problem" for check in checks) else 0


@click.command()
@click.option("--cycle", is_flag=True, help="Show spec-driven cycles and the dashboard instead.")
def demo(cycle: bool) -> int:
    """Show togi at work on a scratch repository.

    The tools are real, and the agent is a script.

    Example: togi demo
    """
    if cycle:
        from togi.dashboard.demo import demonstrate

        return demonstrate()
    from togi.workflows.demo.tour import tour

    return tour(lambda text: say(text, "bold"))


@click.command()
def version() -> None:
    """Print togi's version.

    Example: togi version
    """
    say(f"togi {togi.__version__}")
