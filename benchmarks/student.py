"""A student's browser, without the drawing: the messages that it trades with a kernel through the hub."""

import asyncio
import json
import uuid
from dataclasses import dataclass
from typing import Any

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import WebSocketClientConnection, websocket_connect

from tools import hub

Message = dict[str, Any]

_ANSWER_S = 120
_OPEN_PANEL = """
import json
panel = panels.{panel}()
slider = panel.controls["{control}"]
print(json.dumps([slider.model_id, panel._plot._line.model_id, panel._chrome.readout.model_id, slider.index]))
"""


@dataclass
class Update:
    readout: str | None = None
    patch: str | None = None


class Student:
    def __init__(self, socket: WebSocketClientConnection) -> None:
        self._socket = socket
        self._slider = self._plot = self._readout = ""
        self.position = -1

    @classmethod
    async def start(cls, running: hub.Hub, name: str) -> "Student":
        client = AsyncHTTPClient(force_instance=True)

        def request(url: str, body: str | None = None) -> HTTPRequest:
            headers = {"Authorization": f"token {running.server.token}"}
            method = "GET" if body is None else "POST"
            return HTTPRequest(url, method, headers, body, connect_timeout=_ANSWER_S, request_timeout=_ANSWER_S)

        user = f"{running.server.url}/hub/api/users/{name}"
        await client.fetch(request(f"{user}/server", "{}"))
        while not json.loads((await client.fetch(request(user))).body)["server"]:
            await asyncio.sleep(2)
        kernels = f"{running.student(name).url}/api/kernels"
        kernel = json.loads((await client.fetch(request(kernels, "{}"))).body)["id"]
        client.close()
        return cls(await websocket_connect(request(f"ws{kernels.removeprefix('http')}/{kernel}/channels")))

    async def run(self, code: str) -> str:
        """What the cell prints."""
        answers = await self._ask("execute_request", {"code": code, "silent": False})
        for error in (answer["content"] for answer in answers if answer["msg_type"] == "error"):
            raise RuntimeError(f"A cell failed with {error['ename']}: {error['evalue']}")
        return "".join(answer["content"]["text"] for answer in answers if answer["msg_type"] == "stream")

    async def open_panel(self, panel: str, control: str) -> None:
        printed = await self.run(_OPEN_PANEL.format(panel=panel, control=control))
        self._slider, self._plot, self._readout, self.position = json.loads(printed)
        await self._tell(self._plot, {"method": "custom", "content": {"kind": "snapshot"}})

    async def move(self, position: int) -> Update:
        """All that has come back by the time the kernel is idle again."""
        update, self.position = Update(), position
        for answer in await self._tell(self._slider, {"method": "update", "state": {"index": position}}):
            sender, data = answer["content"].get("comm_id"), answer["content"].get("data")
            if sender == self._readout:
                update.readout = data["state"].get("value")
            elif sender == self._plot:
                update.patch = data["content"].get("json")
        return update

    async def _tell(self, widget: str, data: Message) -> list[Message]:
        return await self._ask("comm_msg", {"comm_id": widget, "data": data})

    async def _ask(self, kind: str, content: Message) -> list[Message]:
        header = {"msg_id": uuid.uuid4().hex, "msg_type": kind, "session": "", "username": "", "version": "5.3"}
        message = {"channel": "shell", "header": header, "parent_header": {}, "metadata": {}, "content": content}
        await self._socket.write_message(json.dumps(message))
        answers: list[Message] = []
        async with asyncio.timeout(_ANSWER_S):
            while not answers or answers[-1]["content"].get("execution_state") != "idle":
                text = await self._socket.read_message()
                if text is None:
                    raise ConnectionError("The hub closed a student's connection.")
                answer = json.loads(text) if isinstance(text, str) else {"parent_header": {}}
                if answer["parent_header"].get("msg_id") == header["msg_id"]:
                    answers.append(answer)
        return answers
