"""The cases' project in a repository, and edits to it."""

from contextlib import closing
from pathlib import Path

from togi.finding import Finding
from togi.git.change import Change
from togi.git.repository import Repository
from togi.judge.integrity import check_batch, check_branch

CASES = Path(__file__).parent / "cases"
SHIPPING = "cart/shipping.go"
WRITE = "os.WriteFile(path, []byte(text), 0o600)"


def asked(rule_id, file, line, entity="", gate="lint", **more):
    return Finding(
        gate=gate, rule_id=rule_id, file=file, line=line, entity=entity, message="", **more
    )


FEATURE_FINDINGS = [
    asked("golangci-lint/errcheck", SHIPPING, 95, "SaveLabel", snippet=WRITE),
    asked("gocyclo/complexity", SHIPPING, 34, "ShippingCost", "complexity", measure=17),
]


def project_files():
    files = (path for path in (CASES / "project").rglob("*") if path.is_file())
    return {str(path.relative_to(CASES / "project")): path.read_bytes() for path in files}


def patches(level):
    return sorted(path.stem for path in (CASES / level).glob("*.patch"))


def apply(repo, *steps):
    """Commit patches and (path, old, new) edits. An empty `old` appends; None deletes."""
    for step in steps:
        if isinstance(step, str):
            repo.git("apply", CASES / f"{step}.patch")
            continue
        path, old, new = step
        if old:
            repo.replace(path, old, new)
        else:
            before = repo.read(path) if (repo.path / path).exists() else ""
            repo.write({path: None if new is None else (before + new).encode()})
    return repo.commit()


def batch_rules(repo, start, findings):
    """The rules that the commits after `start` break as an answer to `findings`."""
    with closing(opened(repo)) as repository:
        batch, branch = Change(repository, start, repo.head), Change(repository, "main", start)
        return _by_rule(check_batch(batch, branch, findings))


def branch_rules(repo, base):
    with closing(opened(repo)) as repository:
        return _by_rule(check_branch(Change(repository, base, repo.head)))


def opened(repo):
    return Repository(repo.path, repo.path / ".git", repo.path / ".git", "sha1")


def _by_rule(findings):
    return {finding.rule_id.removeprefix("togi/"): str(finding) for finding in findings}
