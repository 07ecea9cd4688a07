import re

from togi.agents.wiki import SHIPPED

PAGE = "small-composable-functions"


def wiki(world, *arguments):
    return world.run("togi", "wiki", *arguments)


def add_gate(world, aliases):
    manifest = """
        name = "mine"
        description = "Mine"
        cost_class = "fast"
        fix_policy = "llm-fix"
        scope = "diff"
    """
    binding = 'language = "go"\ntool = "true"\ncommand = ["true"]\nnormalizer = "exec"\n[aliases]\n'
    world.configure(
        {"gates/mine/gate.toml": manifest, "gates/mine/go/binding.toml": binding + aliases}
    )


def test_show_prints_the_page_and_the_rules_that_point_to_it(world):
    page, footer = wiki(world, "show", PAGE).expect(0).stdout.split("\n---\n")
    origin, count, *aliases = footer.splitlines()
    assert page.startswith("# Write small functions")
    assert (origin, count) == (f"page: {PAGE} (shipped)", f"aliases: {len(aliases)}")
    assert "complexity/go\tgocyclo/complexity" in aliases


def test_every_shipped_page_has_reasons_techniques_and_constraints(world):
    listed = wiki(world, "show").expect(0).stdout.split()[::2]
    assert {"keep-checks-honest", "tests-that-notice", "keep-the-build-green"} < set(listed)
    for name in listed:
        headings = re.findall("(?m)^## (.*)", (SHIPPED / f"{name}.md").read_text())
        assert headings == ["Why this matters", "Techniques", "Constraints"], name


def test_an_ejected_page_replaces_the_shipped_one_and_is_never_overwritten(world):
    copy = world.config / "wiki" / f"{PAGE}.md"
    assert wiki(world, "eject", PAGE).expect(0).stdout == f"{copy}\n"
    assert copy.read_text().startswith("# Write small functions")
    copy.write_text("# Ours\n")
    assert "exists already" in wiki(world, "eject", PAGE).expect(64).stderr
    assert wiki(world, "show", PAGE).stdout.startswith(f"# Ours\n---\npage: {PAGE} (override)")


def test_only_a_plain_file_in_the_wiki_is_a_page(world):
    world.configure({"secret.md": "# Secret\n", "wiki/untitled.md": "words\n"})
    (world.config / "wiki" / "linked.md").symlink_to("../secret.md")
    for name in ("../secret", "linked", f"{PAGE}.md"):
        assert "no page is named" in wiki(world, "show", name).expect(64).stderr
    assert "# Title" in wiki(world, "show", "untitled").expect(64).stderr
    assert PAGE in wiki(world, "eject", "absent").expect(64).stderr


def test_lint_warns_of_a_missing_page_and_fails_on_a_conflict(world):
    assert wiki(world, "lint").expect(0).output.endswith(" 0 dangling, 0 conflicting\n")
    add_gate(world, '"mine/*" = "unwritten"')
    dangling = wiki(world, "lint").expect(0)
    assert "mine/go: mine/* points to unwritten" in dangling.stderr
    assert dangling.stdout.endswith(" 1 dangling, 0 conflicting\n")
    add_gate(world, '"gocyclo/complexity" = "say-it-once"')
    conflict = wiki(world, "lint").expect(1)
    assert f"{PAGE} in complexity/go and say-it-once in mine/go" in conflict.stderr
    assert conflict.stdout.endswith(" 0 dangling, 1 conflicting\n")
