"""A stand-in for S3 that misbehaves on demand, and the keys of a NATS operator."""
import base64
import binascii
import contextlib
import hashlib
import http.server
import json
import subprocess
import threading
import uuid
from urllib.parse import parse_qs, urlsplit


class FakeS3(http.server.ThreadingHTTPServer):
    """Its objects are all old, its pages hold two, and no multipart upload succeeds."""
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), S3Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/bucket"
        self.objects = None  # until the bucket is created
        self.creation, self.aborted, self.slow_downs = None, False, 0
        self.stalls = lambda method, key: False  # which requests wait for `resume`
        self.stalled, self.resumed = [], threading.Event()
        # Gives a status, an error's XML and headers, for a request that it refuses.
        self.refusal = lambda method, key, headers: None
        self.requests = []
        threading.Thread(target=self.serve_forever).start()

    def pause(self, stalls=lambda method, key: True):
        self.resumed.clear()
        self.stalled, self.stalls = [], stalls

    def resume(self):
        self.stalls = lambda method, key: False
        self.resumed.set()

    def __exit__(self, *_):
        self.resume()
        self.shutdown()
        self.server_close()

    def listing(self, prefix, after):
        keys = sorted(key for key in self.objects if key.startswith(prefix) and key > after)
        page = "".join(f"<Contents><Key>{key}</Key><LastModified>2020-01-01T00:00:00.000Z"
                       "</LastModified></Contents>" for key in keys[:2])
        if keys[2:]:
            page += ("<IsTruncated>true</IsTruncated>"
                     f"<NextContinuationToken>{keys[1]}</NextContinuationToken>")
        return f"<ListBucketResult>{page}</ListBucketResult>".encode()

    def answer(self, method, key, query, headers, body):
        def error(status, code):
            return status, f"<Error><Code>{code}</Code></Error>".encode()

        if method == "PUT" and self.slow_downs:
            self.slow_downs -= 1
            return error(503, "SlowDown")
        if method == "PUT" and not key:
            self.objects, self.creation = {}, (headers, body)
        elif self.objects is None:
            return error(404, "NoSuchBucket")
        elif not key:
            return 200, self.listing(query["prefix"][0], query.get("continuation-token", [""])[0])
        elif method == "POST" and "uploadId" in query:
            return error(200, "InternalError")
        elif method == "POST":
            return 200, (b"<InitiateMultipartUploadResult><UploadId>1</UploadId>"
                         b"</InitiateMultipartUploadResult>")
        elif "uploadId" in query:
            self.aborted = method == "DELETE"
        elif method == "PUT":
            self.objects[key] = body
        elif method == "DELETE":
            del self.objects[key]
        else:
            return (200, self.objects[key]) if key in self.objects else error(404, "NoSuchKey")
        return 200, b""


class S3Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        target = urlsplit(self.path)
        server, key = self.server, target.path[len("/bucket/"):]
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append((self.command, key))
        if server.stalls(self.command, key):
            server.stalled.append(key)
            server.resumed.wait()
        if refusal := server.refusal(self.command, key, self.headers):
            status, details, headers = refusal
            body = f"<Error>{details}</Error>".encode()
        else:
            query = parse_qs(target.query, keep_blank_values=True)
            status, body = server.answer(self.command, key, query, self.headers, sent)
            headers = {"ETag": f'"{hashlib.md5(body).hexdigest()}"'}
        with contextlib.suppress(ConnectionError):  # the client may have given up
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_PUT = do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


class NatsKey:
    """An Ed25519 key, written as NATS does: its kind, its bytes and a CRC, in base 32."""

    def __init__(self, folder, kind):
        self.file = folder / f"{uuid.uuid4()}.der"
        self.file.write_bytes(openssl("genpkey", "-algorithm", "ed25519", "-outform", "DER"))
        public = openssl("pkey", "-inform", "DER", "-in", self.file, "-pubout", "-outform", "DER")
        letter = ord(kind) - ord("A")
        self.public = self.text(bytes([letter << 3]) + public[-32:])
        seed_prefix = (ord("S") - ord("A")) << 11 | letter << 6
        self.seed = self.text(seed_prefix.to_bytes(2, "big") + self.file.read_bytes()[-32:])

    @staticmethod
    def text(raw):
        checked = raw + binascii.crc_hqx(raw, 0).to_bytes(2, "little")
        return base64.b32encode(checked).decode().rstrip("=")

    def certify(self, subject, **claims):
        def encoded(data):
            return base64.urlsafe_b64encode(data).decode().rstrip("=")

        parts = ({"typ": "JWT", "alg": "ed25519-nkey"},
                 {"iss": self.public, "sub": subject.public, "nats": claims | {"version": 2}})
        signed = self.file.with_suffix(".txt")
        signed.write_text(".".join(encoded(json.dumps(part).encode()) for part in parts))
        signature = openssl("pkeyutl", "-sign", "-rawin", "-keyform", "DER", "-inkey", self.file,
                            "-in", signed)
        return f"{signed.read_text()}.{encoded(signature)}"


def openssl(*words):
    return subprocess.check_output(["openssl", *words])


def self_signed(folder, name):
    """Writes a certificate for localhost, and its key."""
    key, certificate = folder / f"{name}.key", folder / f"{name}.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj",
                    "/CN=localhost", "-addext", "subjectAltName=DNS:localhost", "-keyout", key,
                    "-out", certificate], check=True, capture_output=True)
    return certificate, key


def nats_operator(folder):
    """Writes a server's configuration, and the credentials of its one user."""
    operator, account, system, user = (NatsKey(folder, kind) for kind in "OAAU")
    free = dict.fromkeys(("subs", "data", "payload"), -1)
    limits = free | dict.fromkeys(("conn", "disk_storage", "streams", "consumer"), -1)
    configuration, credentials = folder / "nats.conf", folder / "user.creds"
    configuration.write_text(json.dumps({
        "operator": operator.certify(operator, type="operator"), "resolver": "MEMORY",
        "system_account": system.public,
        "resolver_preload": {
            account.public: operator.certify(account, type="account", limits=limits),
            system.public: operator.certify(system, type="account")}}, indent=1))
    credentials.write_text("".join(
        f"-----BEGIN {name}-----\n{text}\n------END {name}------\n\n"
        for name, text in (("NATS USER JWT", account.certify(user, type="user", **free)),
                           ("USER NKEY SEED", user.seed))))
    return configuration, credentials
