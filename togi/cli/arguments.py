"""From parsed options to what a workflow takes."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from togi.cli.boundary import cleanup
from togi.errors import UsageError
from togi.events import Listener
from togi.report.progress import Progress
from togi.state.settings import Settings

if TYPE_CHECKING:
    from togi.workflows.run_config import Options
    from togi.workflows.session import Observer


def read_options(cli_args: Mapping[str, Any], *, in_hook: bool = False) -> "Options":
    """Put each option in the `Options` field of the same name, or else in that setting."""
    from togi.workflows.run_config import Options

    if cli_args.get("agent") not in (None, "custom") and cli_args.get("agent_command"):
        raise UsageError("give --agent or --agent-command, not both")
    own = Options.field_names()
    settings = Settings.field_names() - own
    flags = {name: value for name, value in cli_args.items() if name in settings and value}
    if cli_args.get("no_shortcuts"):
        flags["shortcuts"] = False
    return Options(
        **{name: value for name, value in cli_args.items() if name in own},
        flags=flags,
        seal=not cli_args.get("no_seal"),
        in_hook=in_hook,
    )


def observer(cli_args: Mapping[str, Any]) -> "Observer":
    """The listeners of a run: progress on the terminal, and notifications if they are set up."""
    progress = Progress(verbose=bool(cli_args.get("verbose")))
    cleanup.callback(progress.close)

    def listeners(settings: Settings) -> Iterator[Listener]:
        yield progress
        if settings.notifications.provider != "none":
            from togi.report.notifications import notifier

            yield notifier(settings.notifications)

    return listeners
