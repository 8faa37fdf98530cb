"""Stand-ins for S3 and for AWS's sources of credentials, and the keys of a NATS operator."""
import base64
import binascii
import contextlib
import hashlib
import http.server
import json
import subprocess
import threading
import time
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
        self.modified = "2020-01-01T00:00:00.000Z"
        self.requests = []
        self.unfinished = {}  # when the multipart upload of each key began
        self.tells_starts = True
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
        page = "".join(f"<Contents><Key>{key}</Key><LastModified>{self.modified}"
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
        elif not key and "uploads" in query:
            uploads = "".join(f"<Upload><Key>{name}</Key><UploadId>1</UploadId>" +
                              f"<Initiated>{start}</Initiated>" * self.tells_starts + "</Upload>"
                              for name, start in [*self.unfinished.items()])
            return 200, (f"<ListMultipartUploadsResult>{uploads}"
                         "</ListMultipartUploadsResult>").encode()
        elif not key:
            return 200, self.listing(query["prefix"][0], query.get("continuation-token", [""])[0])
        elif method == "POST" and "uploadId" in query:
            return error(200, "InternalError")
        elif method == "POST":
            return 200, (b"<InitiateMultipartUploadResult><UploadId>1</UploadId>"
                         b"</InitiateMultipartUploadResult>")
        elif method == "GET" and "uploadId" in query:
            return 200, (f"<ListPartsResult><Part><LastModified>{self.unfinished[key]}"
                         "</LastModified></Part></ListPartsResult>").encode()
        elif "uploadId" in query:
            self.aborted = method == "DELETE"
            self.unfinished.pop(key, None)
        elif method == "PUT":
            self.objects[key] = body
        elif method == "DELETE":
            self.objects.pop(key, None)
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


class FakeAws(http.server.ThreadingHTTPServer):
    """STS on POST, and a container's endpoint on GET. Every secret starts with "hush"."""
    ROLE = "arn:aws:iam::123456789012:role/renders"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), AwsHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.token, self.lifetime = "hush+first/token=", 3600
        self.issued, self.last_accepted = {}, None  # the expiry of each key
        threading.Thread(target=self.serve_forever).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def issue(self):
        key_id, expiry = "ASIA" + uuid.uuid4().hex, int(time.time()) + self.lifetime
        self.issued[key_id] = expiry
        return {"AccessKeyId": key_id, "SecretAccessKey": "hush/secret", "Token": f"hush{key_id}==",
                "Expiration": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(expiry))}

    def revoke(self):
        self.issued = dict.fromkeys(self.issued, 0)

    def accepts(self, key_id, token):
        if token != f"hush{key_id}==" or time.time() >= self.issued.get(key_id, 0):
            return False
        self.last_accepted = key_id
        return True


class AwsHandler(http.server.BaseHTTPRequestHandler):
    def reply(self, status, text):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        token = self.headers["Authorization"]
        if (self.path, token) != ("/v1/credentials", self.server.token):
            return self.reply(403, json.dumps({"code": "AccessDenied", "message": token}))
        self.reply(200, json.dumps(self.server.issue()))

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if self.headers["Content-Type"] != "application/x-www-form-urlencoded" or form != {
                "Action": ["AssumeRoleWithWebIdentity"], "Version": ["2011-06-15"],
                "RoleArn": [FakeAws.ROLE], "RoleSessionName": ["rasterd"],
                "WebIdentityToken": [self.server.token]}:
            return self.reply(400, "<ErrorResponse><Error><Code>InvalidIdentityToken</Code>"
                                   f"<Message>{form}</Message></Error></ErrorResponse>")
        keys = self.server.issue()
        keys["SessionToken"] = keys.pop("Token")
        fields = "".join(f"<{name}>{value}</{name}>" for name, value in keys.items())
        self.reply(200, '<AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/'
                        f'2011-06-15/"><AssumeRoleWithWebIdentityResult><Credentials>{fields}'
                        "</Credentials></AssumeRoleWithWebIdentityResult>"
                        "</AssumeRoleWithWebIdentityResponse>")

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
