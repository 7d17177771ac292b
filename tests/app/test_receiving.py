"""An upload's way into the server."""

import asyncio
import io
import tempfile
import tracemalloc

import pytest
from starlette import formparsers
from starlette.requests import Request

from pca_app.page.host import host
from pca_app.page.receiving import TURNED_AWAY, arriving_bytes, receive_uploads
from tests.app.test_page import set_value, visit, words

PIECE = b"1,2\n" * 25_000


async def received(pieces):
    head = b'--x\r\nContent-Disposition: form-data; name="f"; filename="a.csv"\r\n\r\n'
    chunks = [head, *[PIECE] * pieces, b"\r\n--x--\r\n"]

    async def receive():
        return {"type": "http.request", "body": chunks.pop(0), "more_body": bool(chunks)}

    headers = [(b"content-type", b"multipart/form-data; boundary=x")]
    form = await Request({"type": "http", "headers": headers}, receive).form()
    return await form["f"].read()


def test_an_upload_is_held_once_and_never_on_disk(monkeypatch):
    monkeypatch.delattr(tempfile, "TemporaryFile")
    receive_uploads(lambda size: True, lambda: False)

    async def with_peak():
        found.extend([await received(100), tracemalloc.get_traced_memory()[1]])

    found = []
    tracemalloc.start()
    asyncio.run(with_peak())
    tracemalloc.stop()
    data, peak = found
    assert data == PIECE * 100
    assert peak < 1.3 * len(data)


@pytest.mark.parametrize(("crowded", "order"), [(True, [1, 100]), (False, [100, 1])])
def test_in_a_crowd_a_large_upload_lets_a_small_one_past(crowded, order):
    receive_uploads(lambda size: True, lambda: crowded)

    async def send(pieces):
        await received(pieces)
        finished.append(pieces)

    async def both():
        await asyncio.gather(send(100), send(1))

    finished = []
    asyncio.run(both())
    assert finished == order


def test_uploads_that_arrive_together_stop_at_the_budget(small_host):
    async def arrive():
        first, second, small = (formparsers.UploadFile(file=io.BytesIO()) for _ in range(3))
        await first.write(bytes(10_000_000))
        await second.write(bytes(2_500_000))
        await second.write(b"more")
        await small.write(bytes(1_000_000))
        assert arriving_bytes() == 11_000_000
        await first.close()
        await second.write(b"the rest, for which there is room now")
        assert second.file.getvalue() == b""
        return [one.content_type for one in (first, second, small)]

    host()
    assert asyncio.run(arrive()) == [None, TURNED_AWAY, None]


def test_a_visitor_is_told_why_an_upload_was_turned_away():
    app = set_value(visit({}), "button_group", "mode", "Upload")
    app.file_uploader[0].upload("mine.csv", b"", TURNED_AWAY)
    assert "no room just now for “mine.csv”" in words(app.run())
