from typing import Any

from aifabric_widgets._amounts import counted
from aifabric_widgets.models import Cluster, Fabric, routing, wiring
from aifabric_widgets.panels._fabric_words import WIRING_MENU
from aifabric_widgets.panels._rail_topologies import wiring_drawing
from aifabric_widgets.panels._rail_topologies.wiring_drawing import HEIGHT, RAILS, SERVERS, WIDTH
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, call, controls

_RADIX = 16


def rail_wiring(**start: Any) -> Panel:
    """How is it wired?"""
    across = {"from_gpu": 0, "to_server": 6, "to_gpu": 3}
    title = f"Click one GPU and then another, to see the path between them. Each switch has {_RADIX} ports."
    return Panel(
        "How is it wired?",
        controls={
            "wiring": controls.menu("Wiring", WIRING_MENU, "rail_optimized"),
            "to_server": controls.count("To server", 0, SERVERS - 1, 7),
            "pxn": controls.switch("Relay over NVLink (PXN)"),
            "from_server": controls.count("From server", 0, SERVERS - 1, 1),
            "from_gpu": controls.count("From its GPU", 0, RAILS - 1, 2),
            "to_gpu": controls.count("To its GPU", 0, RAILS - 1, 2),
        },
        more=["from_server", "from_gpu", "to_gpu"],
        scenarios={
            "Across rails": across,
            "Across rails, with PXN": {**across, "pxn": True},
            "No spines, no PXN": {**across, "wiring": "rail_only"},
            "Along a rail": {"from_gpu": 3, "to_server": 6, "to_gpu": 3},
        },
        model=_model,
        canvases=[Diagram(title, WIDTH, HEIGHT)],
        draw=wiring_drawing.draw,
        readout=readout,
        start=start,
    )


def _model(from_server: int, from_gpu: int, to_server: int, to_gpu: int, pxn: bool, **choice: str) -> object:
    cluster = call(Cluster, nodes=SERVERS, gpus_per_node=RAILS)
    network = call(wiring.build, cluster, call(Fabric, choice["wiring"], radix=_RADIX, pxn=pxn))
    return call(routing.path, network, source=from_server * RAILS + from_gpu, target=to_server * RAILS + to_gpu)


def readout(path: routing.Path) -> Readout:
    on_nvlink = path.relayed or (not path.stops and not path.problem and path.source != path.target)
    return Readout(
        [
            Stat("Switches on the path", "no path" if path.problem else path.switches),
            Stat("Links on the path", "no path" if path.problem else path.links),
            Stat("Uses NVLink", "yes" if on_nvlink else "no"),
            Stat("Switches in the fabric", path.network.switches),
        ],
        _why(path),
    )


def _why(path: routing.Path) -> str:
    (from_server, from_rail), (to_server, to_rail) = divmod(path.source, RAILS), divmod(path.target, RAILS)
    if path.source == path.target:
        return "That is one and the same GPU, so nothing needs to move."
    if from_server == to_server:
        return f"Both GPUs are in server {from_server}, so NVLink carries the data and no NIC is used."
    if path.problem:
        return f"No switch joins rail {from_rail} to rail {to_rail}. Without a relay, these two cannot talk."
    relay = f"NVLink first carries the data to GPU {to_rail}, which is on the receiver's rail. " if path.relayed else ""
    servers = f"Servers {from_server} and {to_server}"
    if path.network.fabric.wiring == "top_of_rack":
        where = (
            "share a leaf" if path.switches == 1 else "have different leaves, so every path between them needs a spine"
        )
        return f"{relay}{servers} {where}."
    if path.switches == 1:
        reach = counted(min(path.network.part.leaf_down_ports, SERVERS), "server")
        return f"{relay}{servers} meet on one leaf, which takes rail {to_rail} from {reach}."
    if from_rail != to_rail and not path.relayed:
        return f"Rails {from_rail} and {to_rail} are on different leaves, so a spine must join them."
    return f"{relay}{servers} are in different units, so even along a rail the path needs a spine."
