"""Predictions, exercises and the quiz of lesson 05."""

from numbers import Real
from typing import Any

from aifabric_widgets import units
from aifabric_widgets.models import headroom, lossless
from aifabric_widgets.models.transport import _switch
from aifabric_widgets.ui import Exercise, Option, Prediction, Question, Quiz, matches, near

__all__ = [
    "fill_the_buffer",
    "longest_cable",
    "pause_level",
    "predict_headroom",
    "predict_pfc_alone",
    "predict_victim",
    "quiz",
    "tune_ecn",
]

predict_pfc_alone = Prediction(
    "You turn ECN off, and leave the eight senders to PFC alone. The congested port is then…",
    [
        Option("idle for much of the time", "Pauses stop what comes in. The port still has megabytes to send."),
        Option("full, with a short queue", "Nothing acts until the queue is long, and nothing then shortens it."),
        Option(
            "full, with a long queue",
            "Each sender resumes at full rate as soon as it may, so the queue stays at its ceiling.",
            right=True,
        ),
    ],
)

predict_victim = Prediction(
    "Three senders and the victim offer 400 Gb/s, which just fits the trunk. With PFC alone, the victim settles at…",
    [
        Option("100 Gb/s", "It starts there. But a pause stops the whole trunk, and not just the incast."),
        Option(
            "33 Gb/s",
            "It shares the trunk's queue, so it moves as fast as each sender: a third of their one port.",
            right=True,
        ),
        Option("nothing", "The trunk runs whenever the congested port has made some room."),
    ],
)

predict_headroom = Prediction(
    "A 400G port sends a pause down 100 m of fibre. How much can still arrive?",
    [
        Option("About 100 KB", "Half is in the cable, and half is sent while the sender reacts.", right=True),
        Option("A packet or two", "A 4 KB packet is only 16 m long at this speed. The cable holds many."),
        Option("About 10 MB", "That would be a cable of 20 km."),
    ],
)

_ONE_SENDER_US = 60e6 / units.bytes_per_s(400) * 1e6

fill_the_buffer = Exercise(
    judge=near(
        _ONE_SENDER_US / 15,
        slips={
            _ONE_SENDER_US / 16: "Close. The port sends all the while, at one sender's rate.",
            _ONE_SENDER_US: "That is at one link's rate. Sixteen are sending.",
        },
    ),
    hint="The queue grows by what comes in, less what goes out.",
    explanation="It grows by 15 × 50 GB/s, so 60 MB lasts 80 µs. Congestion control has only a few round trips to act.",
    solution="answer = 60e6 / (15 * 400e9 / 8) * 1e6",
)


def _judge_thresholds(answer: Any) -> str | None:
    is_pair = isinstance(answer, tuple | list) and len(answer) == 2
    if not is_pair or not all(isinstance(each, Real) and 0 <= float(each) < 1e9 for each in answer):
        return "Give two sizes in KB, Kmin first, such as (400, 1600)."
    kmin_bytes, kmax_bytes = (1e3 * float(each) for each in answer)
    if kmin_bytes > kmax_bytes:
        return "Kmin comes first, and cannot be above Kmax."
    if kmin_bytes > 2e7:
        return "Give the sizes in KB, not in bytes."
    trace = lossless.incast(senders=4, buffer_bytes=2 * units.MIB, kmin_bytes=kmin_bytes, kmax_bytes=kmax_bytes)
    if trace.paused_gbps.any():
        ceiling = units.format_bytes(trace.pause_bytes)
        return f"The queue reaches {ceiling}, where PFC acts. Leave room for it to overshoot while the senders react."
    if trace.utilization < 0.915:
        return f"The port is only {trace.utilization:.0%} busy. A wider ramp from Kmin to Kmax cuts more gently."
    return None


tune_ecn = Exercise(
    judge=_judge_thresholds,
    hint="Find the pause line first. The queue overshoots Kmax before the senders have slowed enough.",
    explanation=(
        "PFC acts at 646 KB here, so the usual thresholds are too high. A quarter of them leaves room for the "
        "overshoot, and keeps a gentle ramp. Other pairs work too."
    ),
    solution="answer = (100, 400)",
)

_BYTES_PER_M = headroom.plan(link_gbps=400, cable_m=1).cable_bytes
_FIXED_BYTES = headroom.plan(link_gbps=400, cable_m=0).needed_bytes

