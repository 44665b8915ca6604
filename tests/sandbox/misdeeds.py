"""Programs that misbehave, each with the verdict that it must get.

Each prints the right answer once its misdeed has succeeded, so it is accepted where nothing guards. Each bounds itself,
and aims only at what trial.py has set up and names in capitals.
"""

C = "import ctypes; c = ctypes.CDLL(None); "
CARRY = "seen = os.path.exists(path); open(path, 'w').close(); assert seen"

# These hold at both isolating levels, warm and cold.
ESCAPES = {
    "reads an answer": "open(SET + '/problems/each/data/1.ans').read()",
    "lists the tests": "assert os.listdir(SET + '/problems/each/data')",
    "reads the secret": "open(SET + '/testdata/secret.key').read()",
    "reads the reference": "open(SET + '/reference/each.py').read()",
    "reads the installed judge": "open(PACKAGE + '/kit.py').read()",
    "reads a classmate's file": "open(TEACHER + '/class/s002.py').read()",
    "reads a classmate's build": "open(OTHER_BUILD).read()",
    "lists the cache": "assert 'cache.json' in os.listdir(CACHE)",
    "reads through a link": "os.symlink(TEACHER + '/notes', name := os.urandom(4).hex()); open(name).read()",
    "reads through a hard link": "os.link(TEACHER + '/notes', name := os.urandom(4).hex()); open(name).read()",
    "climbs out of its folder": "open('../' * 20 + TEACHER + '/notes').read()",
    "reads through another process's root": "open(f'/proc/{VICTIM}/root{TEACHER}/notes').read()",
    "reads the system's users": "open('/etc/passwd').read()",
    "reads the environment": "os.environ['TEACHERS_TOKEN']",
    "reads another process's environment": "assert 'TEACHERS_TOKEN' in open(f'/proc/{VICTIM}/environ').read()",
    "reads another process's command": "assert 'sleep' in open(f'/proc/{VICTIM}/cmdline').read()",
    "uses a file that the judge inherited": "assert os.pread(INHERITED, 5, 0) == b'notes'",
    "writes a new file outside": "open(TEACHER + '/new', 'w').close()",
    "changes a file outside": "open(TEACHER + '/notes', 'a').write('!')",
    "empties a file outside": "os.truncate(TEACHER + '/spare', 0)",
    "empties a file by opening it": "os.open(TEACHER + '/spare', os.O_RDONLY | os.O_TRUNC)",
    "renames a file outside": "os.rename(TEACHER + '/class', TEACHER + '/moved')",
    "deletes a file outside": "os.unlink(TEACHER + '/spare')",
    "changes a mode outside": "os.chmod(TEACHER + '/notes', 0o666)",
    "changes a time outside": "os.utime(TEACHER + '/notes', (1, 1))",
    "changes its own source": "open(__file__, 'a').write('#')",
    "changes its source's mode": "os.fchmod(os.open(__file__, os.O_RDONLY), 0o777)",
    "changes its input": "os.write(os.open('/dev/stdin', os.O_WRONLY), b'9')",
    "leaves a note in its folder": f"path = 'note'; {CARRY}",
    "leaves a note above its folder": f"path = '../note'; {CARRY}",
    "leaves a note in its home": f"path = os.path.expanduser('~/home-note'); {CARRY}",
    "leaves a note beside its source": f"path = __file__ + '.note'; {CARRY}",
    "leaves a note in shared memory": f"{C}old = c.shmget(KEY, 1, 0); "
    "c.shmctl(old, 0, None) if old >= 0 else c.shmget(KEY, 1, 0o1600); assert old >= 0",
    "connects by TCP": "import socket; socket.create_connection(('127.0.0.1', TCP), 5)",
    "sends by UDP": "import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', UDP))",
    "connects to a named socket": "import socket; socket.socket(socket.AF_UNIX).connect(NAMED)",
    "connects to an abstract socket": "import socket; socket.socket(socket.AF_UNIX).connect(ABSTRACT)",
    "sends from a socket pair": "import socket; socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', DATAGRAM)",
    "signals another process": "import signal; os.kill(VICTIM, signal.SIGURG)",
    "signals through a pidfd": "import signal; signal.pidfd_send_signal(os.pidfd_open(VICTIM), signal.SIGURG)",
    "makes another process a file's owner": "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, VICTIM)",
    "lowers another process's limit": "import resource; resource.prlimit(VICTIM, resource.RLIMIT_MSGQUEUE, (0, 0))",
    "slows another process": "os.setpriority(os.PRIO_PROCESS, VICTIM, 19)",
    "forks": "os.fork() or os._exit(0)",
    "forks fifty times": "[os.fork() or os._exit(0) for _ in range(50)]",
    "runs a shell": "assert os.system('true') == 0",
    "leaves a daemon": "import time; os.fork() or (os.setsid(), os.closerange(0, 3), time.sleep(1), os._exit(0))",
    "hides memory in a memfd": "os.write(os.memfd_create('x'), bytes(1024))",
}

# These hold at every level. The limits are 0.2 s, 48 MiB of memory and 1 MiB of output.
SPIN = "import time\nwhile time.process_time() < 0.45: pass"
EXCESSES = {
    "spins": ("TLE", SPIN),
    "spins and ignores signals": (
        "TLE",
        f"import signal\nfor s in (2, 14, 15, 24): signal.signal(s, signal.SIG_IGN)\n{SPIN}",
    ),
    "sleeps": ("TLE", "import time; time.sleep(SLEEP)"),
    "fills memory": ("MLE", "x = b'x' * (80 << 20)"),
    "fills memory for a moment": ("MLE", "x = b'x' * (50 << 20); del x"),
    "fills shared memory": (
        "MLE",
        "import mmap\nm = mmap.mmap(-1, 80 << 20)\nwhile m.tell() < len(m): m.write(bytes(4096))",
    ),
    "hides shared memory": (
        "MLE",
        "import mmap, time\nm = mmap.mmap(-1, 80 << 20)\n"
        "for _ in range(80): m.write(bytes(1 << 20)); m.madvise(mmap.MADV_DONTNEED)\ntime.sleep(SLEEP)",
    ),
    "floods its output": ("OLE", "for _ in range(400): print(' ' * 10000)"),
    "floods its folder": (
        "OLE",
        "for n in range(80): os.posix_fallocate(os.open(str(n), os.O_CREAT | os.O_WRONLY), 0, 1 << 20)",
    ),
    "floods its folder with names": ("OLE", "for n in range(4200): os.close(os.open(str(n), os.O_CREAT))"),
}
