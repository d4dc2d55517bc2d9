from typing import Any

from aifabric_widgets._amounts import counted
from aifabric_widgets.figures.sharing_the_fabric._looks import COLORS, NAMES
from aifabric_widgets.models import isolation
from aifabric_widgets.models.tenancy.isolation import HOSTS
from aifabric_widgets.ui import Diagram, Panel, Readout, Stat, call, controls
from aifabric_widgets.ui._sketch import keep_flowing

_VRFS = {"None": "none", "Strictly apart": "separate", "Services shared": "shared_services"}
_RULES = {"None": "none", "Deny east-west": "deny_east_west", "Only what is needed": "only_needed"}
_LOSSLESS = {"All traffic": "everything", "GPUs and storage": "rdma", "A back end only": "back_end"}
_BLOCKERS = {"firewall": ("F", "the firewall"), "vrf": ("V", "the VRFs"), "rule": ("R", "a rule")}
_HEADINGS = ("users", "web", "GPU1", "GPU2", "web", "GPU1", "GPU2", "store", "mgmt")
_LEFT, _TOP, _CELL_WIDTH, _CELL_HEIGHT = 92, 36, 36, 26.5
_SPINE_Y, _LEAF_Y, _HOST_Y, _PORT_PITCH = 20, 135, 240, 38


def reachability(**start: Any) -> Panel:
    """Who can reach whom?"""
    locked = {"vrfs": "shared_services", "rules": "only_needed"}
    return Panel(
        "Who can reach whom?",
        controls={
            "vrfs": controls.menu("VRFs", _VRFS, "none"),
            "rules": controls.menu("Rules", _RULES, "none"),
            "breached": controls.menu("Compromised host", HOSTS[1:], "A web"),
            "lossless": controls.menu("Lossless traffic", _LOSSLESS, "everything"),
            "own_leaves": controls.switch("Each tenant has its own leaf"),
            "spread": controls.count("Links that the storm has gone back", 1, 4, 4),
        },
        more=["breached", "spread"],
        scenarios={
            "VRFs": {"vrfs": "shared_services"},
            "Micro-segmentation": locked,
            "A dedicated back end": locked | {"lossless": "back_end"},
            "And a leaf each": locked | {"lossless": "back_end", "own_leaves": True},
        },
        model=lambda **choices: call(isolation.reach, **choices),
        canvases=[Diagram("Can the row connect to the column?", share=0.56), Diagram("A pause storm", share=0.44)],
        draw=_draw,
        readout=readout,
        start=start,
    )


def _draw(cloud: isolation.Reach, matrix: Diagram, storm: Diagram) -> None:
    _draw_matrix(cloud, matrix)
    _draw_storm(cloud, storm)
    keep_flowing(storm)


def _draw_matrix(cloud: isolation.Reach, matrix: Diagram) -> None:
    x = {host: _LEFT + _CELL_WIDTH * (place + 0.5) for place, host in enumerate(HOSTS)}
    y = {host: _TOP + _CELL_HEIGHT * (place + 0.5) for place, host in enumerate(HOSTS)}
    half_x, half_y = _CELL_WIDTH / 2 - 1.5, _CELL_HEIGHT / 2 - 1.5
    for (source, target), why in cloud.blocked_by.items():
        needed = (source, target) in cloud.needed
        letter, blocker = _BLOCKERS.get(why, ("✓" if needed else "!", ""))
        color = ("first" if needed else "card") if why else ("compute" if needed else "bottleneck")
        state = f"blocked by {blocker}" if why else "open"
        tip = f"{source} to {target}: {'needed' if needed else 'not needed'}, {state}"
        at_x, at_y = x[target], y[source]
        edges = at_x - half_x, at_x + half_x, at_y - half_y, at_y + half_y
        matrix.box(*edges, color, tip=tip, pin=color == "bottleneck")
        matrix.text(at_x, at_y + 1, letter, "muted" if color == "card" else "paper", size="small", bold=color != "card")
    matrix.text(list(x.values()), _TOP - 8, _HEADINGS, size="small")
    for tenant in "AB":
        middle = x[f"{tenant} GPU 1"]
        edges = middle - _CELL_WIDTH - half_x, middle + _CELL_WIDTH + half_x, 2, 18
        matrix.box(*edges, _color(tenant))
        matrix.text(middle, 11, f"Tenant {tenant}", "on_pale", size="small", bold=True)
    matrix.text(_LEFT - 5, list(y.values()), HOSTS, size="small", align="right")

    for host in HOSTS[1:]:
        tip = f"Let an intruder take {host}"
        matrix.touch(host, _LEFT / 2, y[host], {"breached": host}, width=_LEFT - 6, height=_CELL_HEIGHT - 2, tip=tip)

    hops_x = _LEFT + _CELL_WIDTH * len(HOSTS) + 20
    matrix.text(hops_x, _TOP - 8, "taken", "bottleneck", size="small", bold=True)
    taken = {cloud.breached: 0, **cloud.intruder_hops}
    matrix.text(hops_x, [y[host] for host in taken], [_ordinal(n) for n in taken.values()], "bottleneck", size="small")
    matrix.text(_LEFT, 289, "Blocked by: F the firewall, V the VRFs, R a rule", "muted", size="small", align="left")
    for label, color in (("needed", "compute"), ("unwanted", "bottleneck"), ("needed, but blocked", "first")):
        matrix.key(label, color)


