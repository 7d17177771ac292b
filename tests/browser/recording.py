"""`python -m tests.browser.recording LOG MODULE ...` runs a module, and logs what would leave the process.

An attempt to reach another host is stopped before it is made.
"""

import os
import runpy
import sys

from streamlit import net_util

LOG = os.open(sys.argv[1], os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def record(words):
    os.write(LOG, f"{words}\n".encode())


def audit(event, details):
    if event == "open":
        path, _, flags = details
        if flags & (os.O_WRONLY | os.O_RDWR) and isinstance(path, str) and path != os.devnull:
            record(f"wrote {path}")
    elif event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        host = details[0] if event == "socket.getaddrinfo" else details[1][0]
        if host not in ("127.0.0.1", "localhost"):
            record(f"contacted {host}")
            raise OSError("stopped by the test")


if __name__ == "__main__":
    net_util._make_blocking_http_get = lambda url, timeout: record(f"contacted {url}")
    sys.dont_write_bytecode = True
    sys.addaudithook(audit)
    del sys.argv[:2]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
