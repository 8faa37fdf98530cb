"""HTTP requests that are sent again when the service says so."""
import http.client
import json
import os
import select
import struct
import time
import urllib.parse
from typing import IO, NamedTuple, Optional, Union

import numpy as np

from ._errors import Error

ZIP = "application/zip"
_ENTRY_HEADER = struct.Struct("<4s18xIHH")


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    files: dict[str, memoryview]  # of a zip
    body: bytes  # of anything else

    def error(self) -> Error:
        if self.headers.get_content_type() != "application/problem+json" or not self.body:
            return Error(f"The service answered with the status {self.status}.", "http_error")
        problem = json.loads(self.body)
        return Error(problem["detail"], problem["code"], problem.get("pointer", ""))


class Connections:
    """Keeps the idle connections to one service. Thread-safe."""

    def __init__(self, url: str, token: Optional[str], timeout: Optional[float],
                 patience: float) -> None:
        self._url = urllib.parse.urlsplit(url)
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError(f"The URL must be like http://localhost:8080, not {url!r}.")
        self._headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        self._timeout = timeout
        self._patience = patience
        self._idle: list[http.client.HTTPConnection] = []
        self._process = os.getpid()

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for connection in idle:
            connection.close()

    def __del__(self) -> None:
        if hasattr(self, "_idle"):
            self.close()

    def request(self, method: str, path: str, body: Union[bytes, IO[bytes], None] = None,
                accept: str = "*/*") -> Answer:
        """Every request of ours can be sent twice without harm."""
        deadline = time.monotonic() + self._patience
        while True:
            answer = self._exchange(method, path, body, accept)
            pause = answer.headers.get("Retry-After", "") if answer.status in (429, 503) else ""
            if not pause.isdecimal() or time.monotonic() + int(pause) > deadline:
                return answer
            time.sleep(int(pause))

    def _take_idle(self) -> Optional[http.client.HTTPConnection]:
        # After a fork, the parent still speaks on them.
        if self._process != os.getpid():
            self._process = os.getpid()
            self.close()
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _connect(self) -> http.client.HTTPConnection:
        kind: type[http.client.HTTPConnection] = http.client.HTTPConnection
        if self._url.scheme == "https":
            kind = http.client.HTTPSConnection
        return kind(self._url.hostname or "", self._url.port, timeout=self._timeout,
                    blocksize=1 << 20)

    def _exchange(self, method: str, path: str, body: Union[bytes, IO[bytes], None],
                  accept: str) -> Answer:
        while True:
            kept = self._take_idle()
            connection = kept or self._connect()
            try:
                answer = self._send(connection, method, path, body, accept)
            except (OSError, http.client.HTTPException) as fault:
                connection.close()
                # The service closes a connection that has been idle for long.
                if kept and not isinstance(fault, TimeoutError):
                    continue
                place = self._url.netloc.rpartition("@")[2]
                raise Error(f"The service at {place} did not answer: {fault}.",
                            "connection_failed") from fault
            except BaseException:
                connection.close()
                raise
            if connection.sock:
                self._idle.append(connection)
            return answer

    def _send(self, connection: http.client.HTTPConnection, method: str, path: str,
              body: Union[bytes, IO[bytes], None], accept: str) -> Answer:
        headers = {**self._headers, "Accept": accept, "Prefer": "no-hashes"}
        if body is not None and not isinstance(body, bytes):
            headers["Content-Length"] = str(body.seek(0, os.SEEK_END))
            body.seek(0)
        try:
            connection.request(method, self._url.path.rstrip("/") + path, body, headers)
        except (BrokenPipeError, ConnectionResetError):
            # A refusal may have come before the whole body was sent.
            if not connection.sock or not select.select([connection.sock], [], [], 0)[0]:
                raise
        with connection.getresponse() as response:
            is_zip = response.status == 200 and response.getheader("Content-Type") == ZIP
            files = _read_files(response) if is_zip and method != "HEAD" else {}
            return Answer(response.status, response.headers, files, response.read())


def _read_exactly(response: http.client.HTTPResponse, place: memoryview) -> memoryview:
    if response.readinto(place) != len(place):
        raise http.client.IncompleteRead(b"", len(place))
    return place


def _read_files(response: http.client.HTTPResponse) -> dict[str, memoryview]:
    """Of a zip as the service writes it, each straight into the memory that its array stays in."""
    files: dict[str, memoryview] = {}
    header = memoryview(bytearray(_ENTRY_HEADER.size))
    while True:
        mark, size, name_size, extra_size = _ENTRY_HEADER.unpack(_read_exactly(response, header))
        if mark != b"PK\3\4":
            return files
        name = response.read(name_size + extra_size)[:name_size].decode(errors="replace")
        files[name] = _read_exactly(response, np.empty(size, np.uint8).data)
