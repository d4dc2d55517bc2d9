"""Progressive filling: the max-min fair rate of every flow.

Each link offers an equal share to the flows on it that have no rate yet. A link is a bottleneck when none of them is
offered less elsewhere. Its flows are then settled at its share, and what they leave unused on their other links is
divided among the flows that remain there. So shares only rise, which is why a settled rate is final.

Bottlenecks can be settled in two orders, with the same result:

- All at once. A round reads every crossing, and sparse traffic needs about five rounds.
- Lowest first. A step reads only the flows of one link. That suits dense traffic and long chains, in which
  bottlenecks wait for one another, so that a round finds few.
"""

import heapq

import numpy as np

from aifabric_widgets.models._arrays import Floats, Indices
from aifabric_widgets.models.fair_share._flow_network import Network

# Work is counted in crossings read. These are numpy's fixed costs in that unit.
_ROUND_WORK = 2_000
_STEP_WORK = 2_000
# Few links turn out to be bottlenecks, so going lowest first costs much less than a step for each.
_LINK_WORK = 400
# With this few links it is quicker to update them all than to pick some out.
_FEW_LINKS = 1_000


def fill(network: Network) -> tuple[Floats, int]:
    """The rates in Gb/s, and the work that they took."""
    flow, link = network.flow, network.link
    rates = network.ceiling_gbps.copy()
    users = np.bincount(link, minlength=len(network.link_gbps))
    share = network.link_gbps / np.maximum(users, 1)
    # Change method once three more rounds would bring their cost above what the other one is likely to take.
    work, allowance = 0, _LINK_WORK * len(share) + 4 * _ROUND_WORK
    while len(flow):
        if work + 3 * len(flow) > allowance:
            return rates, work + _settle_lowest_first(flow, link, share, users, rates)
        work += len(flow) + _ROUND_WORK
        flow, link = _settle_all_at_once(flow, link, share, users, rates)
    return rates, work


def _settle_all_at_once(
    flow: Indices, link: Indices, share: Floats, users: Indices, rates: Floats
) -> tuple[Indices, Indices]:
    """One round. Updates `share`, `users` and `rates`, and returns the crossings of the flows that are left."""
    offered = share[link]
    rates[flow] = np.inf
    np.minimum.at(rates, flow, offered)
    unused = offered - rates[flow]

    is_bottleneck = np.bincount(link, unused, len(share)) == 0
    settled = np.zeros(len(rates), dtype=bool)
    settled[flow[np.flatnonzero(is_bottleneck.take(link))]] = True

    leaves = settled.take(flow)
    gone, left = np.flatnonzero(leaves), np.flatnonzero(~leaves)
    _hand_on(link[gone], unused[gone], share, users)
    return flow[left], link[left]


def _settle_lowest_first(flow: Indices, link: Indices, share: Floats, users: Indices, rates: Floats) -> int:
    """Settles all the flows that are left, and returns the work."""
    hops = np.bincount(flow, minlength=len(rates))
    route_end = np.cumsum(hops)
    # The smallest type lets numpy sort by radix, which is several times faster.
    by_link = flow[np.argsort(link.astype(np.min_scalar_type(len(share))), kind="stable")]
    bounds = [0, *np.cumsum(users).tolist()]
    waiting = hops > 0
    in_use = np.flatnonzero(users)
    queue = list(zip(share[in_use].tolist(), in_use.tolist(), strict=True))
    heapq.heapify(queue)

    work = 2 * len(flow)
    while queue:
        level, lowest = heapq.heappop(queue)
        if not users[lowest]:
            continue
        if share[lowest] > level:
            heapq.heappush(queue, (float(share[lowest]), lowest))
            continue
        flows = by_link[bounds[lowest] : bounds[lowest + 1]]
        flows = flows[waiting[flows]]
        if len(flows) > 1:
            # A flow that crosses this link twice is listed twice in a row.
            flows = flows[np.concatenate(([True], flows[1:] != flows[:-1]))]
        rates[flows], waiting[flows] = level, False
        crossed = link[_ranges(route_end[flows], hops[flows])]
        _hand_on(crossed, share[crossed] - level, share, users)
        work += _STEP_WORK
    return work


def _hand_on(link: Indices, unused: Floats, share: Floats, users: Indices) -> None:
    """A flow leaves each `link`, and what it left `unused` goes to the flows that stay."""
    if len(share) < _FEW_LINKS + 4 * len(link):
        users -= np.bincount(link, minlength=len(share))
        share += np.bincount(link, unused, len(share)) / np.maximum(users, 1)
    else:
        # The same sums, without reading the many links that nothing leaves.
        np.subtract.at(users, link, 1)
        before, share[link] = share[link], 0
        np.add.at(share, link, unused)
        share[link] = before + share[link] / np.maximum(users[link], 1)


def _ranges(ends: Indices, lengths: Indices) -> Indices:
    """
    >>> _ranges(np.array([3, 10]), np.array([2, 3])).tolist()
    [1, 2, 7, 8, 9]
    """
    total: Indices = lengths.cumsum()
    return (ends - total).repeat(lengths) + np.arange(int(total[-1]))