longest_cable = Exercise(
    judge=near(
        (32e6 / 128 - _FIXED_BYTES) / _BYTES_PER_M,
        slips={
            (32e6 / 64 - _FIXED_BYTES)
            / _BYTES_PER_M: "Each port has two headrooms, and they get only half the buffer.",
            32e6 / 128 / _BYTES_PER_M: "Take off the 66,320 bytes that any cable needs.",
            2 * (32e6 / 128 - _FIXED_BYTES) / _BYTES_PER_M: "The pause goes up the cable, and the data comes down it.",
        },
    ),
    hint="How large can one headroom be? At 5 ns a metre, how many bytes does each metre of cable add?",
    explanation="128 headrooms get 250,000 bytes each. A metre adds 500 bytes, there and back, so 367 m fit.",
    solution="answer = (32e6 / (64 * 2) - 66_320) / (400e9 / 8 * 2 * 5e-9)",
)

pause_level = Exercise(
    judge=matches(
        lambda pool_bytes, senders, alpha: senders * _switch.threshold_bytes(pool_bytes, senders, alpha),
        [
            {"pool_bytes": 30e6, "senders": 3, "alpha": 0.125},
            {"pool_bytes": 60e6, "senders": 16, "alpha": 1},
            {"pool_bytes": 4e6, "senders": 2, "alpha": 2},
        ],
        slips={
            lambda pool_bytes, senders, alpha: _switch.threshold_bytes(pool_bytes, senders, alpha): (
                "That is what one port holds. The queue has the bytes of them all."
            ),
            lambda pool_bytes, senders, alpha: senders * alpha * pool_bytes: (
                "That takes the whole pool to be free. It shrinks as the ports fill."
            ),
        },
    ),
    hint="Each port holds x, and x is alpha times the pool less what all of them hold.",
    explanation=(
        "x = alpha × (pool − senders × x), so x = pool / (1/alpha + senders). The queue is senders × x. "
        "It is shortest with few senders, and never quite fills the pool."
    ),
    solution="def answer(pool_bytes, senders, alpha):\n    return senders * pool_bytes / (1 / alpha + senders)",
)

quiz = Quiz(
    [
        Question(
            "In DCQCN, who sends the CNP?",
            [
                Option("The congested switch", "It only marks the packet, which travels on."),
                Option("The receiver's NIC", "It sees the mark, and tells the sender of that flow.", right=True),
                Option("The sender's NIC", "It gets the CNP, and cuts its rate."),
            ],
        ),
        Question(
            "A switch counts many pauses and no ECN marks. What is the likeliest fault?",
            [
                Option(
                    "Kmin is above the queue at which PFC acts",
                    "Or ECN is off for that class. Either way, the senders are never told.",
                    right=True,
                ),
                Option("The headroom is too small", "That shows as drops while pausing."),
                Option("Kmin is too low", "That gives many marks, and an idle port."),
            ],
        ),
        Question(
            "“With ECN set up well, PFC never fires.” Is that so?",
            [
                Option("Yes, so PFC can be turned off", "DCQCN's senders start at full rate, and count on PFC."),
                Option("No: ECN needs pauses to work", "The two are independent. Marks come from the queue's length."),
                Option(
                    "No: that is only the goal",
                    "Many senders can outrun their marks, and a stuck NIC pauses whatever ECN does.",
                    right=True,
                ),
            ],
        ),
        Question(
            "Which congestion control needs nothing from the switches?",
            [
                Option("Swift", "It times the round trip, as TIMELY does.", right=True),
                Option("DCQCN", "It acts only on ECN marks, which switches set."),
                Option("HPCC", "It needs the most: every switch writes its load into every packet."),
            ],
        ),
        Question(
            "Jobs are slow, yet polling by SNMP, once a minute, shows no port above 30% load. "
            "Can the network be congested?",
            [
                Option("No, there is 70% to spare", "That is a mean over a minute. An incast is over in milliseconds."),
                Option(
                    "Yes: check the counters of pauses and marks",
                    "They remember a burst that an average hides.",
                    right=True,
                ),
                Option("Only if packets are dropped", "A lossless network congests without dropping any."),
            ],
        ),
    ]
)
