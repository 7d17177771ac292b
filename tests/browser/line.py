"""A slow line between the browser and a server of ours, all on loopback. It can also be cut."""

import queue
import socket
import threading
import time
from contextlib import suppress


class Line:
    """`delay` is the round trip in seconds. All connections share the `mbit` of each direction."""

    def __init__(self, server, mbit=float("inf"), delay=0.0):
        self.port, self.bytes_a_second, self.delay = server.port, mbit * 125_000, delay
        self.carried = {"up": 0, "down": 0}
        self._free_at = {"up": 0.0, "down": 0.0}
        self._sockets, self._lock = [], threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self):
        _start(self._accept)
        return self

    def __exit__(self, *_):
        self._sockets.append(self._listener)
        self.cut()

    def cut(self, seconds=0):
        """Drops every open connection, and any that is made in the next `seconds`."""
        until = time.monotonic() + seconds
        while self._sockets or time.monotonic() < until:
            time.sleep(0.002)
            with suppress(OSError, IndexError), self._sockets.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def cut_until(self, event):
        while not event.is_set():
            self.cut(0.1)

    def _accept(self):
        while True:
            near = self._listener.accept()[0]
            far = socket.create_connection(("127.0.0.1", self.port))
            for source, sink, way in ((near, far, "up"), (far, near, "down")):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                on_the_way = queue.SimpleQueue()
                _start(self._take, source, on_the_way, way)
                _start(self._deliver, sink, on_the_way)
            self._sockets += near, far

    def _take(self, source, on_the_way, way):
        try:
            while data := source.recv(16_384):
                with self._lock:
                    start = max(self._free_at[way], time.monotonic())
                    sent = self._free_at[way] = start + len(data) / self.bytes_a_second
                    self.carried[way] += len(data)
                on_the_way.put((sent + self.delay / 2, data))
                _sleep_until(start)
        finally:
            on_the_way.put(None)

    def _deliver(self, sink, on_the_way):
        for due, data in iter(on_the_way.get, None):
            _sleep_until(due)
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def _sleep_until(moment):
    time.sleep(max(0, moment - time.monotonic()))


def _start(work, *arguments):
    def until_closed():
        with suppress(OSError):
            work(*arguments)

    threading.Thread(target=until_closed, daemon=True).start()
