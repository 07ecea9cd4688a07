"""The build errors that only the linker finds. Linking is slow, so few changes get it."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping

from togi.go import paths, toolchain
from togi.go.compiler import error_at
from togi.go.module_checkout import ModuleCheckout
from togi.go.package import Package
from togi.go.package_edits import PackageEdit
from togi.go.project import Project
from togi.tool_output import Issue

_FAILED_PACKAGE = re.compile(r"(?m)^# (\S+?)(?:\.test)?(?: .*)?\n((?:(?!# ).*\n)*)")
_TEMPORARY = re.compile(r"\S*/go-(?:link-|build)\d+\S*")


def programs_without_main(project: Project, built: Mapping[str, Collection[str]]) -> set[str]:
    """Of these folders, with the files that Go builds in each."""
    found = set()
    for folder, files in built.items():
        package = project.package(folder)
        code = [path for path in files if not paths.is_test(path)]
        if any(package.files[path].package == "main" for path in code):
            declared = (each for path in code for each in project.file(path).declarations)
            found |= set() if any(each.name == "main" for each in declared) else {folder}
    return found


def bound_by_the_linker(
    old: Project, new: Project, sources: Collection[str], edits: Mapping[str, PackageEdit]
) -> set[str]:
    """The changed folders that may have lost a symbol which the compiler takes on trust.

    Those are in assembly and C, or are the target of a //go:linkname.
    """
    own = [path for path in sources if not paths.is_vendored(path)]
    found = {paths.folder_of(path) for path in own if not paths.is_go(path)}
    for path in filter(paths.is_go, own):
        if any(b"//go:linkname" in (side.tree.read(path) or b"") for side in (old, new)):
            found.add(paths.folder_of(path))
    redeclared = {
        folder
        for folder in map(paths.folder_of, own)
        if edits.get(folder, {}).keys() & {"Whole", "Declared"}
    }
    targets = set(_linkname_packages(new)) if redeclared - found else set()
    for folder in redeclared:
        native = any(paths.is_compiled(n) and not paths.is_go(n) for n in new.tree.listing(folder))
        uses_c = "C" in new.package(folder).imports(tests=True)
        if native or uses_c or new.import_path(folder) in targets:
            found.add(folder)
    return found


def link_errors(checkout: ModuleCheckout, folders: Collection[str]) -> list[Issue]:
    """From linking the programs and the tests of these folders, any of which may be a pattern."""
    project, go = checkout.project, toolchain.go_program()
    # A pattern stands for the programs alone: linking every test would take many times longer.
    tested = [folder for folder in folders if project.package(folder).has_tests]
    built = [f for f in folders if f.endswith("...") or _is_program(project.package(f))]
    said = ""
    for command, chosen in (("build", built), ("test -c -vet=off", tested)):
        if arguments := sorted(map(checkout.module.relative, chosen)):
            argv = [go, *command.split(), *checkout.go_flags, "-o", "/dev/null", *arguments]
            result = checkout.run(argv, {})
            if result.stopped:
                raise result.failure()
            said += "" if result.ok else _TEMPORARY.sub("", result.error_text)
    errors = []
    for import_path, text in _FAILED_PACKAGE.findall(said):
        folder = project.folder_of(import_path)
        files = sorted(project.package(folder).files) if folder is not None else []
        errors.append(error_at(checkout.module.relative(files[0]) if files else "go.mod", text))
    return list(dict.fromkeys(errors))


def _is_program(package: Package) -> bool:
    return any(header.package == "main" for header in package.files.values())


def _linkname_packages(project: Project) -> Iterator[str]:
    """The import paths that a //go:linkname in the repository points into."""
    options = ("--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "-Fah")
    places = ("*.go", ":!vendor/", ":!*/vendor/*")
    search = "grep", *options, "-e", "//go:linkname", project.tree.id, "--", *places
    for target in re.findall(
        r"//go:linkname +\S+ +(\S+)", project.tree.repository.run(*search).text
    ):
        folder, name = posixpath.split(target)
        yield posixpath.join(folder, name.partition(".")[0])
