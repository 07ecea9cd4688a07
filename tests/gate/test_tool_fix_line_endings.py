"""A tool's fix leaves a file's line endings as they are."""

import pytest

from tests.support.shop import FILES, go_file

SOURCE = go_file("shop", "func B(x bool) int {\n\tif %s {\n\t\treturn 1\n\t}\n\treturn 0\n}")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_fix_changes_only_its_own_line(world, ending):
    repo = world.repo({name: FILES[name] for name in ("add.go", "add_test.go")})
    repo.commit({"b.go": (SOURCE % "x == true").replace("\n", ending).encode()})
    repo.fix("--no-seal").expect(6)
    assert (repo.path / "b.go").read_bytes() == (SOURCE % "x").replace("\n", ending).encode()
