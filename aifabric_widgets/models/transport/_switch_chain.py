"""The row of switches in `pauses.py`, one step at a time. Rates are in bytes a microsecond."""

from dataclasses import dataclass

from aifabric_widgets.models.transport import _switch

HOST_GBPS = 100
_TRUNK_GBPS = 400
HOST_RATE = _switch.bytes_per_us(HOST_GBPS)
_TRUNK_RATE = _switch.bytes_per_us(_TRUNK_GBPS)
_TRUNK_POOL_SHARE = 1 / 2

INCAST_BYTES = 200e6 * _switch.PACKET_BYTES / _switch.PAYLOAD_BYTES
VICTIM_BYTES = 100e6 * _switch.PACKET_BYTES / _switch.PAYLOAD_BYTES

_HOST_ECN, _TRUNK_ECN = (
    _switch.Ecn(_switch.KMIN_BYTES * gbps / 100, _switch.KMAX_BYTES * gbps / 100, _switch.PMAX)
    for gbps in (HOST_GBPS, _TRUNK_GBPS)
)


@dataclass(slots=True)
class _Demand:
    """What one flow asks of the first switch in one step, in bytes."""

    offered: float
    """By its senders, if they are not paused."""
    most_queued: float
    """At which its senders are paused."""
    ready: float
    """To go onto the trunk."""


@dataclass(slots=True)
class Flow:
    """One or more senders, each on its own port of the first switch."""

    ports: int
    size_bytes: float
    sent_bytes: float = 0.0
    queued_bytes: float = 0.0
    """In the first switch."""
    trunk_rate: float = 0.0
    delivered_bytes: float = 0.0
    marked_bytes: float = 0.0
    """In the last step."""

    def demand(self, rate: float, step_us: float, pool_bytes: float) -> _Demand:
        offered = min(rate * step_us, self.size_bytes - self.sent_bytes)
        most_queued = self.ports * _switch.threshold_bytes(pool_bytes, self.ports)
        # A full queue takes in only what it sends on, which is about what it sent in the last step.
        most_ready = most_queued + self.trunk_rate * step_us
        return _Demand(offered, most_queued, ready=min(self.queued_bytes + offered, most_ready))

    def admit(self, demand: _Demand, moved: float, step_us: float) -> float:
        """Take in what there is room for, and return the share of the step spent paused."""
        room = max(demand.most_queued - self.queued_bytes + moved, 0.0)
        admitted = min(demand.offered, room)
        self.sent_bytes += admitted
        self.queued_bytes = max(self.queued_bytes + admitted - moved, 0.0)
        self.trunk_rate = moved / step_us
        return _held_back(could=demand.offered, did=admitted)


class Chain:
    def __init__(self, senders: int, switches: int, buffer_bytes: float, incast_bytes: float) -> None:
        self.senders, self.switches, self.buffer_bytes = senders, switches, buffer_bytes
        self.incast, self.victim = Flow(senders, incast_bytes), Flow(1, VICTIM_BYTES)
        self._first_pool = _pool_bytes(buffer_bytes, hosts=senders + 1, trunks=1)
        self._trunk_most = _switch.threshold_bytes(_pool_bytes(buffer_bytes, hosts=2, trunks=1), 1, _TRUNK_POOL_SHARE)
        self._incast_held = [0.0] * (switches - 1)
        """From the second switch on."""
        self._victim_held = 0.0
        self.paused_shares: list[float] = []

    def held_bytes(self) -> list[float]:
        first = self.incast.queued_bytes + self.victim.queued_bytes
        return [first, self._incast_held[0] + self._victim_held, *self._incast_held[1:]]

    def incast_passed_bytes(self) -> list[float]:
        """What the incast has sent so far over each link: from its senders, along each trunk, and to its receiver."""
        past_each_trunk = [sum(self._incast_held[trunk:]) for trunk in range(self.switches)]
        return [self.incast.sent_bytes, *(self.incast.delivered_bytes + held for held in past_each_trunk)]

    def advance(self, step_us: float, incast_rate: float, victim_rate: float, receiver_rate: float) -> float:
        """Returns the bytes that reach the victim's receiver."""
        held, trunk_bytes = self._incast_held, _TRUNK_RATE * step_us
        # Backwards: a switch can take what it has room for, and what it can pass on meanwhile.
        can_leave = [receiver_rate * step_us]
        for bytes_held in reversed(self.held_bytes()[1:]):
            can_leave.append(min(max(self._trunk_most - bytes_held, 0) + can_leave[-1], trunk_bytes))
        can_leave.reverse()

        incast_bytes, victim_bytes = self._leave_first_switch(step_us, incast_rate, victim_rate, can_leave[0])

        for index, bytes_held in enumerate(held):
            ready = bytes_held + incast_bytes
            incast_bytes = min(ready, can_leave[index + 1])
            held[index] = ready - incast_bytes
            if index < len(held) - 1:
                self.paused_shares.append(_held_back(min(ready, trunk_bytes), incast_bytes))
        self.incast.delivered_bytes += incast_bytes
        self.incast.marked_bytes += incast_bytes * _HOST_ECN.marked_share(held[-1])

        delivered = min(self._victim_held + victim_bytes, HOST_RATE * step_us)
        self._victim_held += victim_bytes - delivered
        self.victim.delivered_bytes += delivered
        return delivered

    def _leave_first_switch(
        self, step_us: float, incast_rate: float, victim_rate: float, incast_room: float
    ) -> tuple[float, float]:
        """The bytes of the incast, and of the victim, that go onto the trunk.

        The two flows share one queue, so when the incast's bytes cannot leave, nor can the victim's.
        """
        incast, victim = self.incast, self.victim
        of_incast = incast.demand(incast_rate, step_us, pool_bytes=self._first_pool - victim.queued_bytes)
        of_victim = victim.demand(victim_rate, step_us, pool_bytes=self._first_pool - incast.queued_bytes)

        # The same share of each flow's ready bytes leaves. The trunk's speed limits that share, and so do pauses.
        share_that_fits_the_trunk = _share_that_fits(of_incast.ready + of_victim.ready, _TRUNK_RATE * step_us)
        share_that_pauses_allow = _share_that_fits(of_incast.ready, incast_room)
        leaving = min(share_that_fits_the_trunk, share_that_pauses_allow)

        marked_share = _TRUNK_ECN.marked_share(incast.queued_bytes + victim.queued_bytes)
        incast_bytes, victim_bytes = of_incast.ready * leaving, of_victim.ready * leaving
        incast.marked_bytes, victim.marked_bytes = incast_bytes * marked_share, victim_bytes * marked_share
        self.paused_shares = [
            incast.admit(of_incast, incast_bytes, step_us),
            victim.admit(of_victim, victim_bytes, step_us),
            _held_back(could=share_that_fits_the_trunk, did=leaving),
        ]
        return incast_bytes, victim_bytes


def _pool_bytes(buffer_bytes: float, hosts: int, trunks: int) -> float:
    headroom_bytes = _switch.usual_headroom_bytes(hosts * HOST_GBPS + trunks * _TRUNK_GBPS)
    return _switch.pool_bytes(buffer_bytes, hosts + trunks, (hosts + trunks) * _switch.RESERVE_BYTES + headroom_bytes)


def _share_that_fits(ready: float, room: float) -> float:
    return min(room / ready, 1.0) if ready > 1e-6 else 1.0


def _held_back(could: float, did: float) -> float:
    return 1 - did / could if could > 1e-6 else 0.0
