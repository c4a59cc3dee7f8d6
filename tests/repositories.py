"""Git repositories with a history of our choosing."""

import os
import subprocess


def git(path, *arguments, day="2020-01-01", **options):
    moment = f"{day}T12:00:00+00:00"
    identity = {"NAME": "Test", "EMAIL": "test@example.org", "DATE": moment}
    variables = {f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in identity.items()}
    own = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment = {**own, **variables, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.run(
        ["git", *map(str, arguments)], cwd=path, env=environment, check=True, capture_output=True, **options
    )


def commit(folder, day, files=None, top=None):
    top = top or folder.path
    if not (top / ".git").exists():
        git(top, "init", "--initial-branch=main")
    folder.write(files or {})
    git(top, "add", "--all")
    git(top, "commit", "--message=Change", day=day)
