"""Predictions, exercises and the quiz of lesson 03."""

from typing import Any

from aifabric_widgets.models import Server, pcie, server_paths
from aifabric_widgets.ui import Exercise, Option, Prediction, Question, Quiz, matches, near

__all__ = [
    "find_the_nic",
    "leaving_share",
    "narrow_slot",
    "predict_far_nic",
    "predict_larger_domain",
    "predict_one_slow_nic",
    "quiz",
    "shared_uplink",
    "suspect_wiring",
]

predict_far_nic = Prediction(
    "A GPU sends at 396 Gb/s through the NIC on its own PCIe switch. Now it uses a NIC on the next switch, "
    "under the same CPU. Every PCIe link on the way is faster than the NIC. What does it get?",
    [
        Option("Still about 396 Gb/s", "The links would allow it. But the path also runs through the CPU."),
        Option(
            "About 150 Gb/s",
            "The measurement was 149 Gb/s. A CPU is built to reach its memory, and is slow at forwarding.",
            right=True,
        ),
        Option("Nothing: there is no path", "PCIe is one tree, so there is a path. That is why no error appears."),
    ],
    id="03.predict_far_nic",
)

predict_one_slow_nic = Prediction(
    "32 servers have 256 NICs. One NIC is in the wrong slot, and gets 149 Gb/s. A large all-reduce now takes…",
    [
        Option(
            "0.2% longer", "That is the share of the bandwidth that was lost. But the job waits for its slowest NIC."
        ),
        Option("8% longer", "That would be so if the server's other seven NICs could take over part of its slice."),
        Option(
            "2.5 times as long",
            "Each NIC is given an equal slice, and everyone needs the slice that comes last.",
            right=True,
        ),
    ],
    id="03.predict_one_slow_nic",
)

predict_larger_domain = Prediction(
    "Experts are spread over groups of 64 GPUs. With NVLink domains of 8, the network carries 79% of the job's bytes. "
    "You make the domains four times as large. Now it carries…",
    [
        Option("About half", "Half of each GPU's group is still outside its domain of 32.", right=True),
        Option("About a fifth", "A ring's share would fall fourfold. An all-to-all sends to every member."),
        Option("Almost nothing", "That comes only when a whole group fits in one domain."),
    ],
    id="03.predict_larger_domain",
)

narrow_slot = Exercise(
    judge=near(
        pcie.link_gbps(4, lanes=8),
        slips={
            128: "Close. The link's encoding spends 2 bits in every 130 on keeping its ends in step.",
            pcie.link_gbps(4): "That is 16 lanes, or generation 5, or both directions added.",
            pcie.payload_gbps(4, lanes=8): "That is what is left after packet headers. Give the rate before them.",
            400: "The port still runs at 400G, but PCIe cannot feed it.",
        },
        tolerance=0.01,
    ),
    hint="A lane of generation 5 signals 32 Gb/s, and one of generation 4 half as much. Both lose 2 bits in 130.",
    explanation=(
        "8 lanes × 16 × 128/130 is 126 Gb/s, a quarter of what the slot should give. "
        "The network's switch still shows a healthy 400G port."
    ),
    solution="answer = 8 * 16 * 128 / 130",
    id="03.narrow_slot",
    unit="Gb/s",
)

_MOVED = 5

suspect_wiring = server_paths.topo_matrix(Server(nic_slots=["own_switch"] * _MOVED + ["same_socket"]))


def _judge_nic(answer: Any) -> str | None:
    if isinstance(answer, bool) or answer not in range(8):
        return "Give the NIC's number, from 0 to 7."
    if answer == _MOVED:
        return None
    return f"NIC {answer} is PIX to GPU {answer}, so those two share a switch as they should."


find_the_nic = Exercise(
    judge=_judge_nic,
    hint="Each GPU should be one PCIe switch away from the NIC with its own number. Read down the diagonal.",
    explanation=(
        "GPU 5 reaches NIC 5 by NODE, through the CPU. That NIC is PIX to GPUs 6 and 7, so it is on their switch. "
        "GPUs 4 and 5 are left with one near NIC between them."
    ),
    solution="answer = 5",
    id="03.find_the_nic",
)

_UPLINK_GBPS = pcie.payload_gbps(5)

