"""Prints pip constraints that hold each dependency to the oldest release series that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

EXTRAS = ("owl", "wordnet", "plots", "dask", "scispacy", "embeddings", "pandas", "stanza")

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in sum((project["optional-dependencies"][extra] for extra in EXTRAS), project["dependencies"]):
    name, version = re.match(r"([\w-]+).*?>=([\d.]+)", requirement).groups()
    print(f"{name}=={version}.*")
