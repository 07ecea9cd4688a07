"""The code that a test is about."""

import re

from togi.go.outline import Declaration, vocabulary, words
from togi.go.sources import Package, Sources

_HELPER_LIMIT = 40


def with_helpers(sources: Sources, test: Declaration) -> list[Declaration]:
    """A test and the declarations of its package's test files that it uses, nearest first."""
    package, found = sources.package_of(test), [test]
    seen = {test.short_name}
    for declaration in found:
        for name in sorted(declaration.words - seen):
            seen.add(name)
            if len(found) < _HELPER_LIMIT:
                found += package.named(name, True)[:2]
    return found


def with_callees(package: Package, names: set[str]) -> set[str]:
    """These names, and those that the production code of these names uses."""
    return names | vocabulary(d for name in names for d in package.named(name, False))


def subjects(sources: Sources, test: Declaration) -> set[str]:
    """The production functions that a test calls; the one it is named after, if there is one."""
    package = sources.package_of(test)
    for scope in ([test], with_helpers(sources, test)):
        text = b"\n".join(declaration.text for declaration in scope)
        called = set(re.findall(r"(\w+)[(\[]", text.decode(errors="replace"))) & words(text)
        if found := set(filter(package.functions, called)):
            namesakes = {name for name in found if name.lower() in test.short_name.lower()}
            return {max(sorted(namesakes), key=len)} if namesakes else found
    return set()


def code_used(sources: Sources, test: Declaration) -> set[str]:
    """The names by which a test or its helpers reach anything but the standard library."""
    package, found = sources.package_of(test), set()
    for user in with_helpers(sources, test):
        found |= {name for name in user.words if package.named(name, False)}
        found |= {
            name
            for name, path in sources.file(user.path).imports.items()
            if name in user.words
            if "." in path.partition("/")[0] or sources.imported_folder(user.path, path) is not None
        }
    return found
