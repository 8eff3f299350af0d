"""A webhook's receiver on loopback."""

import json
import queue
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

PATH = "/hooks/T0-s3cr3t?key=k3y"


class Post(NamedTuple):
    path: str
    headers: dict
    body: dict


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.answers.pop(0) if self.server.answers else 200
        self.server.posts.put(Post(self.path, dict(self.headers), body))
        with suppress(OSError):
            if callable(answer):
                answer(self)
            else:
                self.answer(answer)

    def answer(self, status, **headers):
        self.send_response(status, "words of the receiver")
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Receiver(ThreadingHTTPServer):
    """`answers` are for the next POSTs: a status, or a function of the Handler. After them comes 200."""

    def __init__(self, answers, tls):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.posts, self.ended = list(answers), queue.Queue(), threading.Event()
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.address}{PATH}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def next(self):
        return self.posts.get(timeout=60)

    def rest(self):
        return [self.posts.get() for _ in range(self.posts.qsize())]


@contextmanager
def receiving(*answers, tls=None):
    with Receiver(answers, tls) as receiver:
        threading.Thread(target=receiver.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.ended.set()
            receiver.shutdown()
