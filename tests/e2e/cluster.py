"""Real NATS and S3 servers on loopback, and rasterd's processes around them."""
import base64
import contextlib
import http.client
import json
import os
import random
import re
import shutil
import socket
import subprocess
import tempfile
import time
import unittest
import uuid
from pathlib import Path

from contract import Client, ServiceTest
from support import PATIENCE, Service, wait_until

KEY_ID, SECRET = "tester", "s3-secret-of-the-tests"
TOOLS = os.pathsep.join([os.environ["PATH"], "/usr/sbin",
                         str(Path(__file__).resolve().parents[2] / "build/tools/bin")])

# No test may use the user's own account, or leave this machine through a proxy.
for variable in [name for name in os.environ if re.match("AWS_|.*_proxy$", name, re.I)]:
    del os.environ[variable]
os.environ.update(AWS_ACCESS_KEY_ID=KEY_ID, AWS_SECRET_ACCESS_KEY=SECRET)


def tool(name):
    path = shutil.which(name, path=TOOLS)
    if path is None and os.environ.get("NEVER_SKIP_CLUSTER"):
        raise FileNotFoundError(name)
    if path is None:
        print(f"no cluster: {name} is missing")  # by which CTest knows
        raise unittest.SkipTest(name)
    return path


def free_port():
    """Below the range that clients get, with the port 10,000 higher that SeaweedFS also takes."""
    while True:
        port = random.SystemRandom().randrange(11_000, 21_000)
        with contextlib.suppress(OSError), socket.socket() as low, socket.socket() as high, \
                socket.socket(socket.AF_UNIX) as claim:
            # Tests that run side by side must not take it while its server is down.
            claim.bind(f"\0rasterd-test-port-{port}")
            low.bind(("127.0.0.1", port))
            high.bind(("127.0.0.1", port + 10_000))
            claim.detach()
            return port


class Server:
    """Keeps its port and its files when it is killed and started again."""

    def __init__(self):
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.port = free_port()
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.process:
            self.kill()
        self.scratch.cleanup()

    def start(self):
        def is_ready():
            assert self.process.poll() is None, self.logged()[-2000:]
            with contextlib.suppress(OSError, http.client.HTTPException):
                return self.answers()

        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(self.command, cwd=self.folder, stdout=log, stderr=log,
                                            env={"HOME": str(self.folder)})
        wait_until(is_ready)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Lets it save its files."""
        self.process.terminate()
        self.process.wait()

    def logged(self):
        return (self.folder / "log").read_text(errors="replace")


class Nats(Server):
    def __init__(self, *flags):
        program = os.environ.get("NATS_SERVER") or tool("nats-server")
        super().__init__()
        self.command = [program, "-js", "-sd", "data", "-a", "127.0.0.1", "-p", str(self.port),
                        *map(str, flags)]
        self.url = f"nats://127.0.0.1:{self.port}"

    def answers(self):
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection:
            return connection.recv(4) == b"INFO"

    @contextlib.contextmanager
    def sent(self, subject, body, reply):
        """What the server then says, line by line."""
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection:
            connection.sendall(
                b'CONNECT {"verbose":false}\r\nSUB answer 1\r\nPUB %s %s %d\r\n%s\r\nPING\r\n'
                % (subject.encode(), reply, len(data), data))
            with connection.makefile("rb") as lines:
                yield lines

    def request(self, subject, body=""):
        """The answer, as JSON."""
        with self.sent(subject, body, b"answer") as lines:
            while not lines.readline().startswith(b"MSG"):
                pass
            return json.loads(lines.readline())

    def publish(self, subject, body):
        """Nobody listens for the answer."""
        with self.sent(subject, body, b"nobody") as lines:
            while not lines.readline().startswith(b"PONG"):
                pass

    def messages_in(self, stream):
        return self.request("$JS.API.STREAM.INFO." + stream)["state"]["messages"]


def nats_cluster(test, size):
    """Running servers, named n0 and so on, which can hold a stream with a replica on each."""
    routes = [f"nats://127.0.0.1:{free_port()}" for _ in range(size)]
    servers = [test.enterContext(Nats("--name", f"n{i}", "--cluster_name", "all", "--cluster",
                                      route, "--routes", ",".join(routes)))
               for i, route in enumerate(routes)]
    answer = None
    for attempt in range(1, 200):
        time.sleep(0.3)
        if all("metadata leader" in each.logged().rpartition("Starting nats")[2]
               for each in servers):
            answer = servers[0].request("$JS.API.STREAM.CREATE.probe",
                                        {"name": "probe", "num_replicas": size})
            if "error" not in answer:
                servers[0].request("$JS.API.STREAM.DELETE.probe")
                return servers
        # A new cluster of NATS 2.10 sometimes leaves a server out for minutes on end.
        if attempt % 40 == 0:
            print("NATS is started again, as it has not formed its cluster:", answer)
            for server in servers:
                server.kill()
                shutil.rmtree(server.folder / "data")
            for server in servers:
                server.start()
    raise AssertionError(f"NATS forms no cluster: {answer}")


class S3(Server):
    def __init__(self, *flags):
        program = tool("weed")
        super().__init__()
        (self.folder / "users.json").write_text(json.dumps({"identities": [{
            "name": KEY_ID, "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}],
            "actions": ["Admin", "Read", "Write", "List"]}]}))
        self.filer_port = free_port()
        self.command = [
            program, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3",
            f"-s3.port={self.port}", "-s3.port.iceberg=0", "-s3.config=users.json",
            "-s3.domainName=s3.localhost", "-master.telemetry=false", "-volume.max=200",
            "-master.volumeSizeLimitMB=256", "-volume.minFreeSpace=0",
            f"-filer.port={self.filer_port}",
            *(f"-{part}.port={free_port()}" for part in ("master", "volume")), *flags]
        self.url = f"http://127.0.0.1:{self.port}/renders"

    def answers(self):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", "/")
            return connection.getresponse().status == 403

    def request(self, target, *options):
        return subprocess.check_output(
            ["curl", "-sS", "--fail", "--aws-sigv4", "aws:amz:us-east-1:s3", "--user",
             f"{KEY_ID}:{SECRET}", "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", *options,
             self.url + target])

    def put(self, key, content):
        with tempfile.NamedTemporaryFile() as file:
            file.write(content)
            file.flush()
            self.request("/" + key, "--upload-file", file.name)

    def keys(self, prefix):
        listing = self.request("?list-type=2&prefix=" + prefix.replace("/", "%2F"))
        return re.findall("<Key>(.*?)</Key>", listing.decode())


class S3Gateway(S3):
    """A second S3 server on another's files. It restarts in a second, where that one takes 20."""

    def __init__(self, storage):
        super().__init__()
        self.command[1:] = ["s3", f"-filer=127.0.0.1:{storage.filer_port}", "-ip.bind=127.0.0.1",
                            f"-port={self.port}", "-port.iceberg=0", "-config=users.json"]


