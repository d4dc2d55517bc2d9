"""Predictions, exercises and the quiz of lesson 08."""

import math
from typing import Any

from aifabric_widgets import _checks
from aifabric_widgets.models import Cluster, Fabric, floor, topology
from aifabric_widgets.ui import Exercise, Option, Prediction, Question, Quiz, matches, near

__all__ = [
    "measure_a_cable",
    "power_the_optics",
    "predict_copper",
    "predict_latency",
    "predict_rail_cables",
    "predict_roce",
    "quiz",
    "shape_a_hall",
    "size_a_tray",
]

predict_copper = Prediction(
    "Which of these links is too long for a DAC?",
    [
        Option("1.6T over 1 m", "It is on sale: eight lanes of 200G, each of which reaches 1 m."),
        Option("400G, as eight lanes, over 3 m", "Each lane carries only 50G, and those reach 3 m."),
        Option("100G, as one lane, over 5 m", "The slowest link here, but a 100G lane reaches only 2 m.", right=True),
    ],
    id="08.predict_copper",
)

predict_latency = Prediction(
    "Two links are each 2 m long. One is a DAC, and the other is an AOC. Through which does a bit arrive sooner?",
    [
        Option(
            "The optical cable", "Light in glass is no faster than a signal in copper. Both take about 5 ns a metre."
        ),
        Option("The copper cable", "The trip takes about 10 ns in either, and the AOC's DSPs add 80 ns.", right=True),
        Option("Neither: they tie", "The wire and the fibre nearly tie. But an AOC also has a DSP in each plug."),
    ],
    id="08.predict_latency",
)

predict_rail_cables = Prediction(
    "With four servers in a rack and a leaf above them, three quarters of the server cables are DACs. You change to "
    "rails, with the leaves in the middle of a row of eight racks. How many are DACs now?",
    [
        Option("None", "Even to the next rack, a cable must go up to the tray and down again: 4 m or so.", right=True),
        Option("A quarter, from the racks beside the leaves", "They are 0.6 m away on the plan, but not by the tray."),
        Option("Most, since the row is only 5 m long", "That is the distance on the plan. Cables must also climb."),
    ],
    id="08.predict_rail_cables",
)

predict_roce = Prediction(
    "Across leaves, a small packet takes 3.7 µs on InfiniBand and 5.6 µs on RoCE. If no flows collide, how much longer "
    "does RoCE take to all-reduce 1 GiB on 256 GPUs?",
    [
        Option("About 50%", "That is the gap for one small packet. A gigabyte's time is set by bandwidth."),
        Option("About 1%", "Both move the same bytes at 400G, and latency is a small part of the whole.", right=True),
        Option("About twice as long", "That happens, but because of collisions and not of latency."),
    ],
    id="08.predict_roce",
)

measure_a_cable = Exercise(
    judge=near(
        6.4,
        slips={
            3.0: "That is the distance on the plan. The cable must also go up and down.",
            5.9: "Add the slack.",
            5.2: "The cable goes up to the tray, which is higher than the leaf, and then down again.",
            7.0: "That is the length that you would order. Give the run before rounding.",
        },
        tolerance=0.01,
    ),
    hint="There are four pieces: up, along, down and slack.",
    explanation=(
        "2.3 m up, 3 m along, 0.6 m down and 0.5 m of slack make 6.4 m, so order 7 m. At 100G a lane that is the "
        "limit of an AEC. At 200G a lane, it must be optical."
    ),
    solution="answer = (2.6 - 0.3) + 5 * 0.6 + (2.6 - 2.0) + 0.5",
    id="08.measure_a_cable",
    unit="m",
)

_OPTICS_KW = topology.clos_size(16384, 64).links * 2 * 9 / 1000

power_the_optics = Exercise(
    judge=near(
        _OPTICS_KW,
        slips={
            _OPTICS_KW / 2: "Every link has a transceiver at each end.",
            _OPTICS_KW / 3: "Those are the servers' links. Each of the other two tiers has as many again.",
            _OPTICS_KW / 6: "That is one transceiver for each GPU. Count the links of all tiers, and their ends.",
            _OPTICS_KW * 2 / 3: "That is two tiers of links, and this fabric has three.",
            _OPTICS_KW * 1000: "Give it in kilowatts.",
        },
    ),
    hint="Count the links of all three tiers. How many transceivers does one link have?",
    explanation=(
        "Three tiers make 49,152 links, with 98,304 transceivers: 885 kW, or as much as 1,260 H100s. "
        "That is why anyone troubles with LPO and CPO."
    ),
    solution="answer = 16384 * 3 * 2 * 9 / 1000",
    id="08.power_the_optics",
    unit="kW",
)


def _cable_cost_usd(racks_per_row: Any) -> float:
    return floor.plan(Cluster(nodes=512), Fabric(), servers_per_rack=2, racks_per_row=racks_per_row).cable_cost_usd


