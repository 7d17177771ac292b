"""A visitor who speaks Streamlit's protocol. Twenty browsers would leave the server no core to be timed on."""

import html
import json
import re
import time

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

PATIENCE = 120


class Visitor:
    def __init__(self, url, query=""):
        self.url, self.query, self.http = url, query, requests.Session()
        self.http.trust_env = False
        self.http.headers["Connection"] = "close"  # the server may end an idle one as it is reused
        self.http.get(f"{url}/_stcore/health", timeout=PATIENCE)
        # With a limit on unread messages, closing would wait ten seconds for its answer.
        self.socket = connect(
            f"ws{url[4:]}/_stcore/stream", proxy=None, max_size=None, max_queue=None
        )
        self.values, self.serial = {}, 0
        self.elements, self.text, self.fragment = [], "", None
        self._rerun()

    def close(self):
        self.socket.close()

    def _rerun(self, *once, **more):
        states = {"widgets": [*self.values.values(), *once]}
        asked = {"query_string": self.query, "widget_states": states, **more}
        self.socket.send(BackMsg(rerun_script=asked).SerializeToString())

    def _receive(self, seconds=PATIENCE):
        """Takes in one message, and returns it."""
        message = ForwardMsg.FromString(self.socket.recv(seconds))
        kind = message.WhichOneof("type")
        if kind == "new_session" and not message.metadata.run.fragment_ids:
            self.session = message.new_session.initialize.session_id
            self.elements, self.text, self.fragment = [], "", None
        elif kind == "auto_rerun":
            self.fragment = message.auto_rerun.fragment_id
        elif kind == "delta":
            part = getattr(message.delta, message.delta.WhichOneof("type"))
            name = part.WhichOneof("type") if "type" in part.DESCRIPTOR.oneofs_by_name else None
            assert name != "exception"
            self.elements += [getattr(part, name)] if name else []
            self.text += html.unescape(part.html.body) if name == "html" else ""
        return message

    def wait_for(self, *texts):
        """Until a finished run has all these patterns. Meanwhile it polls, as the page would."""
        deadline = time.monotonic() + PATIENCE
        while True:
            assert time.monotonic() < deadline, (texts, self.text[-2000:])
            message = self._receive()
            if message.WhichOneof("type") != "script_finished" or message.script_finished == 2:
                continue
            if all(re.search(text, self.text) for text in texts):
                return self
            if self.fragment:
                time.sleep(0.3)
                self._rerun(fragment_id=self.fragment, is_auto_rerun=True)

    def _id(self, name):
        """Of the widget with this key or label."""
        return next(
            element.id
            for element in self.elements
            if f"-{name}--" in getattr(element, "id", "") or getattr(element, "label", "") == name
        )

    def set(self, name, **value):
        self.values[name] = WidgetState(id=self._id(name), **value)
        self._rerun()
        return self

    def click(self, label):
        self._rerun(WidgetState(id=self._id(label), trigger_value=True))
        return self

    def move_slider(self, k):
        slider = next(e for e in self.elements if getattr(e, "component_name", "") == "pca_k")
        self.serial += 1
        said = {"table": json.loads(slider.json)["table"], "serial": self.serial, "k": k}
        return self.set("k", json_value=json.dumps({"said": said}))

    def upload(self, name, data):
        field, asked = self._id("upload"), {"file_names": [name], "session_id": self.session}
        self.socket.send(BackMsg(file_urls_request=asked).SerializeToString())
        while not (urls := self._receive().file_urls_response.file_urls):
            pass
        token = {"X-Xsrftoken": self.http.cookies["_streamlit_xsrf"]}
        self.http.put(
            self.url + urls[0].upload_url,
            files={name: (name, data)},
            headers=token,
            timeout=PATIENCE,
        ).raise_for_status()
        info = {"name": name, "size": len(data), "file_id": urls[0].file_id, "file_urls": urls[0]}
        self._rerun(WidgetState(id=field, file_uploader_state_value={"uploaded_file_info": [info]}))
        return self


def uploader(url):
    visitor = Visitor(url).wait_for("✓ matches")
    return visitor.set("mode", string_array_value={"data": ["Upload"]}).wait_for()
