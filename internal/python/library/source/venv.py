"""Makes virtual environments for the embedded Python."""

import argparse
import os
import shlex
import shutil
import sys
from pathlib import Path

# The shell tells a program nothing of the link that it was run by, so python is a script. See start.go.
_LAUNCHER = "#!/usr/bin/python3 --launched-as\n"

_ACTIVATE = """\
# Use this file with: source bin/activate
deactivate() {{
    PATH=$_OLD_VIRTUAL_PATH
    unset VIRTUAL_ENV VIRTUAL_ENV_PROMPT _OLD_VIRTUAL_PATH
    unset -f deactivate
    hash -r
}}
_OLD_VIRTUAL_PATH=${{_OLD_VIRTUAL_PATH-$PATH}}
export VIRTUAL_ENV={root} VIRTUAL_ENV_PROMPT={prompt}
export PATH=$VIRTUAL_ENV/bin:$_OLD_VIRTUAL_PATH
hash -r
"""


def create(
    env_dir: str | os.PathLike[str],
    system_site_packages: bool = False,
    clear: bool = False,
    *,
    with_pip: bool = False,
    prompt: str | None = None,
) -> None:
    """Make a virtual environment in a directory."""
    root = Path(os.path.abspath(env_dir))
    if clear and root.exists():
        shutil.rmtree(root)
    (root / "lib/python3.14/site-packages").mkdir(parents=True, exist_ok=True)
    (root / "bin").mkdir(exist_ok=True)
    (root / ".gitignore").write_text("*\n")
    (root / "pyvenv.cfg").write_text(
        "home = /usr/bin\n"
        f"include-system-site-packages = {str(system_site_packages).lower()}\n"
        f"version = {sys.version.split()[0]}\n"
    )
    (root / "bin/activate").write_text(
        _ACTIVATE.format(root=shlex.quote(str(root)), prompt=shlex.quote(prompt or root.name))
    )
    programs = dict.fromkeys(("python", "python3", "python3.14"), _LAUNCHER)
    if with_pip:
        run_pip = f'#!/bin/sh\nexec {shlex.quote(str(root / "bin/python"))} -m pip "$@"\n'
        programs.update(pip=run_pip, pip3=run_pip)
    for name, text in programs.items():
        program = root / "bin" / name
        program.unlink(missing_ok=True)
        program.write_text(text)
        program.chmod(0o755)


def main() -> None:
    parser = argparse.ArgumentParser(prog="venv", description=__doc__)
    parser.add_argument("directories", metavar="ENV_DIR", nargs="+")
    parser.add_argument("--system-site-packages", action="store_true", help="also use the packages outside it")
    parser.add_argument("--clear", action="store_true", help="first delete what the directory holds")
    parser.add_argument("--without-pip", action="store_true", help="give it no pip command")
    parser.add_argument("--prompt", help="the value of VIRTUAL_ENV_PROMPT")
    options = parser.parse_args()
    for directory in options.directories:
        create(
            directory,
            options.system_site_packages,
            options.clear,
            with_pip=not options.without_pip,
            prompt=options.prompt,
        )


if __name__ == "__main__":
    main()
