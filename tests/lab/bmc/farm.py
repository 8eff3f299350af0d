"""Serves many simulated BMCs from this process, each on its own loopback port."""

import contextlib
import selectors
import socket
import struct
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from .certificates import self_signed_identity, signed_identity
from .faults import Fault
from .service import Service

DEFAULT_PASSWORD = "lab-bmc-secret"


class BmcFarm:
    """One thread accepts for all BMCs, and each open connection has a thread of its own."""

    def __init__(self, directory):
        self._directory = Path(directory)
        self._directory.mkdir(parents=True, exist_ok=True)
        self.ca_path = str(self._directory / "bmc-ca.pem")
        self.bmcs = []
        self._identity = signed_identity(self._directory, self.ca_path)
        self._selector = selectors.DefaultSelector()
        self._stopped = threading.Event()
        self._acceptor = threading.Thread(target=self._accept, daemon=True)

    def __enter__(self):
        self._acceptor.start()
        return self

    def __exit__(self, *error):
        self._stopped.set()
        self._acceptor.join()
        for bmc in self.bmcs:
            bmc.close()
        self._selector.close()

    def add(self, tree, username="monitor", password=DEFAULT_PASSWORD, latency=0.0, self_signed=False):
        identity = self_signed_identity(self._directory) if self_signed else self._identity
        bmc = Bmc(tree, username, password, latency, identity, self._selector)
        self.bmcs.append(bmc)
        return bmc

    def _accept(self):
        while not self._stopped.is_set():
            for key, _ in self._selector.select(0.02):
                with contextlib.suppress(OSError):  # The BMC has just gone down.
                    connection, _ = key.fileobj.accept()
                    threading.Thread(target=key.data.serve, args=(connection,), daemon=True).start()


class Bmc(Service):
    """A `Service` behind HTTPS, with latency and faults. `connections` counts those accepted."""

    def __init__(self, tree, username, password, latency, identity, selector):
        super().__init__(tree, username, password)
        self.latency = latency
        self.fingerprint = identity.fingerprint
        self.connections = 0
        self._is_restarting = False
        self._context = identity.context
        self._selector = selector
        self._faults = []
        self._open = set()
        self._listener = _bind(0)
        self.port = self._listener.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self._listen()

    def inject(self, fault, **options):
        """Misbehave until `clear`. faults.py has the names, and `Fault` the options."""
        if fault == "down" and not self._is_down():
            self._selector.unregister(self._listener)
            self._listener.close()
            self._listener = _bind(self.port)  # Bound but deaf, so that the port stays ours.
        self._faults.append(Fault(fault, **options))

    @property
    def struck(self):
        """The faults that have hit a request. A test that expects no harm must show that there was a fault."""
        return [fault.name for fault in self._faults if fault.struck]

    def clear(self):
        if self._is_down():
            self._listen()
        self._faults = []

    def close(self):
        self.closed.set()
        self._listener.close()
        self.hang_up()

    def restart(self):
        """Loses its sessions, and answers nobody for `host.times.bmc_restart`. The server runs on."""
        with self.lock:
            self._is_restarting = True
            self.sessions.clear()
        self.hang_up()
        self.later(self.host.times.bmc_restart, lambda: setattr(self, "_is_restarting", False))

    def hang_up(self):
        for connection in list(self._open):
            with contextlib.suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def fault_for(self, method, target):
        return next((fault for fault in self._faults if fault.hits(method, target)), None)

    def serve(self, connection):
        with self.lock:
            self.connections += 1
        if self._is_restarting:
            connection.close()
            return
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # Clients go away at any point: they reject the certificate, or reach their deadline.
        with contextlib.suppress(OSError), connection, self._context.wrap_socket(connection, server_side=True) as tls:
            self._open.add(tls)
            try:
                _Handler(tls, ("127.0.0.1", 0), self)
            finally:
                self._open.discard(tls)

    def _is_down(self):
        return any(fault.name == "down" for fault in self._faults)

    def _listen(self):
        self._listener.listen()
        self._selector.register(self._listener, selectors.EVENT_READ, self)


def _bind(port):
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind(("127.0.0.1", port))
    listener.setblocking(False)
    return listener


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self._respond
        raise AttributeError(name)

    def log_message(self, *message):
        """Stay quiet; `Bmc.log` has the requests."""

    def _respond(self):
        bmc = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        bmc.log.append((self.command, self.path))
        fault = bmc.fault_for(self.command, self.path)
        name = fault.name if fault else None
        bmc.closed.wait(bmc.latency)
        self.close_connection = name in ("hang", "reset", "flood", "hang-up", "restart")

        def true_reply():
            return bmc.answer(self.command, self.path, self.headers, body, refuse_login=name == "refuse-login")

        if name == "hang":
            self.rfile.read(1)  # Returns when either side closes.
        elif name == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        elif name == "restart":
            true_reply()
            bmc.restart()
        elif name == "flood":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            while not bmc.closed.is_set():
                self.wfile.write(b" " * 65536)
        else:
            self._send(fault.reply(self.path, true_reply) if fault else true_reply(), drip=name == "drip")

    def _send(self, reply, drip):
        headers = {"Content-Type": "application/json", "Content-Length": len(reply.body), **reply.headers}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        message = f"HTTP/1.1 {reply.status} {self.responses[reply.status][0]}\r\n{head}\r\n".encode() + reply.body
        if not drip:
            self.wfile.write(message)
            return
        for byte in message:
            self.wfile.write(bytes([byte]))
            self.server.closed.wait(0.05)
