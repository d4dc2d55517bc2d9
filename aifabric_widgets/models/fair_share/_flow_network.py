"""Flows and the links that can hold them back, as flat arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aifabric_widgets.models._arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Network:
    """Flow `flow[i]` crosses link `link[i]`. These crossings are in order of flow."""

    link_gbps: Floats
    ceiling_gbps: Floats
    """For each flow, its rate if it has no crossing here."""
    flow: Indices
    link: Indices

    @property
    def flows(self) -> int:
        return len(self.ceiling_gbps)

    def only(self, kept: NDArray[np.bool_]) -> "Network":
        """The flows that `kept` marks, numbered afresh."""
        crossings = kept[self.flow]
        number = np.cumsum(kept, dtype=np.intp) - 1
        return Network(self.link_gbps, self.ceiling_gbps[kept], number[self.flow[crossings]], self.link[crossings])

    def trimmed(self) -> "Network":
        """Without the links that no longer matter, now that some flows have gone."""
        return _trim(self.link_gbps, self.ceiling_gbps, self.flow, self.link)

    def groups(self) -> Indices:
        """A number for each flow, shared with all the flows that it meets on a link, directly or through others."""
        root = np.arange(self.flows)
        first = np.full(len(self.link_gbps), self.flows, dtype=np.intp)
        np.minimum.at(first, self.link, self.flow)
        one, other = self.flow, first[self.link]
        # Each root joins the lowest root that it touches, and then every flow is pointed straight at its new root.
        while len(apart := np.flatnonzero(one != other)):
            one, other = one[apart], other[apart]
            np.minimum.at(root, np.maximum(one, other), np.minimum(one, other))
            while not np.array_equal(above := root[root], root):
                root = above
            one, other = root[one], root[other]
        return root


def build(link_gbps: Floats, hops: Indices, link: Indices) -> Network:
    """From the length of each route and all their links in a row, in which -1 is padding."""
    flow = np.arange(len(hops), dtype=np.int32).repeat(hops)
    has_links = hops > np.bincount(flow[link < 0], minlength=len(hops))
    return _trim(link_gbps, np.where(has_links, link_gbps.max(initial=0), np.inf), flow, link)


def _trim(link_gbps: Floats, ceiling_gbps: Floats, flow: NDArray[np.integer[Any]], link: Indices) -> Network:
    """Leaves out padding, and the links that can hold nobody back: those with no flow, or one at the top speed.

    In a permutation that is two crossings in three.
    """
    # The extra place at the end is where -1 lands. Fresh memory is much of the cost, so it is narrow and used twice.
    users = np.zeros(len(link_gbps) + 1, dtype=np.int32)
    np.add.at(users, link, np.int32(1))
    harmless_users = link_gbps >= ceiling_gbps.min(initial=np.inf)
    matters = np.append(users[:-1] > harmless_users, False)

    links, crossings = np.flatnonzero(matters), np.flatnonzero(matters.take(link))
    number = users
    number[links] = np.arange(len(links), dtype=np.int32)
    flow, link = flow.take(crossings).astype(np.intp), number.take(link[crossings]).astype(np.intp)
    return Network(link_gbps[links], ceiling_gbps, flow, link)
