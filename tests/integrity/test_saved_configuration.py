"""A `.golangci.yml` as people save it."""

import pytest

CONFIG = 'version: "2"\nlinters:\n  default: standard\n  enable: [lll] # café\n'


def judged(world, saved):
    repo = world.repo({".golangci.yml": CONFIG})
    repo.commit({".golangci.yml": saved})
    return repo.report("--gate", "integrity")


@pytest.mark.parametrize(
    "saved",
    [
        CONFIG.replace("\n", "\r\n").encode("utf-8-sig"),
        CONFIG.encode("utf-16"),
        f"---\n{CONFIG}---\n".encode(),
    ],
    ids=["notepad", "powershell", "document markers"],
)
def test_what_the_linter_reads_alike_loosens_nothing(world, saved):
    assert judged(world, saved).expect(0).findings == []


@pytest.mark.parametrize(
    ("saved", "line", "cause"),
    [
        (CONFIG.replace("  enable", "\tenable").encode(), 4, "line 4: found a tab character"),
        (CONFIG.replace("standard", "Standard").encode(), 3, "the unknown group `Standard`"),
        (CONFIG.encode("cp1252"), 1, "save the file as UTF-8"),
    ],
    ids=["tab", "misspelt default", "cp1252"],
)
def test_what_the_linter_refuses_is_one_finding_that_names_the_cause(world, saved, line, cause):
    [finding] = judged(world, saved).expect(2).json["findings"]
    assert cause in finding["message"]
    assert finding["line"] == line
