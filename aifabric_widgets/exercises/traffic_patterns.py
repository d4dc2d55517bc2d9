"""Predictions, exercises and the quiz of lesson 02."""

from typing import Any

from aifabric_widgets import units
from aifabric_widgets.models import Cluster, Job, collectives, traffic
from aifabric_widgets.ui import Exercise, Option, Prediction, Question, Quiz, matches, near

__all__ = [
    "alltoall_busbw",
    "find_the_crossover",
    "lay_out_a_job",
    "predict_averaging",
    "predict_faster_nics",
    "predict_pairs",
    "predict_ring",
    "predict_tree",
    "quiz",
    "read_a_benchmark",
]

predict_ring = Prediction(
    "A ring grows from 4 GPUs to 1,000, each with a buffer of 1 GB to add up. What each GPU sends grows…",
    [
        Option(
            "by a third",
            "From 1.5 GB to just under 2 GB. More GPUs mean more hops, but each carries a smaller chunk.",
            right=True,
        ),
        Option("about 5 times", "It grows even less. There are more hops, but think how small each chunk becomes."),
        Option("about 300 times", "The number of hops grows that much. But each hop carries a far smaller chunk."),
    ],
    id="02.predict_ring",
)

predict_tree = Prediction(
    "Six GPUs all-reduce 1 GB. In a ring, that takes 10 hops, and each GPU sends 1.67 GB. "
    "A simple tree takes only 4 hops. Its busiest GPU sends…",
    [
        Option("less than in the ring", "There are fewer hops, but each carries a whole buffer and not a small chunk."),
        Option("the same as in the ring", "The average GPU does. But a tree does not share the work out evenly."),
        Option(
            "more than in the ring",
            "A GPU in the middle sends 1 GB up, and then 1 GB to each of the two below it. That makes 3 GB.",
            right=True,
        ),
    ],
    id="02.predict_tree",
)

predict_faster_nics = Prediction(
    "Four servers all-reduce 4 KiB. You replace their 100G NICs with 400G ones. The time…",
    [
        Option("falls to a quarter", "That needs a large message. These bytes take far less than a microsecond."),
        Option("halves", "Even that is too hopeful. Look at how flat the left of the curve is."),
        Option(
            "hardly changes",
            "Nearly all of the time is latency, and a faster link does not shorten that.",
            right=True,
        ),
    ],
    id="02.predict_faster_nics",
)

predict_pairs = Prediction(
    "A job has 8 tensor slices, 2 pipeline stages and 2 copies, on four nodes. "
    "Of all the bytes that a GPU sends, what share leaves its node through its NIC?",
    [
        Option(
            "Less than 1%",
            "Tensor traffic is by far the largest, and it stays on NVLink. "
            "The rest is still about 10 GB a GPU in a step.",
            right=True,
        ),
        Option(
            "About a quarter",
            "The gradient is large, but it goes once in a step. Tensor traffic goes at every layer of every text.",
        ),
        Option("About three quarters", "That would be so if every GPU talked equally to every other."),
    ],
    id="02.predict_pairs",
)

predict_averaging = Prediction(
    "1,024 web servers each send at full rate for 20% of the time. So do 1,024 GPUs in one job. Their peaks are…",
    [
        Option("about 23% for both", "That needs senders to pick their moments independently."),
        Option(
            "23% for the web, and 100% for the GPUs",
            "The GPUs all finish computing together, so their load is either nothing or everything.",
            right=True,
        ),
        Option("50% for the web, and 100% for the GPUs", "Chance evens out far better than that among a thousand."),
    ],
    id="02.predict_averaging",
)

_ALGBW = 8 / 0.040

read_a_benchmark = Exercise(
    judge=near(
        _ALGBW * collectives.bus_factor("all_reduce", 16),
        slips={
            _ALGBW: "That is algbw. Each GPU sends more than one buffer.",
            2 * _ALGBW: "Close. The factor only approaches 2: use 2(n − 1)/n. And a GB is 10⁹ bytes.",
            _ALGBW * collectives.bus_factor("all_gather", 16): "That is one lap of the ring. All-reduce takes two.",
            _ALGBW * collectives.bus_factor("all_reduce", 8): "Count the GPUs of both servers.",
        },
    ),
    hint="Work out algbw first. Then ask how many buffers each GPU sends.",
    explanation="algbw is 200 GB/s. Each GPU sends 2 × 15/16 buffers, so busbw is 375 GB/s.",
    solution="answer = 8 / 0.040 * 2 * (16 - 1) / 16",
    id="02.read_a_benchmark",
    unit="GB/s",
)

_GPUS, _NEIGHBOURS, _NIC_GB_PER_S = 48, 7, 49
_ALLTOALL = _NIC_GB_PER_S * (_GPUS - 1) / (_GPUS - 1 - _NEIGHBOURS)

alltoall_busbw = Exercise(
    judge=near(
        _ALLTOALL,
        slips={
            49: "That is one NIC. Some of what a GPU sends stays in its server, and busbw counts that too.",
            8 * 49: "That pools all eight NICs, as a ring does. Here every GPU has its own data for the network.",
            49 * 48 / 40: "Close. Use 49 GB/s a NIC, and leave out the chunk that a GPU keeps for itself.",
        },
        tolerance=0.015,
    ),
    hint="A GPU has 47 chunks to send. How many go through its NIC? The rest travel on NVLink meanwhile.",
    explanation="40 of the 47 chunks use the NIC. In that time all 47 are delivered, so busbw is about 58 GB/s.",
    solution="answer = 49 * 47 / 40",
    id="02.alltoall_busbw",
    unit="GB/s",
)

