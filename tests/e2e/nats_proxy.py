"""Stands between rasterd and a real NATS, to lose requests or to answer as later releases do."""
import contextlib
import json
import socket
import socketserver
import threading

# As in NATS's list of JetStream's errors.
KEY_IN_FLIGHT = {"code": 400, "err_code": 10164, "description": "wrong last sequence"}
ID_IN_FLIGHT = {"code": 409, "err_code": 10158, "description": "duplicate message id is in process"}
NO_LEADER = {"code": 503, "err_code": 10008,
             "description": "JetStream system temporarily unavailable"}


class Rule:
    """Applies to so many requests that hold all the words, in their subject or their content.

    The server gets the request only if it `arrives`. The client gets `error`, or no answer.
    """

    def __init__(self, *words, times=1, arrives=False, error=None):
        self.words, self.times, self.arrives, self.error = words, times, arrives, error


class NatsProxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, nats):
        super().__init__(("127.0.0.1", 0), Link)
        self.nats, self.rules, self.lock = nats, [], threading.Lock()
        self.url = f"nats://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def rule_for(self, request):
        with self.lock:
            for rule in self.rules:
                if rule.times and all(word.encode() in request for word in rule.words):
                    rule.times -= 1
                    return rule
        return None


class Link(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError), \
                socket.create_connection(("127.0.0.1", self.server.nats.port)) as upstream:
            upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self.pass_back, args=(upstream,), daemon=True).start()
            for line in self.rfile:
                upstream.sendall(self.rewritten(line))
            upstream.shutdown(socket.SHUT_RDWR)

    def pass_back(self, upstream):
        with contextlib.suppress(OSError):
            while data := upstream.recv(1 << 16):
                self.request.sendall(data)

    def rewritten(self, line):
        words = line.split()
        if words[0] not in (b"PUB", b"HPUB"):
            return line
        content = self.rfile.read(int(words[-1]) + 2)
        rule = self.server.rule_for(line + content)
        if rule is None:
            return line + content
        reply = words.pop(2)
        sent = b" ".join(words) + b"\r\n" + content if rule.arrives else b""
        if rule.error is None:
            return sent
        # The server brings this to the client's own inbox.
        answer = json.dumps({"error": rule.error}).encode()
        return sent + b"PUB %s %d\r\n%s\r\n" % (reply, len(answer), answer)
