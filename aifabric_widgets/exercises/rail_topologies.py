"""Predictions, exercises and the quiz of lesson 07."""

from aifabric_widgets import catalog, units
from aifabric_widgets.models import topology
from aifabric_widgets.ui import Exercise, Option, Prediction, Question, Quiz, matches, near

__all__ = [
    "gpus_in_a_unit",
    "largest_two_tiers",
    "predict_across_rails",
    "predict_no_spines",
    "predict_same_rail",
    "predict_saving",
    "predict_spine_share",
    "price_a_relay",
    "quiz",
    "shuffled_rings",
]

predict_same_rail = Prediction(
    "128 servers are rail-optimized, with 64-port switches. GPU 3 of the first sends to GPU 3 of the last. "
    "How many switches does the data cross?",
    [
        Option("One", "They share a rail. But a leaf has too few ports to take that rail from all 128 servers."),
        Option("Two", "Leaves are never joined to each other, so a path crosses one switch, three or five."),
        Option("Three", "Rail 3 needs several leaves, and only a spine joins one leaf to another.", right=True),
    ],
    id="07.predict_same_rail",
)

predict_no_spines = Prediction(
    "The wiring is rail-only, and someone turns PXN off. GPU 0 of one server has data for GPU 3 of another. "
    "What happens?",
    [
        Option("It takes a longer path", "On rail-optimized wiring it would go through a spine. Here there is none."),
        Option("It cannot get there", "The data starts on rail 0, and no switch joins rail 0 to rail 3.", right=True),
        Option("Nothing changes", "That is true of traffic along a rail. This data has to change rails somewhere."),
    ],
    id="07.predict_no_spines",
)

predict_across_rails = Prediction(
    "On rails, GPU 0 of one server has data for GPU 3 of the next. "
    "If the data takes the best path that there is, how many of the leaves and spines does it cross?",
    [
        Option("One", "The data can change rails before it leaves, over the NVLink in its own server.", right=True),
        Option("Two", "Leaves are never joined to each other, so a path crosses one switch, three or five."),
        Option("Three", "That is the path from GPU 0's own NIC. But GPU 0 has another way out."),
    ],
    id="07.predict_across_rails",
)

predict_spine_share = Prediction(
    "64 servers all-reduce in rings. With top-of-rack wiring, 25% of the bytes that leave them reach a spine. "
    "You move the cables onto rails, and keep the same switches. Now it is…",
    [
        Option("Still 25%", "The switches are the same, but which GPUs meet on a leaf is not."),
        Option("About 3%", "A ring now passes 32 servers, and not 4, before it must leave a leaf.", right=True),
        Option("About 88%", "That would be so if each GPU talked equally to all eight rails. A ring keeps to one."),
    ],
    id="07.predict_spine_share",
)

predict_saving = Prediction(
    "You have 32,768 GPUs in ordinary servers of eight, and 64-port switches. What does rail-only save?",
    [
        Option("About three quarters", "That needs rails so short that each fits on one switch."),
        Option("About 38%", "That is the paper's figure for this size. But its NVLink domains hold 256 GPUs."),
        Option("Nothing", "Each rail has 4,096 GPUs, and needs three tiers of its own.", right=True),
    ],
    id="07.predict_saving",
)

_DOWN = topology.clos_size(8192, 128).leaf_down_ports

gpus_in_a_unit = Exercise(
    judge=near(
        8 * _DOWN,
        slips={
            _DOWN: "Those are the servers, or the GPUs of one rail. PXN reaches the other rails too.",
            8 * 128: "That turns every port down, as a rail-only leaf may. These leaves need uplinks.",
            128: "That is one switch's ports. Each of the eight rails has its own leaf.",
        },
        tolerance=0.001,
    ),
    hint="How many servers does one rail's leaf serve?",
    explanation="A leaf has 64 ports down, one for each of 64 servers. Eight such leaves make a unit of 512 GPUs.",
    solution="answer = 128 / 2 * 8",
    id="07.gpus_in_a_unit",
    unit="GPUs",
)

_RELAY_PERCENT = 100 * units.bytes_per_s(400) / catalog.gpu("B200").nvlink_bytes_per_s

price_a_relay = Exercise(
    judge=near(
        _RELAY_PERCENT,
        slips={
            _RELAY_PERCENT / 2: "1,800 GB/s is both directions summed. A relay goes one way.",
            _RELAY_PERCENT * 4: "That sets gigabits against gigabytes, and sums both directions of NVLink.",
            _RELAY_PERCENT / 100: "Give it in percent.",
            _RELAY_PERCENT * 7 / 8: "That relays 7/8 of the bytes. Here all of them are relayed.",
        },
    ),
    hint="Time one gigabyte on each of the two links. Take care over bits, bytes and directions.",
    explanation=(
        "The NIC moves 50 GB/s and NVLink 900 GB/s each way, so the relay adds 50/900, or 5.6%. "
        "That is a ceiling: in practice one chunk is relayed while the one before it is being sent."
    ),
    solution="answer = 100 * (400 / 8) / (1800 / 2)",
    id="07.price_a_relay",
    unit="%",
)

_TWO_TIERS = 128**2 // 2

