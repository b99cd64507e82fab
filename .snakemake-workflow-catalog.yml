usage:
  mandatory-flags:
    desc: Install the package first, with `pip install .` in a clone. The rules import it.
    flags: --force-use-threads
  software-stack-deployment:
    conda: true
  report: true
