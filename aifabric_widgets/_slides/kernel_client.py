"""The client with which Voila runs a notebook, mended so that it cannot miss the end of a cell.

For an `Output` widget, such as that of `interact`, nbclient sends to the kernel while it waits for the cell's reply.
The send goes round asyncio, and can swallow ZeroMQ's only signal that the reply has come. The page then never loads.
"""

from typing import Any

import zmq
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.channels import AsyncZMQSocketChannel
from traitlets import Type


class _Channel(AsyncZMQSocketChannel):
    def send(self, msg: dict[str, Any]) -> None:
        super().send(msg)
        if self.socket is not None:
            # Asking makes pyzmq wake whoever waits for a message that is already there.
            self.socket.get(zmq.EVENTS)


class Client(AsyncKernelClient):
    shell_channel_class = Type(_Channel)
