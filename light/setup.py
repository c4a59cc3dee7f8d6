"""The light distribution takes its source and its metadata from the project one folder up."""

import runpy
import tempfile
import tomllib
from pathlib import Path

from setuptools import find_packages, setup

EXTRAS = {"models": "sentence-transformers", "s3": "boto3"}  # what it leaves out, and the name to ask for each by

root = Path(__file__).resolve().parent.parent
settings = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
project, tool = settings["project"], settings["tool"]["setuptools"]
packages = find_packages(root, include=tool["packages"]["find"]["include"])

with tempfile.TemporaryDirectory() as build:  # one that stayed would keep modules that the source no longer has
    setup(
        version=runpy.run_path(str(root / "wire_server" / "version.py"))["__version__"],
        description=project["description"],
        license_expression=project["license"],
        python_requires=project["requires-python"],
        install_requires=[one for one in project["dependencies"] if not one.startswith(tuple(EXTRAS.values()))],
        extras_require={
            extra: [one for one in project["dependencies"] if one.startswith(name)] for extra, name in EXTRAS.items()
        },
        entry_points={"console_scripts": [f"{name} = {target}" for name, target in project["scripts"].items()]},
        packages=packages,
        package_dir={name: f"../{name}" for name in packages if "." not in name},
        package_data={name.strip("*"): patterns for name, patterns in tool["package-data"].items()},
        include_package_data=False,
        options={"build": {"build_base": build}},
    )
