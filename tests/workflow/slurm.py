"""A real one-node Slurm, in a network namespace that has only loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "unshare", "nsenter", "ip", "pgrep")
AVAILABLE = all(map(shutil.which, PROGRAMS)) and os.geteuid() == 0

CONFIG = """ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
AccountingStorageType=accounting_storage/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
MinJobAge=3600
MpiDefault=none
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=64000
PartitionName=main Nodes=ALL Default=YES State=UP
"""


class Slurm:
    def __init__(self, namespace_pid):
        # Prefixed to a command, this runs it where the cluster is.
        self.enter = ["nsenter", f"--target={namespace_pid}", "--net", "--mount", "--wd=."]

    def call(self, *command):
        return subprocess.run([*self.enter, *command], capture_output=True, text=True).stdout

    def jobs(self, states):
        return self.call("squeue", "--noheader", f"--states={states}", "--format=%i").split()


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return found


@contextmanager
def running_slurm():
    with ExitStack() as stack:
        # A socket's path must be short, so not under pytest's folder.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        host = socket.gethostname().partition(".")[0]
        (folder / "slurm.conf").write_text(CONFIG.format(host=host, folder=folder))
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)

        def start(*command):
            log = stack.enter_context((folder / "daemons.log").open("a"))
            process = subprocess.Popen(command, stdout=log, stderr=log)
            stack.callback(process.wait)
            stack.callback(process.terminate)
            return process

        # Jobs lose SLURM_CONF, so the folder is mounted in its usual place, in this namespace only.
        set_up = (
            "ip link set lo up && ip address add 127.0.0.2/8 dev lo && "
            'mount --bind "$0" /etc/slurm && touch "$0/ready" && exec sleep infinity'
        )
        slurm = Slurm(start("unshare", "--net", "--mount", "sh", "-c", set_up, folder).pid)
        wait_for((folder / "ready").exists)
        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        options = [f"--{option}={folder}/munge.{suffix}" for option, suffix in files.items()]
        start(*slurm.enter, "munged", "--foreground", "--force", *options)
        wait_for((folder / "munge.socket").exists)
        start(*slurm.enter, "slurmctld", "-D")
        start(*slurm.enter, "slurmd", "-D")
        wait_for(lambda: slurm.call("sinfo", "--noheader", "--format=%T").strip() == "idle")
        try:
            yield slurm
        finally:
            slurm.call("scancel", "--user=root")
            wait_for(lambda: not slurm.jobs("running,completing"))
