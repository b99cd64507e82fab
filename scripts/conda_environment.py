"""Print the conda environment, which is the lock in another form."""

import json
from pathlib import Path

LOCK = Path(__file__).parents[1] / "envs" / "requirements.txt"

# The pins are written out because Snakemake knows an environment by this file's text alone.
print("# Written by `make lock` from requirements.txt.")
print("channels: [conda-forge]")
print("dependencies:\n  - python=3.15\n  - pip\n  - pip:")
for requirement in LOCK.read_text().splitlines():
    print(f"      - {json.dumps(requirement)}")
