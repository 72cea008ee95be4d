"""As much of pip as makes sense where the host decides which packages there are."""

import argparse
import json
import operator
import re
import sys
from importlib import metadata

_COMPARISONS = {"==": operator.eq, "!=": operator.ne, ">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


def _key(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _installed() -> dict[str, metadata.Distribution]:
    found = {_key(package.name): package for package in reversed(list(metadata.distributions()))}
    return dict(sorted(found.items()))


def _list(options: argparse.Namespace) -> int:
    rows = [(package.name, package.version) for package in _installed().values()]
    if options.format == "json":
        print(json.dumps([{"name": name, "version": version} for name, version in rows]))
    elif options.format == "freeze":
        for name, version in rows:
            print(f"{name}=={version}")
    elif rows:
        head = ("Package", "Version")
        left, right = (max(map(len, column)) for column in zip(head, *rows, strict=True))
        for name, version in [head, ("-" * left, "-" * right), *rows]:
            print(f"{name:{left}} {version}")
    return 0


def _show(options: argparse.Namespace) -> int:
    installed = _installed()
    found = [installed[_key(name)] for name in options.names if _key(name) in installed]
    if missing := [name for name in options.names if _key(name) not in installed]:
        print("WARNING: Package(s) not found:", ", ".join(missing), file=sys.stderr)
    for i, package in enumerate(found):
        print("---\n" if i else "", end="")
        for field in "Name", "Version", "Summary":
            print(f"{field}: {package.metadata.get(field, '')}")
        print("Location:", package.locate_file(""))
    return 0 if found else 1


def _release(version: str) -> list[int]:
    numbers = [int(number) for number in re.findall(r"\d+", re.split(r"[^\d.]", version)[0])]
    return numbers + [0] * (4 - len(numbers))


def _allows(clause: str, version: str) -> bool:
    """Report whether a clause such as ">=2.1" allows a version, going by its release numbers alone."""
    match = re.fullmatch(r"([=!<>~]=|[<>])(\d+(?:\.\d+)*)(\.\*)?", clause)
    if not match:
        return False
    have, want, parts = _release(version), _release(match[2]), match[2].count(".") + 1
    if match[1] == "~=":
        return have >= want and have[: parts - 1] == want[: parts - 1]
    if match[3]:
        have, want = have[:parts], want[:parts]
    return bool(_COMPARISONS[match[1]](have, want))


def _satisfier(requirement: str, installed: dict[str, metadata.Distribution]) -> metadata.Distribution | None:
    match = re.fullmatch(r"([\w.-]+)([=!<>~].*)?", requirement.replace(" ", ""))
    package = installed.get(_key(match[1])) if match else None
    if match and package and all(_allows(clause, package.version) for clause in (match[2] or "").split(",") if clause):
        return package
    return None


def _requirements(options: argparse.Namespace) -> list[str]:
    lines = options.names + options.editable
    for name in options.requirement:
        with open(name, encoding="utf-8-sig") as file:
            lines += [line.partition("#")[0].strip() for line in file]
    return [line for line in lines if line]


def _install(options: argparse.Namespace) -> int:
    if not (options.names or options.editable or options.requirement):
        sys.exit("ERROR: You must give at least one requirement to install")
    installed, missing = _installed(), []
    for requirement in _requirements(options):
        package = _satisfier(requirement, installed)
        if package is None:
            missing.append(requirement)
        elif not options.quiet:
            print(f"Requirement already satisfied: {requirement} in {package.locate_file('')} ({package.version})")
    if missing:
        there = "".join(f", {package.name} {package.version}" for package in installed.values())
        sys.exit(
            f"ERROR: Cannot install {', '.join(missing)}: this sandbox fetches and builds no packages; its host supplies them.\n"
            f"Available: the standard library{there}."
        )
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="pip", description="List the packages that the sandbox's host has supplied.")
    parser.add_argument("-V", "--version", action="version", version=f"pip 25.3 from {__file__} (python 3.14)")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    listing = commands.add_parser("list", help="list the packages")
    listing.add_argument("--format", choices=["columns", "freeze", "json"])
    listing.set_defaults(run=_list)
    commands.add_parser("freeze", help="list them as requirements").set_defaults(run=_list, format="freeze")
    show = commands.add_parser("show", help="describe packages")
    show.add_argument("names", nargs="+")
    show.set_defaults(run=_show)
    install = commands.add_parser("install", help="check that packages are there")
    install.add_argument("names", nargs="*")
    install.add_argument("-r", "--requirement", action="append", default=[])
    install.add_argument("-e", "--editable", action="append", default=[])
    install.add_argument("-q", "--quiet", action="count")
    moot = "-U --upgrade --user --no-deps --no-cache-dir --no-input --break-system-packages --disable-pip-version-check"
    install.add_argument(*moot.split(), dest="moot", action="store_true", help="these cannot matter, since nothing is fetched")
    install.set_defaults(run=_install)
    return parser


if __name__ == "__main__":
    arguments = _parser().parse_args()
    try:
        sys.exit(arguments.run(arguments))
    except OSError as error:
        sys.exit(f"ERROR: Could not open requirements file: {error}")
