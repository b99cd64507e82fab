"""`driftsift run`: the packaged workflow, in the current folder."""

import os
import sys

from driftsift.project import ROOT


def run(arguments: list[str]) -> int:
    """Become Snakemake, so that signals and the exit status are its own."""
    # `--profile slurm` finds the packaged profiles by name, unless there is such a folder here.
    for place, (option, name) in enumerate(zip(arguments, arguments[1:], strict=False)):
        packaged = ROOT / "profiles" / name
        if option == "--profile" and packaged.is_dir() and not os.path.exists(name):  # noqa: PTH110
            arguments[place + 1] = str(packaged)
    # Of a repeated option Snakemake takes the last, so the user's arguments win. A profile sets
    # its own cores, which an argument would override.
    cores = [] if any(word.startswith(("--profile", "-j", "--jobs")) for word in arguments) else ["--cores=all"]
    defaults = [f"--workflow-profile={ROOT / 'profiles' / 'default'}", f"--snakefile={ROOT / 'Snakefile'}"]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *cores, *defaults, *arguments])
