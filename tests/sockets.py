"""Stand-ins for servers, on loopback."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


@contextmanager
def listening(serve):
    """A port at which `serve` is given each connection's socket, in a thread."""

    def handle(peer, *_):
        with suppress(OSError):
            serve(peer)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handle) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def relay(peer, port, passes):
    """Pass bytes both ways, for as long as `passes` accepts what the client sends."""
    with socket.create_connection(("127.0.0.1", port)) as server:
        while True:
            for source in select.select([peer, server], [], [])[0]:
                sent = source.recv(65536)
                if not sent or (source is peer and not passes(sent)):
                    return
                (server if source is peer else peer).sendall(sent)
