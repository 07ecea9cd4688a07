"""The production code that a test exercises."""

import re

from togi.go.declarations import Declaration, words_in
from togi.go.package import Package
from togi.go.project import Project
from togi.go.tokens import words

_HELPER_LIMIT = 40


def with_helpers(project: Project, test: Declaration) -> list[Declaration]:
    """A test and the declarations of its package's test files that it uses, nearest first."""
    package, found = project.package_of(test), [test]
    seen = {test.short_name}
    for declaration in found:
        for name in sorted(declaration.words - seen):
            seen.add(name)
            if len(found) < _HELPER_LIMIT:
                found += package.tests.named(name)[:2]
    return found


def with_callees(package: Package, names: set[str]) -> set[str]:
    """These names, and those that the production code of these names uses."""
    return names | words_in(d for name in names for d in package.production.named(name))


def functions_under_test(project: Project, test: Declaration) -> set[str]:
    """The production functions that a test calls, or only the one that it is named after."""
    package = project.package_of(test)
    for scope in ([test], with_helpers(project, test)):
        text = b"\n".join(declaration.text for declaration in scope)
        called = set(re.findall(r"(\w+)[(\[]", text.decode(errors="replace"))) & words(text)
        if found := set(filter(package.production.functions, called)):
            namesakes = {name for name in found if name.lower() in test.short_name.lower()}
            return {max(sorted(namesakes), key=len)} if namesakes else found
    return set()


def code_used(project: Project, test: Declaration) -> set[str]:
    """The names by which a test or its helpers reach anything but the standard library."""
    package, found = project.package_of(test), set()
    for user in with_helpers(project, test):
        found |= {name for name in user.words if package.production.named(name)}
        found |= {
            name
            for name, path in project.file(user.path).imports.items()
            if name in user.words
            if "." in path.partition("/")[0] or project.imported_folder(user.path, path) is not None
        }
    return found
