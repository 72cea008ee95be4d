"""Makes virtual environments. Each sees the host's packages, since pip could not fetch them again."""

import argparse
import os
import shlex
from pathlib import Path

_ACTIVATE = """\
if type deactivate >/dev/null 2>&1; then deactivate; fi
deactivate() {{
    PATH=$_OLD_VIRTUAL_PATH
    unset VIRTUAL_ENV _OLD_VIRTUAL_PATH
    unset -f deactivate
}}
_OLD_VIRTUAL_PATH=$PATH
export VIRTUAL_ENV={home}
export PATH=$VIRTUAL_ENV/bin:$PATH
"""


def create(env_dir: str | os.PathLike[str], *, with_pip: bool = False) -> None:
    home = Path(env_dir).absolute()
    (home / "lib/python3.14/site-packages").mkdir(parents=True, exist_ok=True)
    (home / "bin").mkdir(exist_ok=True)
    (home / "pyvenv.cfg").write_text("home = /usr/bin\ninclude-system-site-packages = true\n")
    (home / ".gitignore").write_text("*\n")
    (home / "bin/activate").write_text(_ACTIVATE.format(home=shlex.quote(str(home))))
    programs = {"python": "", "python3": ""}
    if with_pip:
        programs |= dict.fromkeys(["pip", "pip3"], " -P -m pip")
    programs |= {script.name: f" {script}" for script in Path(__file__).parent.glob("scripts/*") if not script.name.startswith("pip")}
    for name, arguments in programs.items():
        program = home / "bin" / name
        program.write_text(f'#!/bin/sh\nPYTHONEXECUTABLE={shlex.quote(f"{home}/bin/python")} exec /usr/bin/python3{arguments} "$@"\n')
        program.chmod(0o755)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="venv", description=__doc__)
    parser.add_argument("dirs", metavar="ENV_DIR", nargs="+")
    parser.add_argument("--without-pip", action="store_true")
    parser.add_argument("--system-site-packages", action="store_true", help="this is always so")
    options = parser.parse_args()
    for folder in options.dirs:
        create(folder, with_pip=not options.without_pip)
