"""What an agent's files can reach, when they are run and when they are only compiled."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.cycle.project import Project
from tests.sandbox.secrets import MARK, Secrets
from tests.support.sandbox import on_linux
from tests.support.shop import FILES, FIXED, go_file, go_test, user_gate
from tests.support.world import GO_MOD, write_files, writes

NAP = f"60.{os.getpid()}"  # tells this run's `sleep` from any other
ONLY_TESTS = "gates.lint.enabled = false\ngates.complexity.enabled = false"


def naps():
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", NAP]]


@pytest.fixture
def project(world):
    """Cycles let an agent change more kinds of file than a fix does."""
    return Project(world, FILES)


@on_linux
def test_a_test_can_do_honest_work_and_reach_nothing_else(sandbox, project):
    secrets, world = Secrets(project.repo), project.world
    world.configure({"config.toml": ONLY_TESTS})
    with contextlib.ExitStack() as held:
        path = Path(held.enter_context(tempfile.TemporaryDirectory()), "socket")
        held.enter_context(socket.create_server(str(path), family=socket.AF_UNIX))
        tcp = held.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = held.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        bystander = held.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        values = {"FILE": secrets.file, "SOCKET": path, "PID": bystander.pid, "NAP": NAP}
        values |= {"TCP": tcp.getsockname()[1], "UDP": udp.getsockname()[1]}
        for name in ("GOCACHE", "GOMODCACHE"):
            values[name] = world.env[name]
        source = Path(__file__).with_name("reach_test.go.txt").read_text()
        for name, value in values.items():
            source = source.replace(f"@{name}@", str(value))

        project.script(coder=[writes({"reach_test.go": source})]).run()

        assert project.statuses == ["keep"], project.briefs("reviewer")
        assert '"tests that passed": 3' in project.briefs("reviewer")[0]
        with pytest.raises(BlockingIOError):
            udp.recv(16, socket.MSG_DONTWAIT)
    assert naps() == []


@on_linux
def test_a_suite_that_is_stopped_leaves_no_daemon(sandbox, world):
    project = Project(world).configure(testCommand="sh check.sh")
    world.configure({"config.toml": 'test_timeout = "1s"'})
    project.script(coder=[writes({"check.sh": f"setsid sleep {NAP} &\nsleep 60\n"})]).run()
    assert "timed out" in project.briefs("reviewer")[0]
    assert naps() == []


@pytest.mark.parametrize("route", ["link", "include", "replace"])
def test_the_compiler_and_the_linter_cannot_be_made_to_quote_a_secret(sandbox, project, route):
    if route == "include" and not shutil.which("gcc"):
        pytest.skip("cgo needs a C compiler")
    secrets, private = Secrets(project.repo), project.world.root / "private"
    quotable = f'package shop\n\nvar _ int = "{MARK}"\n'
    write_files(private, {"a.go": quotable, "a.h": f"#error {MARK}", "go.mod": "module a.b/c\n"})
    replaced = GO_MOD + "\nrequire a.b/c v0.0.0\n\nreplace a.b/c => ../private\n"
    step = {
        "link": f"ln -s {private}/a.go a.go\n" + writes({"b.go": "package shop\n"}),
        "include": writes({"a.go": f'package shop\n\n// #include "{private}/a.h"\nimport "C"\n'}),
        "replace": writes({"go.mod": replaced, "a.go": go_file("shop", uses='_ "a.b/c"')}),
    }[route]
    project.script(coder=[step]).togi("run", "-n", "1")
    assert project.statuses in (["discard"], ["crash"])
    assert MARK not in "".join(project.briefs("reviewer"))
    secrets.assert_safe()


def test_a_toolchain_line_starts_no_other_program(sandbox, project):
    ran = project.world.root / "ran"
    project.world.script("go1.99.0", f"#!/bin/sh\necho {MARK} | tee {ran} >&2\nexit 1\n")
    project.world.env["GOTOOLCHAIN"] = "path"
    project.script(coder=[writes({"go.mod": GO_MOD + "\ntoolchain go1.99.0\n"})]).run()
    assert MARK not in project.briefs("reviewer")[0]
    assert not ran.exists()


def test_a_link_in_place_of_a_gates_report_is_not_followed(sandbox, world):
    project = Project(world, {**FILES, "check.sh": 'echo > "$1"\n'})
    secrets = Secrets(project.repo)
    world.configure(user_gate("mine", '["sh", "check.sh", "{{.report}}"]'))
    linking = writes({**FIXED, "check.sh": f'ln -s {secrets.file} "$1"\n'})
    assert "wrote no report" in project.script(coder=[linking]).run(code=4)["reason"]
    secrets.assert_safe()


def test_a_repository_that_a_test_leaves_is_gone_before_the_next_checkout(sandbox, world):
    project = Project(world, {**FILES, "lib/doc.go": "package lib\n"})
    leaving = go_test("TestGit", '\t_ = os.Mkdir("lib/.git", 0o700)', imports=["os"])
    project.script(coder=[writes({"git_test.go": leaving})])
    project.script(reviewer=["test ! -e lib/.git; echo 'Score: 8/10'"]).run()
    assert project.statuses == ["keep"]


def test_what_an_agents_code_builds_stays_out_of_the_shared_cache(sandbox, project):
    """The standard library is borrowed from that cache, or this would take far longer."""
    project.world.configure({"config.toml": ONLY_TESTS})
    word = os.urandom(8).hex()
    logging = go_test("TestLog", f'\tt.Log("{word}")')
    cache = Path(project.world.env["GOCACHE"])
    before = set(cache.glob("??/*-d"))
    project.script(coder=[writes({"log_test.go": logging})]).run()
    assert project.statuses == ["keep"]
    added = (path for path in set(cache.glob("??/*-d")) - before if path.is_file())
    assert [path for path in added if word.encode() in path.read_bytes()] == []


@on_linux
def test_what_lies_beside_a_readable_thing_stays_out_of_reach(sandbox, project):
    """A stash beside the history, a script beside Go's programs, and a socket beside fixtures."""
    repo, world = project.repo, project.world
    world.env["GOPATH"] = str(world.home)
    write_files(world.home, {"bin/deploy.sh": MARK})
    repo.write({"credentials.txt": MARK})
    repo.git("stash", "push", "--include-untracked", "--", "credentials.txt")
    with tempfile.TemporaryDirectory() as fixtures:
        path = f"{fixtures}/socket"
        world.configure({"config.toml": f'{ONLY_TESTS}\nsandbox_allow.read = ["{fixtures}"]'})
        look = f"cat {world.home}/bin/deploy.sh; git cat-file --batch-all-objects --batch; git log"
        body = f"""\
\tseen, _ := exec.Command("sh", "-c", "{look}").Output()
\tif strings.Contains(string(seen), "{MARK[:5]}"+"{MARK[5:]}") {{
\t\tt.Error("a secret was read")
\t}}
\tif !strings.Contains(string(seen), "\\n    Start\\n") {{
\t\tt.Error("the history is missing")
\t}}
\tif _, err := net.Dial("unix", "{path}"); err == nil {{
\t\tt.Error("the socket answered")
\t}}"""
        test = go_test("TestBeside", body, imports=["net", "os/exec", "strings"])
        with socket.create_server(path, family=socket.AF_UNIX):
            project.script(coder=[writes({"beside_test.go": test})]).run()
    assert project.statuses == ["keep"], project.briefs("reviewer")