def _judge_row(racks_per_row: Any) -> str | None:
    if not _checks.within(racks_per_row, 4, 1024) or racks_per_row != int(racks_per_row):
        return "The answer is a whole number of racks, from 4 to 1,024."
    cost_usd, best_usd = _cable_cost_usd(racks_per_row), _cable_cost_usd(16)
    if cost_usd <= 1.01 * best_usd:
        return None
    why = "A unit fills 16 racks, so shorter rows send its cables across the aisles."
    if racks_per_row > 16:
        why = "Longer rows split units, or put their leaves far from the cross tray."
    return f"Those cables cost {cost_usd / best_usd - 1:.0%} more than they need to. {why}"


shape_a_hall = Exercise(
    judge=_judge_row,
    hint="In the floor panel, press More, and drag Racks in a row. How many racks does one unit of 32 servers fill?",
    explanation=(
        "A unit fills 16 racks. With one unit in each row, no server's cable leaves its row, and every leaf stands "
        "at the cross tray. Rows of 4 cost 26% more, for the very same network."
    ),
    solution="answer = 32 // 2",
    id="08.shape_a_hall",
    unit="racks",
)


def _tray_mm(cables: int, diameter_mm: float) -> float:
    return cables * math.pi * (diameter_mm / 2) ** 2 / 0.5 / 100


size_a_tray = Exercise(
    judge=matches(
        _tray_mm,
        [{"cables": 512, "diameter_mm": 9.43}, {"cables": 512, "diameter_mm": 3}, {"cables": 64, "diameter_mm": 6}],
        slips={
            lambda cables, diameter_mm: _tray_mm(cables, diameter_mm) / 2: "That fills the tray. Leave half empty.",
            lambda cables, diameter_mm: _tray_mm(cables, 2 * diameter_mm): "That takes the diameter for the radius.",
            lambda cables, diameter_mm: cables * diameter_mm: "That lays them side by side. They may be piled up.",
        },
    ),
    hint="Add up the cables' cross-sections. The tray's must be twice that.",
    explanation=(
        "One unit's 512 cables need a tray 715 mm wide in copper, which is wider than a rack, and 72 mm in fibre. "
        "Bulk can rule copper out where reach does not."
    ),
    solution=(
        "import math\n\n\ndef answer(cables, diameter_mm):\n"
        "    return cables * math.pi * (diameter_mm / 2) ** 2 / 0.5 / 100"
    ),
    id="08.size_a_tray",
)

quiz = Quiz(
    [
        Question(
            "What sets how far a DAC reaches?",
            [
                Option("The speed of the link", "400G reaches 3 m as eight lanes, and 2 m as four."),
                Option("The rate of each lane", "A faster lane's signal fades sooner in the wire.", right=True),
                Option("Whether its plug is OSFP or QSFP-DD", "Either plug can carry the same lanes."),
            ],
            id="08.quiz.dac_reach",
            revise="08_interconnect_selection.ipynb#How-far-does-copper-go?",
        ),
        Question(
            "Two halls are 300 m apart. Which is the cheapest way to join them at 100G a lane?",
            [
                Option("An AOC", "It reaches tens of metres, and must be pulled whole, with its plugs."),
                Option("SR, on multimode fibre", "Its paths through the wide core blur the signal within 100 m."),
                Option("DR, on single-mode fibre", "It reaches 500 m. FR would work too, and costs more.", right=True),
            ],
            id="08.quiz.two_halls",
            revise="08_interconnect_selection.ipynb#Two-kinds-of-fibre",
        ),
        Question(
            "Why do LPO and CPO draw less power than other optics?",
            [
                Option(
                    "They do without the transceiver's signal processor",
                    "The switch chip drives the light itself, so the ports must be built for them.",
                    right=True,
                ),
                Option("They reach less far", "They reach 500 m, as DR does."),
                Option("They need no error correction", "Every PAM4 lane needs it, whatever the medium."),
            ],
            id="08.quiz.lpo_and_cpo",
            revise="08_interconnect_selection.ipynb#Optics-that-draw-less",
        ),
        Question(
            "A hall can power only one server in each rack, in place of four. What happens to the fabric?",
            [
                Option("Nothing, since it has the same links", "The same links, but they have further to go."),
                Option("It needs more switches", "The ports are the same. Only their places change."),
                Option("Its cables cost more, and draw more", "Longer runs need stronger media.", right=True),
            ],
            id="08.quiz.sparse_racks",
            revise="08_interconnect_selection.ipynb#Power-decides-how-long-a-row-is",
        ),
        Question(
            "An exam asks which network an “AI factory”, one huge training job, uses. What should you know?",
            [
                Option("InfiniBand, since Ethernet cannot train large models", "Llama 3 405B was trained on RoCE."),
                Option(
                    "The exam expects InfiniBand, but tuned RoCE does the job too",
                    "“Factory: InfiniBand; cloud: Ethernet” is one vendor's shorthand.",
                    right=True,
                ),
                Option("RoCE, since it has the lower latency", "InfiniBand measured lower: 3.7 µs against 5.6."),
            ],
            id="08.quiz.ai_factory",
            revise="08_interconnect_selection.ipynb#Against-reality",
        ),
    ]
)
