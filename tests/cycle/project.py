"""A repository with a Toryo configuration and scripted agents. Without Go it is very cheap."""

import json
import shlex
import subprocess

GOOD, POOR = "echo 'Score: 8/10'", "echo 'Score: 3/10'"
APPENDS = "echo line >> notes.txt"
BRANCH = "togi/cycles/feat"
_STRENGTHS = {"planner": ["planning", "research"], "coder": ["code"], "reviewer": ["review"]}
_NO_GO = {"go.mod": None, "notes.txt": "first\n", "check.sh": "! grep -q broken notes.txt\n"}


class Project:
    def __init__(self, world, files=None):
        self.world = world
        self.repo = world.repo(files or _NO_GO)
        self.output = world.root / "output"
        self.agents = {}
        self.config = {
            "agents": {},
            "tasks": "./specs/",
            "phases": ["execute", "review"],
            "outputDir": str(self.output),
            "ratchet": {"maxRetries": 0},
            **({} if files else {"testCommand": "sh check.sh"}),
        }
        self.spec("notes", "Add a line to the notes.")
        self.script(coder=[APPENDS], reviewer=[GOOD])

    def spec(self, name, text):
        self.repo.write({f"specs/{name}.md": text})

    def script(self, **steps):
        for name, its_steps in steps.items():
            agent = self.agents[name] = self.world.agent(*its_steps, name=name)
            command, *args = shlex.split(agent.command)
            self.config["agents"][name] = {
                "adapter": "custom",
                "command": command,
                "args": args,
                "strengths": _STRENGTHS.get(name, ["code"]),
            }
        return self

    def configure(self, **config):
        self.config |= config
        given = {key: value for key, value in self.config.items() if value is not None}
        self.repo.write({"toryo.config.json": json.dumps(given)})
        return self

    def togi(self, *arguments):
        return self.configure().repo.togi("cycle", *arguments)

    def run(self, count=1, *arguments, code=0):
        return self.togi("run", "-n", count, "--format", "json", *arguments).expect(code).json

    def start(self, *arguments):
        self.configure()
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        argv = ["togi", *map(str, arguments)]
        return subprocess.Popen(argv, cwd=self.repo.path, env=self.world.env, **streams)

    def briefs(self, agent):
        return self.agents[agent].briefs

    def seed(self, agent, scores):
        """Rows as an earlier run left them."""
        self.output.mkdir(exist_ok=True)
        path = self.output / "results.tsv"
        known = len(self.rows) if path.exists() else 0
        with open(path, "a") as file:
            file.write(
                "" if known else "timestamp\tcycle\ttask\tagent\tscore\tstatus\tdescription\n"
            )
            for cycle, score in enumerate(scores, known + 1):
                status = "keep" if score >= 6 else "discard"
                file.write(
                    f"2026-01-01T00:00:00Z\t{cycle}\tnotes\t{agent}\t{score}\t{status}\tQA\n"
                )

    @property
    def rows(self):
        header, *lines = (self.output / "results.tsv").read_text().splitlines()
        return [dict(zip(header.split("\t"), line.split("\t"), strict=True)) for line in lines]

    @property
    def statuses(self):
        return [row["status"] for row in self.rows]

    @property
    def cards(self):
        agents = self.togi("status", "--format", "json").expect(0).json["agents"]
        return {agent["name"]: agent for agent in agents}

    def kept(self, path="notes.txt", branch=BRANCH):
        return self.repo.git("show", f"{branch}:{path}").splitlines()
