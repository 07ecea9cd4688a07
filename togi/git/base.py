"""What a commit is judged against. Nothing is fetched."""

import functools
from fnmatch import fnmatchcase
from typing import NamedTuple

from togi.errors import ToolError, UsageError
from togi.git.repository import Repository
from togi.state import cache
from togi.state.settings import Settings
from togi.verdict import Range

EMPTY_BASE = "the empty tree"
_USUAL_TRUNKS = ("main", "master", "trunk")
_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"


class Target(NamedTuple):
    """A commit to judge, with what is known of the branch that it is the tip of."""

    commit: str
    branch: str | None = None
    label: str = "HEAD"
    remote: str | None = None

    @classmethod
    def checked_out(cls, repository: Repository) -> "Target":
        branch = repository.current_branch()
        return cls(repository.head(), branch, branch or "HEAD")

    @classmethod
    def named(cls, repository: Repository, name: str) -> "Target":
        if (commit := repository.commit_id(name)) is None:
            raise UsageError(f"{name!r} is not a commit here")
        is_branch = repository.commit_id(_LOCAL + name) == commit
        return cls(commit, name if is_branch else None, name)


class BaseFinder:
    def __init__(self, repository: Repository, target: Target) -> None:
        self._repository = repository
        self._target = target

    def find(self, settings: Settings, asked: str | None) -> Range:
        branch = self._target.branch
        named = asked or settings.bases.get(branch or "") or settings.base
        own_name = named is not None and named.removeprefix(_LOCAL) == branch
        if named and not own_name:
            return self._named(named)
        trunks = self._remote_trunks(settings.trunks)
        is_trunk = branch is not None and (
            branch in (*_USUAL_TRUNKS, *map(_branch_of, trunks))
            or _matches(branch, settings.trunks)
            or (own_name and not asked)
        )
        if is_trunk and (tip := self._tracking_tip()):
            return self._nearest({tip: self._refs[tip][0]})
        local = [_LOCAL + name for name in _USUAL_TRUNKS if name != branch]
        candidates = trunks or [ref for ref in local if ref in self._refs]
        if candidates:
            return self._nearest({ref: self._refs[ref][0] for ref in candidates})
        if is_trunk or self._repository.is_shallow:
            return self._without_history("a base branch")
        raise UsageError(
            f"cannot tell what {self._target.label} branched from; pass `--base REF`, or set "
            '`base = "origin/BRANCH"` in togi\'s config.toml, or run '
            "`git remote set-head origin --auto`"
        )

    @functools.cached_property
    def _refs(self) -> dict[str, tuple[str, str, str]]:
        """Each branch with its commit, what it is a link to, and its upstream."""
        layout = "--format=%(refname) %(objectname) %(symref) %(upstream)"
        rows = self._repository.line("for-each-ref", layout, _LOCAL, _REMOTE).splitlines()
        fields = (row.split(" ") for row in rows)
        return {name: (commit, link, upstream) for name, commit, link, upstream in fields}

    def _remotes(self) -> list[str]:
        names = {ref.split("/")[2] for ref in self._refs if ref.startswith(_REMOTE)}
        return sorted(names, key=lambda name: (name != self._target.remote, name != "origin", name))

    def _remote_trunks(self, patterns: tuple[str, ...]) -> list[str]:
        defaults = []
        for remote in self._remotes():
            pointed_at = self._refs.get(f"{_REMOTE}{remote}/HEAD", ("", "", ""))[1]
            guesses = [pointed_at, *(f"{_REMOTE}{remote}/{name}" for name in _USUAL_TRUNKS)]
            defaults += [ref for ref in guesses if ref in self._refs][:1]
        remote_refs = (ref for ref in self._refs if ref.startswith(_REMOTE))
        return defaults + [ref for ref in remote_refs if _matches(_branch_of(ref), patterns)]

    def _tracking_tip(self) -> str | None:
        branch = self._target.branch
        upstream = self._refs.get(f"{_LOCAL}{branch}", ("", "", ""))[2]
        pushed_to = f"{_REMOTE}{self._target.remote}/{branch}"
        others = (f"{_REMOTE}{remote}/{branch}" for remote in self._remotes())
        choices = (ref for ref in (pushed_to, upstream, *others) if ref.startswith(_REMOTE))
        return next((ref for ref in choices if ref in self._refs), None)

    def _named(self, name: str) -> Range:
        if commit := self._repository.commit_id(name):
            return self._nearest({name: commit})
        if self._repository.is_shallow:
            return self._without_history(name)
        raise UsageError(f"the base {name!r} is not a commit here; fetch it or name another")

    def _nearest(self, tips: dict[str, str]) -> Range:
        key = ("merge-base", self._target.commit, tips, self._repository.is_shallow)
        found = cache.remembered(lambda: self._merge_base(tips), *key)
        if found is None:
            return self._without_history(_short(next(iter(tips))))
        ref, merge_base = found
        return self._range(_short(ref), tips[ref], merge_base)

    def _merge_base(self, tips: dict[str, str]) -> tuple[str, str] | None:
        # Given several, git answers for their imagined merge, which is the nearest of them all.
        answer = self._repository.run("merge-base", self._target.commit, *tips.values())
        if answer.code == 1 and not answer.stderr:
            return None
        merge_base = answer.check().text.strip()
        holders = (
            ref
            for ref, tip in tips.items()
            if len(tips) == 1
            or self._repository.run("merge-base", "--is-ancestor", merge_base, tip).ok
        )
        return next(holders), merge_base

    def _without_history(self, wanted: str) -> Range:
        if self._repository.is_shallow:
            remote = next(iter(self._remotes()), "origin")
            raise ToolError(
                f"this clone is shallow, and its history does not reach {wanted}; run "
                f"`git fetch --unshallow {remote} '+refs/heads/*:refs/remotes/{remote}/*'`"
            )
        empty = self._repository.empty_tree
        return self._range(EMPTY_BASE, empty, empty)

    def _range(self, name: str, tip: str, merge_base: str) -> Range:
        return Range(
            ref=self._target.label,
            head=self._target.commit,
            base_ref=name,
            base_commit=tip,
            merge_base=merge_base,
        )


def _branch_of(remote_ref: str) -> str:
    return remote_ref.split("/", 3)[-1]


def _matches(branch: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(branch, pattern) for pattern in patterns)


def _short(ref: str) -> str:
    return ref.removeprefix(_REMOTE).removeprefix(_LOCAL)
