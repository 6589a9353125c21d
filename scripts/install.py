"""`pip install` with these arguments, done by the much faster uv wherever that can follow pip's settings."""

import ast
import subprocess
import sys
from pathlib import Path

PIP = [sys.executable, "-m", "pip"]
# uv reads none of pip's settings, but has options of the same names for these.
SAME = ("index-url", "extra-index-url", "find-links", "trusted-host", "cert")
WITHOUT_EFFECT = ("default-timeout", "timeout", "retries", "disable-pip-version-check", "no-cache-dir", "progress-bar")


def pip_settings(listing: str) -> dict[str, str]:
    found = dict(line.split("=", 1) for line in listing.splitlines())
    return {
        key.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # the last one wins
        for key, value in found.items()
        if key.startswith(section)
    }


def uv_options(settings: dict[str, str]) -> list[str] | None:
    """None if there is a setting, such as a proxy, that uv would miss, or a password that `ps` would show."""
    if settings.keys() - {*SAME, *WITHOUT_EFFECT} or "@" in "".join(settings.values()):
        return None
    options = [f"--{name}={value}" for name in SAME for value in settings.get(name, "").split()]
    return [*options, "--index-strategy=unsafe-best-match"]  # all indexes are equal, as they are to pip


def install(arguments: list[str]) -> int:
    options = uv_options(pip_settings(subprocess.check_output([*PIP, "config", "list"], text=True)))
    if options is not None:
        uv = Path(sys.executable).with_name("uv")
        if not uv.exists():
            subprocess.call(
                [*PIP, "install", "--quiet", "-r", Path(__file__).parents[1] / "requirements/installer.txt"]
            )
        # Its cache would hold every package unpacked, and outlive the environment.
        command = [uv, "pip", "install", "--quiet", "--no-cache", "--no-config", f"--python={sys.executable}"]
        if uv.exists() and not subprocess.call([*command, *options, *arguments]):
            return 0
        print("uv did not succeed, so pip takes over", file=sys.stderr)
    return subprocess.call([*PIP, "install", "--quiet", *arguments])


if __name__ == "__main__":
    sys.exit(install(sys.argv[1:]))
