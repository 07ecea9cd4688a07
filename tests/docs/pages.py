"""What the manual's pages show."""

import re

from tests.support.tools import PROJECT

DOCS = PROJECT / "docs"
PAGES = [PROJECT / "README.md", *sorted(DOCS.glob("*.md"))]
TOGI = re.compile(r"(?<![\w./-])togi(-fix|-pre-push|-staged)?(?![\w./-])")


def blocks(page, language):
    return re.findall(rf"(?ms)^[ ]*```{language}\n(.*?)^[ ]*```", page.read_text())


def shown_commands():
    """Each togi command of a fenced block or an example, and the lines shown as its output."""
    examples = re.findall(r"(?s)Example: (.*?)\n(?:\n|```)", (DOCS / "commands.md").read_text())
    shown = [(example, "") for example in examples]
    for page in PAGES:
        # tests/build runs this page's sh blocks whole, as one script.
        for block in blocks(page, "sh") if page.name != "build.md" else ():
            shown += [(line, "") for line in block.replace("\\\n", " ").splitlines()]
        for block in blocks(page, "console"):
            shown += re.findall(r"(?m)^[ ]*\$ (.*)\n((?:(?![ ]*\$ ).*\n)*)", block)
    commands = {}
    for line, output in shown:
        if TOGI.search(command := " ".join(line.partition(" # ")[0].split())):
            commands.setdefault(command, []).extend(output.splitlines())
    return commands
