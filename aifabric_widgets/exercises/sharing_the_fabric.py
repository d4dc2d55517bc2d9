"""Predictions, exercises and the quiz of lesson 09."""

from numbers import Real
from typing import Any

from aifabric_widgets import units
from aifabric_widgets.models import Cluster, checkpoints, inference, tenants
from aifabric_widgets.ui import Exercise, Option, Prediction, Question, Quiz, matches, near

__all__ = [
    "choose_an_interval",
    "predict_failures",
    "predict_neighbours",
    "predict_storm",
    "predict_tail",
    "quiz",
    "requests_a_second",
    "share_a_leaf",
    "size_a_cache",
]

predict_neighbours = Prediction(
    "You rent four servers, with NICs that nobody else uses, on a fabric that is oversubscribed 4:1. While the cloud "
    "is empty, your job runs at full speed. Can other tenants slow it?",
    [
        Option("No: the NICs are yours", "The NICs are, but the links between the switches belong to everyone."),
        Option(
            "Only if your servers are under different leaves",
            "Then your rings use the uplinks, and so do everyone else's. Under one leaf they meet nobody.",
            right=True,
        ),
        Option("Yes, wherever your servers are", "Traffic that stays under one leaf crosses only your own links."),
    ],
    id="09.predict_neighbours",
)

predict_tail = Prediction(
    "The average KV cache crosses an idle NIC in 11.5 ms. Caches of all sizes arrive at random, and keep the "
    "NIC 90% busy. With its wait, the slowest request in a hundred takes about…",
    [
        Option("12 ms", "That would do if all requests were alike, and arrived like clockwork."),
        Option("115 ms", "That is the mean, ten times the time on an idle link. The tail is much longer."),
        Option("530 ms", "Queueing multiplies the mean by 10, and P99 is 4.6 times the mean.", right=True),
    ],
    id="09.predict_tail",
)

predict_failures = Prediction(
    "Suppose that one GPU, with its share of everything else, fails once in six years. "
    "A job on 16,384 of them stops about every…",
    [
        Option("3 hours", "Any one failure stops them all, so divide six years by 16,384.", right=True),
        Option("3 days", "That would be a job of about 700 GPUs."),
        Option("3 months", "That would be a job of 24 GPUs."),
    ],
    id="09.predict_failures",
)

predict_storm = Prediction(
    "Two tenants share a lossless fabric, each in its own VRF. One of tenant A's NICs hangs, and sends pauses "
    "for ever. What happens to tenant B?",
    [
        Option("Nothing: it has no route to A", "A pause needs no route. It stops a link, whoever is using it."),
        Option("It stalls, if it shares a paused link", "VRFs keep routes apart, but not queues.", right=True),
        Option("It receives A's packets", "The VRFs still hold. A storm harms speed, not secrecy."),
    ],
    id="09.predict_storm",
)


def _in_step(oversubscription: int) -> float:
    cloud = tenants.example(placement="scattered", oversubscription=oversubscription, in_step=True, network_share=0.2)
    return 5 * cloud.shares[0].slowdown


share_a_leaf = Exercise(
    judge=near(
        _in_step(2),
        slips={
            _in_step(4): "That gives the four servers one server's worth of uplinks. They have two servers' worth.",
            _in_step(1): "That is one tenant alone, whose eight flows fit. Here there are 32.",
            10: "Only the sending is slowed. Computing takes as long as before.",
            2: "That is the sending alone. Add the computing.",
        },
        tolerance=0.01,
    ),
    hint="Each server sends eight flows at full rate. How many flows is that for each uplink?",
    explanation="32 flows share 16 uplinks, so sending takes 2 s in place of 1, and the step takes 6 s.",
    solution="answer = 4 + 1 * (4 * 8) / 16",
    id="09.share_a_leaf",
    unit="s",
)

_CACHE_GB = inference.kv_bytes("Llama 3 405B", 100_000) / 1e9

size_a_cache = Exercise(
    judge=near(
        _CACHE_GB,
        slips={
            _CACHE_GB / 2: "A factor of 2 is missing. There are keys and values, and each number takes two bytes.",
            _CACHE_GB / 4: "Count both keys and values, and two bytes for each number.",
            _CACHE_GB / 126: "That is one layer. Every layer keeps its own.",
            _CACHE_GB / 8: "That is one key and one value. There are eight of each.",
        },
    ),
    hint="Work out the bytes for one token first.",
    explanation="A token needs 516,096 bytes, so the prompt needs 51.6 GB. One 400G NIC takes over a second for it.",
    solution="token_bytes = 2 * 126 * 8 * 128 * 2\nanswer = token_bytes * 100_000 / 1e9",
    id="09.size_a_cache",
    unit="GB",
)


def _stays_useful(minutes: Any) -> str | None:
    if isinstance(minutes, bool) or not isinstance(minutes, Real) or not 0.001 <= float(minutes) <= 1e6:
        return "The answer is one number of minutes, above zero."
    run = checkpoints.run(32768, interval_s=60 * float(minutes), save_s=60, restart_s=300)
    if run.useful_share >= 0.81:
        return None
    if run.interval_s < run.best_interval_s:
        waste = f"saving takes {units.format_share(run.saving_share)} of the time"
    else:
        waste = f"failures undo {units.format_share(run.lost_share)} of the time"
    return f"That gives {run.useful_share:.1%}, because {waste}."


