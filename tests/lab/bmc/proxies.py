"""An HTTP and a SOCKS5 proxy that listen on loopback, and connect only to loopback."""

import base64
import contextlib
import select
import socket
import socketserver
import struct
import threading


class Proxy(socketserver.ThreadingTCPServer):
    """`tunnels` lists the (host, port) that clients asked for. Every name stands for 127.0.0.1."""

    daemon_threads = True

    def __init__(self, scheme, credentials=None):
        super().__init__(("127.0.0.1", 0), _HttpHandler if scheme == "http" else _SocksHandler)
        self.credentials = credentials
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.tunnels = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.StreamRequestHandler):
    def tunnel(self, host, port, accepted, refused):
        self.server.tunnels.append((host, port))
        try:
            upstream = socket.create_connection(("127.0.0.1", port))
        except OSError:
            self.wfile.write(refused)
            return
        self.wfile.write(accepted)
        other = {upstream: self.connection, self.connection: upstream}
        with upstream, contextlib.suppress(OSError):
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


class _HttpHandler(_Handler):
    def handle(self):
        lines = []
        while line := self.rfile.readline().decode().strip():
            lines.append(line)
        if self.server.credentials:
            token = base64.b64encode(":".join(self.server.credentials).encode()).decode()
            headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
            if headers.get("proxy-authorization") != f"Basic {token}":
                self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
                return
        host, port = lines[0].split()[1].rsplit(":", 1)
        self.tunnel(host, int(port), b"HTTP/1.1 200 OK\r\n\r\n", b"HTTP/1.1 502 Bad Gateway\r\n\r\n")


class _SocksHandler(_Handler):
    def handle(self):
        self.rfile.read(1)
        self._read_counted()
        self.wfile.write(b"\x05\x02" if self.server.credentials else b"\x05\x00")
        if self.server.credentials:
            if not self.rfile.read(1):
                return
            accepted = (self._read_counted().decode(), self._read_counted().decode()) == self.server.credentials
            self.wfile.write(b"\x01\x00" if accepted else b"\x01\x01")
            if not accepted:
                return
        by_name = self.rfile.read(4)[3] == 3
        host = self._read_counted().decode() if by_name else socket.inet_ntoa(self.rfile.read(4))
        (port,) = struct.unpack(">H", self.rfile.read(2))
        self.tunnel(host, port, b"\x05\x00\x00\x01" + bytes(6), b"\x05\x05\x00\x01" + bytes(6))

    def _read_counted(self):
        return self.rfile.read(self.rfile.read(1)[0])
