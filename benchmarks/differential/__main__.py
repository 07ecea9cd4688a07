"""Make random changes to Go projects, and compare togi's findings with the plain run's.

Both are also held to golangci-lint and `go vet`, run by hand on everything. Each commit edits
several independent samples at once, and follows the one before it, so the caches are warm.
"""

import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

sys.path.append(str(Path(__file__).parents[1]))

import edits
import samples
from answers import TYPECHECK, Checkout, Said
from timing import own_caches

_ROUNDS = 6  # then the project starts afresh, before the edits have worn it down
_WHOLE = ""  # the name of the sample that is the whole project


class History:
    """A line of commits that each build, and changes that are tried on its tip."""

    def __init__(self, checkout: Checkout, folders: dict[str, list[Path]], tally: Counter[str]):
        self._checkout, self._folders, self._tally = checkout, folders, tally
        self._base = self._commit()
        if said := checkout.vet():
            raise click.ClickException(f"the project does not build: {said}")
        self._known = checkout.linter()

    def try_changes(self, rng: random.Random) -> Iterator[str]:
        """One round of edits. Yields the differences."""
        made = self._edit(rng)
        tree, refused = self._commit(), self._checkout.vet()
        # A build error hides every finding, so the changes that cause one are judged apart.
        broken = set(made) if refused and _WHOLE in made else self._named_in(refused) & set(made)
        for group in (broken, set(made) - broken):
            while group:
                self._commit_only(tree, group)
                plain = self._checkout.togi(self._base, "--no-shortcuts")
                if any(
                    "can't run linter" in said.message.lower().replace("\\", "") for said in plain
                ):
                    self._tally["that crash a linter, and have no answer"] += len(group)
                    break
                errors = [said for said in plain if said.rule_id in (TYPECHECK, "error")]
                yield from self._compare(plain, made)
                if not errors:
                    yield from (f"go vet refuses {name}: {refused}" for name in group & broken)
                    yield from self._compare_with_linter(plain, group & broken)
                    break
                failed = group & self._named_in(errors) or group
                self._tally["that break the build"] += len(failed)
                group = group - failed
        self._tally["changes"] += len(made)
        self._checkout.git("reset", "--quiet", "--hard", self._base)

    def _edit(self, rng: random.Random) -> dict[str, str]:
        """The edit that each sample got."""
        if rng.random() < 0.15 and (done := edits.edit_module(self._checkout.root, rng)):
            return {_WHOLE: done}
        names = sorted(edits.EDITS)
        # Changes of one kind take togi's shortest way, which any other in the commit would close.
        names = [rng.choice(names)] if rng.random() < 0.3 else names
        chosen = {sample: rng.choice(names) for sample in self._folders}
        return {
            s: name for s, name in chosen.items() if edits.edit_one(name, self._folders[s], rng)
        }

    def _compare(self, plain: set[Said], made: dict[str, str]) -> Iterator[str]:
        quick = self._checkout.togi(self._base)
        touched = self._checkout.git("diff", "--name-only", "--no-renames", self._base).splitlines()
        folders = {Path(path).parent for path in touched}
        self._tally["findings"] += len(plain)
        self._tally["in untouched packages"] += sum(
            Path(s.file).parent not in folders for s in plain
        )
        for said in sorted(plain ^ quick | {s for s in plain if s.rule_id == "error"}):
            edit = made.get(next(iter(self._named_in([said])), _WHOLE), made.get(_WHOLE))
            elsewhere = said.rule_id != TYPECHECK and Path(said.file).parent not in folders
            if said in plain and elsewhere and edit in edits.BODY_EDITS:
                self._tally["left out, as they follow from a body"] += 1
            else:
                yield self._described(
                    f"only {'the plain run' if said in plain else 'togi'} has {said} after {edit!r}"
                )

    def _compare_with_linter(self, plain: set[Said], broken: set[str]) -> Iterator[str]:
        found = self._checkout.linter()
        for said in plain:
            if said not in found and not said.is_capped:
                yield self._described(f"golangci-lint lacks {said}")

        def kinds(findings: Iterable[Said]) -> Counter[object]:
            return Counter(said.kind for said in findings if not said.is_capped)

        ours = kinds(said for said in found.elements() if said in plain)
        for kind in kinds(found.elements()) - kinds(self._known.elements()) - ours:
            yield self._described(f"togi lacks the new finding {kind}")
        if not broken:
            self._base, self._known = self._checkout.git("rev-parse", "HEAD"), found

    def _named_in(self, text: object) -> set[str]:
        if _WHOLE in self._folders:
            return {_WHOLE} if text else set()
        return set(re.findall(r"\bs\d+\b", str(text)))

    def _described(self, difference: str) -> str:
        head = self._checkout.git("rev-parse", "HEAD")
        self._checkout.git("tag", "--force", f"differs-{head[:9]}")
        return f"{self._checkout.root} {self._base[:9]}..{head[:9]}: {difference}"

    def _commit(self) -> str:
        self._checkout.git("add", "--all", "--force")
        self._checkout.git("commit", "--quiet", "--allow-empty", "--no-verify", "-m", "Edit")
        return self._checkout.git("rev-parse", "HEAD")

    def _commit_only(self, commit: str, group: set[str]) -> None:
        git = self._checkout.git
        git("reset", "--quiet", "--hard", self._base)
        places = ["."] if _WHOLE in group else [f":(glob)**/{name}/**" for name in group]
        git("restore", f"--source={commit}", "--staged", "--worktree", "--", *places)
        self._commit()