choose_an_interval = Exercise(
    judge=_stays_useful,
    hint="Use the panel. Or find the job's MTBF, and take the square root of 2 × save × MTBF.",
    explanation=(
        "The job fails every 93 minutes, so the rule gives 13.6 minutes. The top of the curve is flat: anything "
        "from 10 to 17 minutes will do. To gain more, save or restart faster."
    ),
    solution="mtbf_minutes = 3.09 * 60 * 16384 / 32768\nanswer = (2 * 1 * mtbf_minutes) ** 0.5",
    id="09.choose_an_interval",
    unit="min",
)


def _most_requests(cache_bytes: float, gbps: float, target_s: float) -> float:
    tokens = round(cache_bytes / inference.kv_bytes("Llama 3 8B"))
    handover = inference.serve("Llama 3 8B", Cluster(nic_gbps=gbps), prompt_tokens=tokens).handover
    return handover.most_load(target_s) / handover.alone_s


requests_a_second = Exercise(
    judge=matches(
        _most_requests,
        [{"cache_bytes": 1e9, "gbps": 400, "target_s": 0.2}, {"cache_bytes": 4e8, "gbps": 100, "target_s": 0.5}],
        slips={
            lambda cache_bytes, gbps, target_s: (
                gbps * 1e9 / 8 / cache_bytes
            ): "That is 100% load, and an endless queue.",
            lambda cache_bytes, gbps, target_s: gbps * 1e9 / 8 / cache_bytes - 1 / target_s: (
                "That holds the mean to the target. P99 is 4.6 times the mean."
            ),
            lambda cache_bytes, gbps, target_s: 1 - 4.6 * cache_bytes * 8 / (gbps * 1e9) / target_s: (
                "That is the load. How many requests a second make that load?"
            ),
            lambda cache_bytes, gbps, target_s: gbps * 1e9 / cache_bytes - 4.6 / target_s: (
                "The link is in bits a second, and the cache is in bytes."
            ),
        },
    ),
    hint="Solve 4.6 × time / (1 − load) = target for the load. Then load = requests a second × time.",
    explanation=(
        "The link must keep 4.6 / target requests a second in reserve, however fast it is. So a NIC of twice the "
        "speed serves more than twice the requests."
    ),
    solution=(
        "def answer(cache_bytes, gbps, target_s):\n"
        "    time_s = cache_bytes * 8 / (gbps * 1e9)\n"
        "    load = 1 - 4.6 * time_s / target_s\n"
        "    return load / time_s"
    ),
    id="09.requests_a_second",
)

quiz = Quiz(
    [
        Question(
            "A company trains one model on 16,384 GPUs of its own, over RoCE. Is that an AI factory?",
            [
                Option("No: a factory uses InfiniBand", "An exam may pair them, but the cable does not decide it."),
                Option("No: RoCE cannot train at that size", "Llama 3 405B was trained in just this way."),
                Option("Yes: one owner runs one large job", "What matters is who shares the fabric.", right=True),
            ],
            id="09.quiz.factory",
            revise="09_sharing_the_fabric.ipynb#What-an-exam-calls-them",
        ),
        Question(
            "Your job has not changed, but its steps are slower on weekdays. You suspect…",
            [
                Option("Neighbours on your uplinks", "They come and go. Ask for servers under one leaf.", right=True),
                Option("A NIC in the wrong slot", "That would be just as slow on Sunday."),
                Option("A missing VRF", "VRFs decide who can reach you, and not how links are shared."),
            ],
            id="09.quiz.weekdays",
            revise="09_sharing_the_fabric.ipynb#AI-factory-or-AI-cloud?",
        ),
        Question(
            "Why make a DPU the VXLAN endpoint, and not the server's own CPU?",
            [
                Option("It reserves bandwidth on the spines", "A tunnel reserves nothing on the links it crosses."),
                Option(
                    "The tenant controls the server, but not the DPU",
                    "The provider's rules hold whatever the tenant runs, and they cost the tenant no CPU time.",
                    right=True,
                ),
                Option("It makes EVPN unnecessary", "EVPN is how the endpoints learn where to send."),
            ],
            id="09.quiz.dpu_endpoint",
            revise="09_sharing_the_fabric.ipynb#Keeping-tenants-apart",
        ),
        Question(
            "Is one 400G NIC for a server of eight GPUs enough for inference?",
            [
                Option("Always: prompts and replies are only text", "That counts only the front end's traffic."),
                Option("Never", "A model that fits in one server, and does both phases there, needs no back end."),
                Option(
                    "Not if experts or KV caches cross between servers",
                    "With 64 users a GPU, DeepSeek-V3 would write about 10 tokens a second in place of 44.",
                    right=True,
                ),
            ],
            id="09.quiz.inference_nic",
            revise="09_sharing_the_fabric.ipynb#What-does-inference-need?",
        ),
        Question(
            "A job grows to four times as many GPUs. Saving takes as long as before. It should save…",
            [
                Option("As often as before", "It now fails four times as often, and would lose four times the work."),
                Option("Twice as often", "The best interval goes with the square root of the MTBF.", right=True),
                Option("Four times as often", "That keeps the lost work the same, but spends too much on saving."),
            ],
            id="09.quiz.interval",
            revise="09_sharing_the_fabric.ipynb#How-often-does-it-break?",
        ),
    ]
)