class Worker(Service):
    COMMAND = "worker"


def insist(front_ends, *request):
    """Asks any of them until one gives an answer that is not "try again"."""
    deadline, answer = time.monotonic() + PATIENCE, None
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError, http.client.HTTPException):
            answer = random.choice(front_ends).ask(*request)
            if answer.status not in (429, 503):
                return answer
        time.sleep(0.2)
    raise TimeoutError(request[0], answer and answer.data)


def listed_jobs(front_end):
    """The id and status of each, sorted."""
    listed, cursor = [], ""
    while cursor is not None:
        page = json.loads(insist([front_end], f"/v1/jobs?limit=1000&cursor={cursor}").data)
        listed += [(job["id"], job["status"]) for job in page["jobs"]]
        cursor = page["next"]
    return sorted(listed)


class ClusterTest(ServiceTest):
    """Each test has a cluster of its own name, on `self.nats` and `self.s3`."""

    def setUp(self):
        super().setUp()
        self.name = "t" + uuid.uuid4().hex[:8]

    def flags(self):
        return "--nats", self.nats.url, "--s3", self.s3.url, "--cluster", self.name

    def front_end(self, *flags, **options):
        return Client(self, *self.flags(), *flags, **options)

    def worker(self, *flags, **options):
        return Worker(self, *self.flags(), "--threads", 1, "--gpu", "no", *flags, **options)

    def await_ready(self, *services):
        wait_until(lambda: all(service.ask("/readyz").status == 200 for service in services))

    def await_running(self, service, job):
        wait_until(lambda: service.get(job).json["status"] == "running")

    def record_of(self, job):
        key = f"{self.name}.jobs.{job.split('/')[-1]}.job.0"
        answer = self.nats.request(f"$JS.API.STREAM.MSG.GET.{self.name}-jobs",
                                   {"last_by_subj": key})
        return json.loads(base64.b64decode(answer["message"]["data"]))

    def stored_folders(self):
        return sorted({key.split("/")[2] for key in self.s3.keys(self.name + "/store/")})
