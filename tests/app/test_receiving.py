"""An upload's way into the server."""

import asyncio
import tempfile
import tracemalloc

from starlette.requests import Request

from pca_app.page.receiving import keep_uploads_in_memory


def test_an_upload_is_held_once_and_never_on_disk(monkeypatch):
    monkeypatch.delattr(tempfile, "TemporaryFile")
    keep_uploads_in_memory()
    piece = b"1,2\n" * 25_000
    head = b'--x\r\nContent-Disposition: form-data; name="f"; filename="a.csv"\r\n\r\n'
    chunks = [head, *[piece] * 100, b"\r\n--x--\r\n"]

    async def receive():
        return {"type": "http.request", "body": chunks.pop(0), "more_body": bool(chunks)}

    async def received():
        headers = [(b"content-type", b"multipart/form-data; boundary=x")]
        form = await Request({"type": "http", "headers": headers}, receive).form()
        found.append(await form["f"].read())

    found = []
    tracemalloc.start()
    asyncio.run(received())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [piece * 100]
    assert peak < 1.3 * len(found[0])
