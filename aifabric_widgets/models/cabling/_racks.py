"""Where every rack stands, what it holds, and how far it is from one port to another.

Servers fill racks from the bottom, and racks fill rows. A top-of-rack leaf joins the rack of its middle server. Other
switches get racks of their own amid the servers that they serve, and the top tier of a Clos gets rows of its own in
the middle of the hall. A tray runs over each row, and one cross tray joins the middles of the rows.
"""

import math
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from aifabric_widgets import _checks, _data
from aifabric_widgets.models._arrays import Floats, Indices, rank_among_equals
from aifabric_widgets.models.network.wiring import Network

SIZES = _data.figure("cabling", "hall")
KINDS = ("server", "leaf", "spine", "core")


@dataclass(frozen=True, eq=False)
class Hall:
    """The first arrays have an entry for each rack. Racks are numbered row by row."""

    row: Indices
    slot: Indices
    along_m: Floats
    """From the cross tray to the rack's middle."""
    kind: Indices
    """An index into KINDS."""
    switch_port_m: Floats
    """The height of its lowest switch, for which all cables to its switches are cut."""
    rack_of: tuple[Indices, ...]
    """For each of KINDS, the rack of each."""
    server_port_m: Floats

    def legs_m(self, start: Indices, start_height_m: Floats, end: Indices) -> tuple[Floats, Floats, Floats]:
        """Up, along the trays and down, from a port in rack `start` to a switch in rack `end`."""
        here_m, there_m, rows = self.along_m[start], self.along_m[end], np.abs(self.row[start] - self.row[end])
        tray_m = np.where(rows, np.abs(here_m) + rows * SIZES["row_pitch_m"] + np.abs(there_m), abs(here_m - there_m))
        end_height_m = self.switch_port_m[end]
        top_m = np.where(start == end, np.maximum(start_height_m, end_height_m), SIZES["tray_height_m"])
        return top_m - start_height_m, tray_m, top_m - end_height_m

    def run_m(self, start: Indices, start_height_m: Floats, end: Indices) -> Floats:
        up_m, along_m, down_m = self.legs_m(start, start_height_m, end)
        return up_m + along_m + down_m

    def name(self, rack: int) -> str:
        return f"{row_name(int(self.row[rack]))}{self.slot[rack] + 1:02}"

    def find(self, name: Any) -> int:
        if typed := re.fullmatch(r"([A-Z]{1,5})([0-9]{1,5})", name.strip().upper() if isinstance(name, str) else ""):
            row = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(typed[1]))) - 1
            for rack in np.flatnonzero((self.row == row) & (self.slot == int(typed[2]) - 1)):
                return int(rack)
        raise _checks.refusal("rack", f"the name of a rack, from 'A01' to {self.name(self.row.size - 1)!r}", name)


