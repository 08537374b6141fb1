"""The examples in configs/slurm/, on a real Slurm of three nodes that each test starts.

Its daemons have namespaces of their own, in which the only network is loopback, and which end with
the test. That takes root, and Debian's packages slurm-wlm and munge.
"""

import os
import shutil
import socket
from pathlib import Path

from check_cases import HEAT, CheckCase
from harness import ROOT, strict_json

EXAMPLES = ROOT / "configs/slurm"
CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={dir}/munge
MpiDefault={mpi}
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
MessageTimeout=60
GresTypes=gpu
StateSaveLocation={dir}/state
SlurmdSpoolDir={dir}/spool-%n
TmpFS={dir}/tmp-%n
SlurmctldPidFile={dir}/controller.pid
SlurmdPidFile={dir}/%n.pid
SlurmctldLogFile={dir}/controller.log
SlurmdLogFile={dir}/%n.log
NodeName=n[1-3] NodeHostname={host} NodeAddr=127.0.0.1 Port=[17001-17003] CPUs=4 Gres=gpu:4
PartitionName=all Nodes=ALL Default=YES
"""
# Slurm resolves no name while 127.0.0.1 is the only address.
DAEMONS = """
ip link set lo up && ip address add 127.0.0.2/8 dev lo
munged --force --socket=$1/munge --key-file=$1/key --pid-file=$1/munge.pid \
  --log-file=$1/munge.log --seed-file=$1/seed
slurmctld
for node in n1 n2 n3; do mkdir $1/tmp-$node && slurmd -N $node; done
echo started && read -r _
"""


class Slurm(CheckCase):
    def start_slurm(self, mpi):
        self.require_mpi()
        for program in ("slurmctld", "slurmd", "sbatch", "munged", "ip", "nsenter"):
            if not shutil.which(program):
                self.skipTest(f"there is no {program}")
        if os.geteuid() != 0:
            self.skipTest("only root can start Slurm")
        own = self.dir / "slurm"
        own.mkdir()
        host = socket.gethostname().partition(".")[0]
        (own / "slurm.conf").write_text(CONFIGURATION.format(host=host, dir=own, mpi=mpi))
        (own / "gres.conf").write_text("Name=gpu File=/dev/null,/dev/zero,/dev/full,/dev/random\n")
        (own / "key").write_bytes(os.urandom(64))
        (self.dir / "scripts").symlink_to(ROOT / "scripts")
        self.variables = {
            "SLURM_CONF": str(own / "slurm.conf"),
            "XDG_DATA_HOME": str(self.dir / "data"),
            "SONDE_MPIEXEC": "",
            "OMPI_MCA_btl": "self,tcp",
            "OMPI_MCA_btl_tcp_if_include": "lo",
            "OMPI_MCA_oob_tcp_if_include": "lo",
        }
        apart = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-ec"]
        holder = self.start([*apart, DAEMONS, "sh", own], **self.variables)
        if holder.stdout.readline() != b"started\n":
            self.fail(holder.stderr.read())
        self.addCleanup(holder.communicate, b"\n")
        self.inside = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]
        self.wait_until(lambda: self.slurm("sinfo", "-hNo", "%t").split() == ["idle"] * 3)

    def slurm(self, *command, status=0):
        return self.run_program([*self.inside, *command], status, **self.variables).stdout

    def job(self, script, *arguments, nodes=3, status=0):
        """Its number and its output."""
        command = ["sbatch", "--wait", "--parsable", f"--nodes={nodes}", "--output=log"]
        try:
            number = self.slurm(*command, EXAMPLES / script, *arguments, status=status)
        except AssertionError as failure:
            logs = [*self.dir.glob("log"), *self.dir.glob("slurm/n1.log")]
            self.fail("\n".join([str(failure), *map(Path.read_text, logs)]))
        return number.strip(), (self.dir / "log").read_text()

    def try_examples(self):
        self.assertIn("heat (Sonde)", self.slurm("srun", "heat", "--version"))
        self.assertIn("heat (Sonde)", self.slurm("srun", "--ntasks=2", "heat", "--version"))
        self.assertIn("(Valid)", self.slurm("srun", *HEAT.split(), "--backend=openmp"))

        self.suite()
        _, log = self.job("node-check.sbatch", "--suite=suite.json", "--gpus=0")
        self.assertEqual(log.count(": Passed"), 3, log)

        self.suite(ranks=2)
        self.job("check.sbatch", "--suite=suite.json", "--gpus=0", "--record", nodes=1)
        number, log = self.job("check.sbatch", "--suite=suite.json", "--only=cpu", nodes=2)
        self.assertIn("2 hosts in 1 group; none is bad", log)
        stored = strict_json((self.dir / f"node-check-{number}/node-check-n2.json").read_text())
        self.assertEqual([row["status"] for row in stored["results"]], ["passed", "passed"])
        # The nodes have none of the four GPUs that Slurm believes in.
        self.suite()
        number, log = self.job("check.sbatch", "--suite=suite.json", status=1)
        self.assertRegex(log, r"Failed their own check \(3\)\n  n1  present on GPU \d: error")
        self.assertEqual(
            self.slurm("sonde", "fleet", f"node-check-{number}", "--drain"), "n1\nn2\nn3\n"
        )

        # One pair, since the rates of several on a shared machine would differ.
        number, log = self.job("pairs.sbatch", nodes=2)
        self.assertRegex(log, r"\nn1 +n2 +[\d.]+ +[\d.]+ +no baseline\n")
        self.assertIn("2 hosts", self.slurm("sonde", "fleet", f"node-check-{number}"))

        number, _ = self.job("scaling.sbatch", *HEAT.split(), "--backend=openmp", "-t1", nodes=2)
        for ranks in (4, 8):
            result = strict_json((self.dir / f"sweep-{number}/ranks-{ranks}.json").read_text())
            self.assertEqual(result["parameters"]["ranks"], ranks)

    def test_at_length_with_pmix(self):
        self.start_slurm("pmix")
        self.try_examples()

    def test_at_length_with_either_launcher(self):
        self.start_slurm("pmix")
        self.suite(ranks=2)
        for launcher in ("srun -n", "mpiexec -n"):
            self.variables["SONDE_MPIEXEC"] = launcher
            self.job("check.sbatch", "--suite=suite.json", "--only=cpu", nodes=2)
            # No step can start on n3, which is not in the job.
            command = ["salloc", "--nodelist=n[1-2]", "--exclusive", "sonde", "check"]
            self.assertIn("FAILED: n3 (", self.slurm(*command, "--pairs=n[1-3]", status=1))

    def test_at_length_with_no_default_mpi(self):
        self.start_slurm("none")
        self.try_examples()