def start_project(
    checkout: Checkout, source: Path | None, config: str, count: int, rng: random.Random
) -> dict[str, list[Path]]:
    root = checkout.root
    checkout.git(
        "read-tree", "--reset", "-u", checkout.git("hash-object", "-t", "tree", "/dev/null")
    )
    if source:
        checkout.git("fetch", "--quiet", "--depth=1", f"file://{source}", "HEAD")
        checkout.git("read-tree", "--reset", "-u", "FETCH_HEAD")
    if config != "own":
        for file in root.glob(".golangci.*"):
            file.unlink()
        (root / ".golangci.yml").write_text(samples.linter_config(config))
    return {_WHOLE: [root]} if source else samples.write_project(root, count, rng)


@click.command(help=__doc__)
@click.option("--seed", default=1, help="The same seed makes the same changes.")
@click.option("--changes", default=5000, help="Stop after this many.")
@click.option("--samples", "count", default=24, help="How many a commit edits.")
@click.option(
    "--config",
    "configs",
    multiple=True,
    type=click.Choice([*samples.CONFIG_NAMES, "own"]),
    help="The linter's; repeatable.",
)
@click.option(
    "--repository",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="Edit a copy of this checkout, one change at a time.",
)
@click.option(
    "--work", type=click.Path(resolve_path=True, path_type=Path), help="Keep the commits here."
)
def main(
    seed: int,
    changes: int,
    count: int,
    configs: tuple[str, ...],
    repository: Path | None,
    work: Path | None,
) -> None:
    tally: Counter[str] = Counter()
    configs = configs or (*samples.CONFIG_NAMES, *(["own"] if repository else []))
    with tempfile.TemporaryDirectory() as temporary:
        work = work or Path(temporary).resolve()
        root = work / "project"
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        checkout = Checkout(root, own_caches(work, ("XDG_CONFIG_HOME", "XDG_STATE_HOME")))
        checkout.git("init", "--quiet")
        episode = 0
        while tally["changes"] < changes:
            rng = random.Random(f"{seed} {episode}")
            config, episode = configs[episode % len(configs)], episode + 1
            history = History(
                checkout, start_project(checkout, repository, config, count, rng), tally
            )
            for _ in range(_ROUNDS):
                for difference in history.try_changes(rng) if tally["changes"] < changes else ():
                    tally["differences"] += 1
                    print(difference, flush=True)
            print(f"{config}: {dict(tally)}", flush=True)
    print(f"{tally['changes']} changes, {tally['differences']} differences")
    sys.exit(1 if tally["differences"] else 0)


if __name__ == "__main__":
    main()