largest_two_tiers = Exercise(
    judge=near(
        8 * _TWO_TIERS,
        slips={
            _TWO_TIERS: "That is one rail, or a fabric that joins every GPU to every other.",
            8 * 128: "That is one switch for each rail. A rail may have leaves and spines of its own.",
            8 * 128**2: "A leaf under spines has only half its ports for GPUs.",
        },
        tolerance=0.001,
    ),
    hint="How many NICs do two tiers join? How many NICs does one server put on one rail?",
    explanation=(
        "Two tiers join 8,192 NICs, and a rail has one in each server: 8,192 servers, or 65,536 GPUs. "
        "That takes 1,536 switches, where joining every GPU to every other takes 2,560."
    ),
    solution="answer = 128 * 128 / 2 * 8",
    id="07.largest_two_tiers",
    unit="GPUs",
)

shuffled_rings = Exercise(
    judge=matches(
        lambda servers, per_leaf: (servers - per_leaf) / (servers - 1),
        [{"servers": 8, "per_leaf": 4}, {"servers": 64, "per_leaf": 32}, {"servers": 512, "per_leaf": 32}],
        slips={
            lambda servers, per_leaf: 1 / per_leaf: "That is for servers in the order of the cabling.",
            lambda servers, per_leaf: (per_leaf - 1) / (servers - 1): "That is the share that stays on its leaf.",
            lambda servers, per_leaf: 1 - per_leaf / servers: "Close. The next server is never the sender itself.",
        },
    ),
    hint="Stand at one server. The next in the ring is any of the others. How many of those are on another leaf?",
    explanation=(
        "Of the other servers, all but per_leaf − 1 are on another leaf. For 512 servers that is 94% of the bytes, "
        "against 3% in order: a careless host list undoes the rails."
    ),
    solution="def answer(servers, per_leaf):\n    return (servers - per_leaf) / (servers - 1)",
    id="07.shuffled_rings",
)

quiz = Quiz(
    [
        Question(
            "In a rail-optimized fabric of 128 servers and 64-port switches, two GPUs on the same rail are…",
            [
                Option("Always one switch apart", "A leaf reaches only 32 servers, however large the fabric."),
                Option("One switch apart within a unit, and otherwise three", "Units meet at the spines.", right=True),
                Option("Always three switches apart", "Within a unit they share a leaf."),
            ],
            id="07.quiz.same_rail",
            revise="07_rail_topologies.ipynb#How-far-does-one-leaf-reach?",
        ),
        Question(
            "How does NCCL find out which servers share a leaf?",
            [
                Option("It asks the switches", "It sees the inside of each server, and nothing beyond the NICs."),
                Option("It times every pair at start-up", "It looks only inside each server, and times nothing."),
                Option(
                    "It does not find out",
                    "Unless told, it assumes that like-numbered NICs share a rail. It follows the list of servers.",
                    right=True,
                ),
            ],
            id="07.quiz.nccl_and_leaves",
            revise="07_rail_topologies.ipynb#The-job-must-know-the-order",
        ),
        Question(
            "One leaf of a rail-optimized fabric of 64-port switches dies. Who loses what?",
            [
                Option("32 servers each lose one NIC of eight", "The leaf held one rail of one unit.", right=True),
                Option("Four servers lose all their NICs", "That is top-of-rack wiring."),
                Option(
                    "Nobody loses anything: the spines route round it", "The only way to a NIC is through its leaf."
                ),
            ],
            id="07.quiz.dead_leaf",
            revise="07_rail_topologies.ipynb#When-a-leaf-dies",
        ),
        Question(
            "Each 400G NIC is broken out to two planes. One leaf dies. What happens to the NICs on that leaf?",
            [
                Option("They are cut off", "Each still has its link to the other plane."),
                Option("They go on at 200G", "Each has lost one of its two links, and needs no relay.", right=True),
                Option("They go on at 400G", "Both links were in use. The second plane is not an idle spare."),
            ],
            id="07.quiz.two_planes",
            revise="07_rail_topologies.ipynb#When-a-leaf-dies",
        ),
        Question(
            "Can cheap copper cables join the GPUs of a rail-optimized unit to their leaves?",
            [
                Option("Yes, since the leaf is in the same rack", "That is top-of-rack wiring."),
                Option(
                    "Mostly not",
                    "A leaf's 32 servers fill eight racks or more, and passive copper reaches 2 or 3 m.",
                    right=True,
                ),
                Option("No, because rails need lower latency than copper gives", "Copper is, if anything, quicker."),
            ],
            id="07.quiz.copper",
            revise="07_rail_topologies.ipynb#Longer-cables",
        ),
        Question(
            "A cloud rents out single GPUs, wherever one is free. Is rail-only a good choice?",
            [
                Option("Yes, since PXN joins any two GPUs", "Only through a relay that belongs to the same job."),
                Option("Yes, since it always needs fewer switches", "It needs fewer only where a tier disappears."),
                Option(
                    "No",
                    "A tenant with GPU 0 of one server and GPU 6 of another would have no path between them.",
                    right=True,
                ),
            ],
            id="07.quiz.single_gpus",
            revise="07_rail_topologies.ipynb#Leaving-the-spines-out",
        ),
    ]
)