find_the_crossover = Exercise(
    judge=matches(
        lambda gpus, gbps, hop_s: gpus * hop_s * units.bytes_per_s(gbps),
        [
            {"gpus": 16, "gbps": 400, "hop_s": 5e-6},
            {"gpus": 1024, "gbps": 3200, "hop_s": 2e-6},
            {"gpus": 3, "gbps": 100, "hop_s": 1e-5},
        ],
        slips={
            lambda gpus, gbps, hop_s: hop_s * units.bytes_per_s(gbps): "That is one chunk. A buffer has n of them.",
            lambda gpus, gbps, hop_s: 2 * (gpus - 1) * hop_s * units.bytes_per_s(gbps): (
                "That counts every hop, but only one buffer. Each GPU sends 2(n − 1)/n buffers."
            ),
        },
    ),
    hint="At every hop, a GPU pays the latency once and sends one chunk. When do the two take equally long?",
    explanation=(
        "A chunk takes as long as a hop when it is hop_s × the link's rate, and a buffer is n chunks. "
        "So the more GPUs in a ring, the larger a message must be before the links are well used."
    ),
    solution="def answer(gpus, gbps, hop_s):\n    return gpus * hop_s * gbps * 1e9 / 8",
    id="02.find_the_crossover",
)


def _judge_layout(answer: Any) -> str | None:
    if not isinstance(answer, tuple | list) or len(answer) != 2 or not all(type(n) is int and n > 0 for n in answer):
        return "Give two whole numbers, tensor first."
    tensor, pipeline = answer
    if 32 % (tensor * pipeline):
        return "tensor × pipeline must divide the 32 GPUs."
    if tensor * pipeline < 16:
        return f"One copy is spread over only {tensor * pipeline} GPUs, so it does not fit in memory."
    job = Job("Llama 3 70B", tensor=tensor, pipeline=pipeline, data=32 // (tensor * pipeline), batch_sequences=128)
    placed = traffic.place(job, Cluster(nodes=4))
    if crossing := placed.sent_bytes(path="cross_rail"):
        return f"{units.format_bytes(crossing)} a GPU crosses rails, because pipeline stages start mid-server."
    if (sent := placed.sent_bytes(path="rail")) > 5e9:
        cause = "the tensor group spans servers" if tensor > 8 else "two copies must add up their gradients"
        return f"Each GPU sends {units.format_bytes(sent)} through its NIC, because {cause}."
    return None


lay_out_a_job = Exercise(
    judge=_judge_layout,
    hint="Try layouts in the panel. Which bar is the NIC's largest, and what would remove it?",
    explanation=(
        "A tensor group of 8 fills a server, so its traffic stays on NVLink, and each GPU meets the next "
        "stage on its own rail. Four stages leave a single copy, so no gradients travel."
    ),
    solution="answer = (8, 4)",
    id="02.lay_out_a_job",
    boxes=["Tensor", "Pipeline"],
)

quiz = Quiz(
    [
        Question(
            "What is east-west traffic in an AI cluster?",
            [
                Option("Requests from users, and the replies", "That is north-south traffic, on the front end."),
                Option("Traffic among the GPUs", "It is mostly collectives, on the back-end network.", right=True),
                Option("Traffic between data centres", "The term is about servers within one cluster."),
            ],
            id="02.quiz.east_west",
            revise="02_traffic_patterns.ipynb#Two-kinds-of-traffic,-two-networks",
        ),
        Question(
            "Eight H100s all-reduce 256 MiB at an algbw of 250 GB/s. NVLink runs at 450 GB/s. What is wrong?",
            [
                Option("Half the NVLinks are down", "Multiply by 1.75 before you compare with a link."),
                Option("Nothing", "busbw is 1.75 times algbw, about 440 GB/s, and that is healthy.", right=True),
                Option("The data is going through the NICs", "Within a server, NCCL uses NVLink."),
            ],
            id="02.quiz.algbw",
            revise="02_traffic_patterns.ipynb#The-two-rates-that-the-benchmark-prints",
        ),
        Question(
            "“In every backward pass, each GPU exchanges gradients with all the others.” Is that so?",
            [
                Option(
                    "Yes, that is what all-reduce means",
                    "All get the result, but a ring has one neighbour to send to.",
                ),
                Option(
                    "No: once a training step, and only among copies of the same part",
                    "That is data parallelism. What moves with every microbatch is activations, and their corrections.",
                    right=True,
                ),
                Option(
                    "No: they go to a central server",
                    "That was an early design. Its one link becomes the limit.",
                ),
            ],
            id="02.quiz.backward_pass",
            revise="02_traffic_patterns.ipynb#Copy-the-whole-thing",
        ),
        Question(
            "A back-end link averages 20% load over a minute of training. What can you conclude?",
            [
                Option(
                    "It could be five times slower",
                    "Each burst would then take five times as long, while GPUs wait.",
                ),
                Option(
                    "It is faulty: training holds links at 80 to 95%",
                    "That range holds only during a large collective.",
                ),
                Option(
                    "Very little",
                    "It is probably full for a fifth of the time, and idle otherwise.",
                    right=True,
                ),
            ],
            id="02.quiz.mean_load",
            revise="02_traffic_patterns.ipynb#Why-does-averaging-fail?",
        ),
        Question(
            "Which of these sends the largest share of its bytes across rails?",
            [
                Option("Data parallelism", "Its rings leave one server and enter the next on the same rail."),
                Option("Tensor parallelism over 8 GPUs", "It never leaves the server."),
                Option(
                    "Expert parallelism over 32 GPUs",
                    "Its all-to-all joins every pair in the group.",
                    right=True,
                ),
            ],
            id="02.quiz.across_rails",
            revise="02_traffic_patterns.ipynb#Who-talks-to-whom?",
        ),
    ]
)
