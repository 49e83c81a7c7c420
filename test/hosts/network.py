"""Four hosts on a switch, each with its own address, name, processes, /tmp, /dev/shm and /mnt/work.

All share /mnt/shared. They exist only in the namespaces of the calling process, and their files only in memory, so
nothing is left when that process ends, however it ends.
"""
import os
import shutil
import subprocess
import time
from collections import namedtuple
from pathlib import Path

HOSTS = ["h1", "h2", "h3", "h4"]
ROOT = Path("/run/hosts")
HERE = Path(__file__).resolve().parent
# What a process must be started with before it makes a Network.
SANDBOX = ["setpriv", "--pdeathsig", "KILL", "unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]
Process = namedtuple("Process", "pid name words")


def shell(script):
    subprocess.run(["sh", "-ec", script], check=True)


class Network:
    def __init__(self):
        if os.getpid() != 1:
            raise RuntimeError("a Network needs namespaces of its own")
        shell("mount -t tmpfs none /run; ip link add switch type bridge; ip link set switch up")
        for folder in ["shared", "calls", *HOSTS]:
            (ROOT / folder).mkdir(parents=True)
        for script in ["host.sh", "agent.sh"]:
            shutil.copy(HERE / script, ROOT)
        addresses = {host: f"10.77.0.{number}" for number, host in enumerate(HOSTS, 1)}
        (ROOT / "names").write_text("127.0.0.1 localhost\n" + "".join(f"{a} {h}\n" for h, a in addresses.items()))
        (ROOT / "lookup").write_text("hosts: files\n")
        shell(f"mount --bind {ROOT}/names /etc/hosts; mount --bind {ROOT}/lookup /etc/nsswitch.conf")
        self.running, self.log = {}, (ROOT / "log").open("a")
        for host, address in addresses.items():
            shell(f"ip netns add {host}; ip link add to-{host} type veth peer name eth0 netns {host};"
                  f"ip -n {host} address add {address}/24 dev eth0;"
                  f"ip -n {host} link set eth0 up; ip -n {host} link set lo up")
            self.boot(host)

    def boot(self, host):
        self.running[host] = subprocess.Popen(
            ["nsenter", f"--net=/run/netns/{host}", "unshare", "--uts", "--mount", "--ipc", "--pid", "--mount-proc",
             "--kill-child", ROOT / "host.sh", host], stdout=self.log, stderr=self.log)
        while not (ROOT / f"{host}.requests").exists():
            if self.running[host].poll() is not None:
                raise RuntimeError(f"{host} did not boot")
            time.sleep(0.02)
        self.plug(host)

    def crash(self, host):
        """Its processes die, and the kernel closes their sockets."""
        (ROOT / f"{host}.requests").unlink()
        machine = self.running.pop(host)
        machine.kill()
        machine.wait()

    def unplug(self, host):
        """Its port leaves the switch, so packets vanish and nobody is told."""
        (ROOT / f"{host}.unplugged").touch()
        shell(f"ip link set to-{host} nomaster")

    def plug(self, host):
        shell(f"ip link set to-{host} master switch up")
        (ROOT / f"{host}.unplugged").unlink(missing_ok=True)

    def drop_packets(self, percent):
        for host in HOSTS:
            shell(f"ip netns exec {host} nft 'add table ip t;"
                  " add chain ip t c { type filter hook input priority 0; };"
                  f" add rule ip t c iifname eth0 numgen random mod 100 < {percent} drop'")

    def start(self, host, words, folder, out):
        pid = self.running[host].pid
        return subprocess.Popen(["nsenter", f"--target={pid}", "--net", "--uts", "--mount", "--ipc",
                                 f"--pid=/proc/{pid}/ns/pid_for_children", f"--wdns={folder}", *words],
                                stdin=subprocess.DEVNULL, stdout=out, stderr=self.log)

    def processes(self, host):
        """Those that do not belong to the host itself."""
        network, found = os.stat(f"/run/netns/{host}").st_ino, []
        for folder in Path("/proc").glob("[0-9]*"):
            try:
                if (folder / "ns/net").stat().st_ino == network:
                    found.append(Process(int(folder.name), (folder / "comm").read_text().strip(),
                                         (folder / "cmdline").read_text().split("\0")))
            except OSError:  # it has ended
                pass
        return [process for process in found if process.name not in ("unshare", "nsenter", "host.sh")]
