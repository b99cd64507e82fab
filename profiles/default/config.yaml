# Snakemake applies this to every run, over any --profile, so it holds no cores or resources.

# A `run:` body only hands its task to a warm worker. Without this, each one restarts Snakemake.
force-use-threads: true
# The default solves an integer program each time a job ends.
scheduler: greedy
rerun-incomplete: true