def _ordinal(hops: int) -> str:
    return ("start", "1st", "2nd", "3rd")[hops] if hops < 4 else f"{hops}th"


def _color(host: str) -> str:
    return dict(zip(NAMES, COLORS, strict=True)).get(host[0], "pale")


def _draw_storm(cloud: isolation.Reach, storm: Diagram) -> None:
    hosts = sorted(cloud.leaf, key=lambda host: (cloud.leaf[host], host))
    pitch = (storm.width - 8) / len(hosts)
    at = {host: (8 + pitch * (place + 0.5), _HOST_Y) for place, host in enumerate(hosts)}
    leaves = {
        leaf: [at[host][0] for host in hosts if cloud.leaf[host] == leaf] for leaf in sorted(set(cloud.leaf.values()))
    }
    at |= {leaf: (sum(xs) / len(xs), _LEAF_Y) for leaf, xs in leaves.items()}
    apart = cloud.lossless == "back_end"
    joined = list(leaves)[:2] if apart else list(leaves)
    at["spine"] = ((at[joined[0]][0] + at[joined[-1]][0]) / 2, _SPINE_Y)

    below = {host: cloud.leaf[host] for host in hosts} | dict.fromkeys(joined, "spine")
    for switch in ("spine", *leaves):
        (x, y), children = at[switch], [each for each, above in below.items() if above == switch]
        for port, child in enumerate(children):
            ends = {switch: (x + _PORT_PITCH * (port - (len(children) - 1) / 2), y + 12)}
            ends[child] = (at[child][0], at[child][1] - (18 if child in hosts else 12))
            for link, side in (((child, switch), -6), ((switch, child), 6)):
                tail, head = ((ends[end][0] + side, ends[end][1]) for end in link)
                paused = link in cloud.paused
                storm.arrow(tail, head, "bottleneck" if paused else "wait", width=2.2 if paused else 1.2)
                if paused:
                    storm.stream([head, tail], 0.2, "bottleneck", signal=True)
        half = max(len(children), 2) * _PORT_PITCH / 2
        storm.box(x - half, x + half, y - 10, y + 10, "muted")
        name = "front end" if switch not in ("spine", *joined) else switch.split()[0]
        storm.text(x, y + 1, name, "paper", size="small")
    for host in hosts:
        x, y = at[host]
        state = "stuck" if host == cloud.stuck else "stalls" if host in cloud.stalled_hosts else "fine"
        color = "muted" if state == "fine" else "bottleneck"
        edges = x - pitch / 2 + 2, x + pitch / 2 - 2, y - 16, y + 18
        storm.box(*edges, _color(host), outline=color, width=1 if state == "fine" else 2, tip=f"{host}: {state}")
        owner, name = host[0] if host[0] in "AB" else "", _HEADINGS[HOSTS.index(host)]
        storm.text(x, [y - 6, y + 9 if owner else y + 1], [owner, name], "on_pale", size="small")
        storm.text(x, y + 31, state, color, size="small", bold=state != "fine")
    storm.key("traffic, paused", "bottleneck", "solid")
    storm.key("not paused", "wait", "solid")


def readout(cloud: isolation.Reach) -> Readout:
    return Readout(
        [
            Stat("Unwanted but open", len(cloud.unwanted)),
            Stat("Needed but blocked", len(cloud.broken)),
            Stat("Hosts the intruder can take", len(cloud.intruder_hops)),
            Stat("Hosts the storm stalls", len(cloud.stalled_hosts)),
        ],
        f"{_about_access(cloud)} {_about_storm(cloud)}",
    )


def _about_access(cloud: isolation.Reach) -> str:
    if cloud.broken:
        return f"This blocks {counted(len(cloud.broken), 'connection')} that the tenants need."
    if cloud.vrfs == cloud.rules == "none":
        return "Only the firewall stands guard, and it sees no east-west traffic."
    if cloud.unwanted:
        return "The tenants have no route to each other, but each can reach management, which reaches both."
    return "Only what is needed is open."


def _about_storm(cloud: isolation.Reach) -> str:
    if any(host.startswith("B") for host in cloud.stalled_hosts):
        return "Tenant A's stuck NIC stalls tenant B too, because a pause stops a link, whoever's packets are on it."
    if cloud.still_spreading:
        return "The storm has not reached tenant B, but it is still spreading back along A's traffic."
    return "No paused link carries anything of B's, so B is spared."