def row_name(row: int) -> str:
    """
    >>> row_name(0), row_name(25), row_name(26)
    ('A', 'Z', 'AA')
    """
    return (row_name(row // 26 - 1) if row >= 26 else "") + chr(65 + row % 26)


class _Racks(NamedTuple):
    """The racks of one kind. Rows and places may be fractions, so that a rack can be put between two others."""

    row: Floats
    place: Floats


def lay_out(network: Network, servers_per_rack: int, racks_per_row: int) -> Hall:
    """Place the servers, squeeze each tier's racks in among them, and then number all the racks in walking order."""
    server_rack, shelf = np.divmod(np.arange(network.cluster.nodes), servers_per_rack)
    row, column = np.divmod(np.arange(server_rack[-1] + 1), racks_per_row)
    racks_by_kind = [_Racks(row.astype(np.float64), column.astype(np.float64))]
    rack_of = [server_rack]

    # Each leaf would like to stand in the middle of its servers.
    leaf_wishes = _Racks(_leaf_means(network, row[server_rack]), _leaf_means(network, column[server_rack]))
    for tier, switches in enumerate((network.leaves, network.spines, network.cores)[: network.part.tiers], start=1):
        racks_so_far = sum(each.row.size for each in racks_by_kind)
        if tier == 1 and network.fabric.wiring == "top_of_rack":
            middle_server_rack = _floor(_leaf_means(network, server_rack) + 0.5)
            rack_of.append(middle_server_rack)
            racks_by_kind.append(_Racks(np.empty(0), np.empty(0)))
            continue
        if tier == 1:
            new_rack, new_racks = _racks_amid(leaf_wishes, racks_per_row)
        elif tier < network.part.tiers:
            spine_wishes = _Racks(_pod_means(network, leaf_wishes.row), _pod_means(network, leaf_wishes.place))
            new_rack, new_racks = _racks_amid(spine_wishes, racks_per_row)
        else:
            new_rack, new_racks = _rows_in_the_middle(switches, racks_per_row, server_rows=int(row[-1]) + 1)
        rack_of.append(racks_so_far + new_rack)
        racks_by_kind.append(new_racks)

    every_row = np.concatenate([each.row for each in racks_by_kind])
    every_place = np.concatenate([each.place for each in racks_by_kind])
    every_kind = np.repeat(np.arange(len(racks_by_kind)), [each.row.size for each in racks_by_kind])
    walking_order = np.lexsort((every_place, every_row))
    final_number = np.argsort(walking_order)
    _, whole_row = np.unique(every_row[walking_order], return_inverse=True)
    shelf_pitch_m = min(SIZES["server_height_m"], SIZES["room_for_servers_m"] / servers_per_rack)
    return _measured(
        row=whole_row,
        kind=every_kind[walking_order],
        rack_of=tuple(final_number[rack] for rack in rack_of),
        server_port_m=SIZES["lowest_server_m"] + (shelf + 0.5) * shelf_pitch_m,
        width=min(racks_per_row, row.size),
    )


def _rows_in_the_middle(switches: int, racks_per_row: int, server_rows: int) -> tuple[Indices, _Racks]:
    """Each switch's rack, and those racks. Their rows go between the two middle rows of servers."""
    rack = np.arange(switches) // SIZES["switches_per_rack"]
    own_row, place = np.divmod(np.arange(rack[-1] + 1), racks_per_row)
    row_before = math.ceil(server_rows / 2) - 1
    way_to_next_row = (own_row + 1) / (own_row[-1] + 2)
    return rack, _Racks(row_before + way_to_next_row, place.astype(np.float64))


def _measured(row: Indices, kind: Indices, rack_of: tuple[Indices, ...], server_port_m: Floats, width: int) -> Hall:
    """Each row is centred on the cross tray. A last row that is short of servers stands as if it were full."""
    slot = np.arange(row.size) - np.searchsorted(row, row)
    full_length = np.bincount(row, kind > 0) + width * (np.bincount(row, kind == 0) > 0)
    switches = np.bincount(np.concatenate(rack_of[1:]), minlength=row.size)
    lowest_m = SIZES["top_switch_height_m"] - (switches - 1) * SIZES["switch_height_m"]
    return Hall(
        row=row,
        slot=slot,
        along_m=(slot - full_length[row] // 2 + 0.5) * SIZES["rack_width_m"],
        kind=kind,
        switch_port_m=np.maximum(lowest_m, SIZES["lowest_server_m"]),
        rack_of=rack_of,
        server_port_m=server_port_m,
    )


def _racks_amid(wishes: _Racks, racks_per_row: int) -> tuple[Indices, _Racks]:
    """Each switch's rack, and those racks. Switches that wish for the same gap in a row share racks."""
    nearest_row = _floor(wishes.row + 0.499)
    gap = nearest_row * racks_per_row + _floor(wishes.place)
    by_gap = np.argsort(gap, kind="stable")
    opens_a_rack = rank_among_equals(gap[by_gap]) % SIZES["switches_per_rack"] == 0
    rack = np.empty_like(gap)
    rack[by_gap] = np.cumsum(opens_a_rack) - 1
    row, left_neighbour = np.divmod(gap[by_gap][opens_a_rack], racks_per_row)
    return rack, _Racks(row.astype(np.float64), left_neighbour + 0.5)


def _leaf_means(network: Network, by_server: Indices) -> Floats:
    """For each leaf, the mean over the servers that plug into it."""
    by_port = np.tile(np.repeat(by_server, network.cluster.nics_per_node), network._planes)
    return np.bincount(network._port_leaf, by_port) / np.bincount(network._port_leaf)


def _pod_means(network: Network, by_leaf: Floats) -> Floats:
    """For each spine, the mean over the leaves of its pod."""
    pod = network._pod(np.arange(network.leaves))
    return np.repeat(np.bincount(pod, by_leaf) / np.bincount(pod), network._columns)


def _floor(places: Floats) -> Indices:
    return np.floor(places + 1e-9).astype(np.intp)


def squarish_row(racks: float) -> int:
    """A power of two, so that rows hold whole units."""
    square = math.sqrt(racks * SIZES["row_pitch_m"] / SIZES["rack_width_m"])
    return int(min(max(2 ** math.floor(math.log2(square)), 8), 1024))
