"""A module's packages, their tests and all that they import, as `go list` gives them."""

from typing import Any

from togi.go.module_checkout import ModuleCheckout, listed_packages

ListedPackage = dict[str, Any]

FOR_TYPE_CHECKING = ("ImportPath", "Dir", "GoFiles", "CgoFiles", "Imports", "ImportMap")
# Go checks a package's embed patterns only when it is asked for the files.
_FIELDS = (*FOR_TYPE_CHECKING, "Name", "DepOnly", "ForTest", "Module", "Incomplete", "EmbedFiles")


def list_all(checkout: ModuleCheckout, *flags: str) -> list[ListedPackage] | None:
    """Each package follows all that it imports. None if Go cannot load the module."""
    result = checkout.go_list("-deps", "-test", f"-json={','.join(_FIELDS)}", *flags, "./...")
    return list(listed_packages(result.text)) if result.ok else None


def is_own(package: ListedPackage) -> bool:
    """Whether `./...` matches it, or it holds the tests of one that is matched."""
    return "DepOnly" not in package


def is_dependency(package: ListedPackage) -> bool:
    return not is_own(package) and not is_recompiled(package)


def is_recompiled(package: ListedPackage) -> bool:
    """A dependency that Go builds again for the tests of a package which it imports."""
    return "ForTest" in package and not is_own(package)


def is_test_main(package: ListedPackage) -> bool:
    return bool(package.get("Name") == "main" and package["ImportPath"].endswith(".test"))