shared_uplink = Exercise(
    judge=near(
        _UPLINK_GBPS / 8,
        slips={
            _UPLINK_GBPS / 4: "That counts only the GPUs. What the NICs receive must climb to host memory too.",
            _UPLINK_GBPS / 2: "That is for one GPU and one NIC. Four of each share this uplink.",
            _UPLINK_GBPS / 16: "That adds the two directions. The uplink carries 454 Gb/s in each.",
            _UPLINK_GBPS: "That is the whole uplink. How many transfers cross it in each direction?",
        },
    ),
    hint="Every transfer climbs to host memory and comes down again. Count the ones that climb.",
    explanation=(
        "Four transfers climb from the GPUs, and four from the NICs. Eight share 454 Gb/s, so each gets 57. "
        "With GPUDirect, none of them would touch the uplink."
    ),
    solution="answer = 454 / (4 + 4)",
    id="03.shared_uplink",
    unit="Gb/s",
)

leaving_share = Exercise(
    judge=matches(
        lambda group, domain: max(0, group - domain) / (group - 1),
        [{"group": 16, "domain": 8}, {"group": 64, "domain": 8}, {"group": 64, "domain": 72}],
        slips={
            lambda group, domain: 1 - domain / group: "Close. A GPU sends nothing to itself.",
            lambda group, domain: (domain - 1) / (group - 1): "That is the share that stays on NVLink.",
            lambda group, domain: 1 / domain: "That is for a ring. An all-to-all sends to every member.",
            lambda group, domain: (group - domain) / (group - 1): "A group that fits in a domain sends nothing out.",
        },
    ),
    hint="Stand at one GPU. How many others does it send to, and how many of those are outside its domain?",
    explanation=(
        "A GPU sends to group − 1 others, and group − domain of them are outside. For 64 and 8 that is 89%. "
        "The panel shows a little less, because the job's other traffic stays on NVLink more."
    ),
    solution="def answer(group, domain):\n    return max(0, group - domain) / (group - 1)",
    id="03.leaving_share",
)

quiz = Quiz(
    [
        Question(
            "An H100's NVLink is sold as 900 GB/s. How many times as fast as its 400G NIC is that?",
            [
                Option("2.25", "The 900 is in gigabytes, and the 400 is in gigabits."),
                Option("9", "450 GB/s each way, against 50.", right=True),
                Option("18", "The 900 is both directions added, and the NIC's 400 is one."),
            ],
            id="03.quiz.nvlink_over_nic",
            revise="03_inside_the_server.ipynb#NVLink:-the-way-round-PCIe",
        ),
        Question(
            "With GPUDirect RDMA, what does the CPU do for a transfer?",
            [
                Option("It copies the bytes", "The NIC reads and writes the GPU's memory itself."),
                Option("Nothing at all", "The data avoids the CPU, but the NIC still needs its orders."),
                Option("It tells the NIC what to send", "It gives addresses, and touches no data.", right=True),
            ],
            id="03.quiz.cpu_role",
            revise="03_inside_the_server.ipynb#GPUDirect-RDMA",
        ),
        Question(
            "A new server passes a one-way test from each GPU in turn, at full rate. Does that prove GPUDirect is on?",
            [
                Option(
                    "No",
                    "One transfer through host memory can still fill a NIC. Test all GPUs at once, both ways.",
                    right=True,
                ),
                Option("Yes, since a copy would halve the rate", "Up and down each have their own bandwidth."),
                Option("Yes, if the label is PIX", "The label describes the wiring, and not the way that bytes take."),
            ],
            id="03.quiz.one_way_test",
            revise="03_inside_the_server.ipynb#What-does-the-copy-cost?",
        ),
        Question(
            "Why does a cloud that rents out whole servers put a DPU in each?",
            [
                Option("It speeds up NVLink", "A DPU is a NIC. NVLink's traffic never reaches it."),
                Option(
                    "It enforces the cloud's rules where the tenant cannot change them",
                    "The tenant controls the server's operating system, but not the DPU's.",
                    right=True,
                ),
                Option("GPUDirect needs one", "An ordinary RDMA NIC does GPUDirect."),
            ],
            id="03.quiz.dpu",
            revise="03_inside_the_server.ipynb#When-the-NIC-is-a-computer",
        ),
        Question(
            "Two of an MI300X server's eight GPUs exchange data. Each has 448 GB/s of links. What can the pair use?",
            [
                Option("448 GB/s", "That would need a switch, which can turn all of a GPU's links to one peer."),
                Option("224 GB/s", "The figure is already one way."),
                Option("64 GB/s", "In a mesh, each of the seven links leads to a different GPU.", right=True),
            ],
            id="03.quiz.mesh_pair",
            revise="03_inside_the_server.ipynb#Not-every-server-is-ours",
        ),
    ]
)
