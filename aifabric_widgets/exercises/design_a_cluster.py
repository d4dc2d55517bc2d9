"""Predictions, briefs and the quiz of lesson 10."""

from aifabric_widgets.exercises import _briefs
from aifabric_widgets.ui import Exercise, Option, Prediction, Question, Quiz, matches

__all__ = [
    "cloud",
    "enterprise",
    "predict_best_buy",
    "predict_first_fix",
    "predict_worst_fault",
    "quiz",
    "training_run",
    "worth_paying",
]

predict_first_fix = Prediction(
    "In this first draft, about a quarter of each step goes on waiting for gradients. Which change wins the most back?",
    [
        Option("Twice as fast a network, at 800G", "That wins back more than half, and adds over $3 million."),
        Option("Three times the uplinks, for 1:1", "That helps least. Hashed flows still collide, however many links."),
        Option(
            "Adaptive routing, on the same cables",
            "There were enough uplinks all along. The flows were piling onto a few of them.",
            right=True,
        ),
    ],
    id="10.predict_first_fix",
)

predict_worst_fault = Prediction(
    "A job runs on 1,024 GPUs and 16 spines. Which of these slows it most?",
    [
        Option(
            "Four spines die", "A quarter of the uplinks go, but this job's traffic still hides behind its computing."
        ),
        Option(
            "One packet in 100,000 is lost",
            "The bandwidth hardly suffers. But when a message's last packet is lost, everyone waits for a timer.",
            right=True,
        ),
        Option("One GPU computes 20% longer", "That is bad, since all wait for it. There is worse."),
    ],
    id="10.predict_worst_fault",
)

predict_best_buy = Prediction(
    "You double the first draft's servers, and its cost, and keep the batch. The job gets faster by about…",
    [
        Option(
            "40%",
            "Each GPU has half the computing, and as many gradients to send through the same collisions.",
            right=True,
        ),
        Option("75%", "It would, once the network was mended."),
        Option("100%", "The work halves, but the bubble and the gradients do not."),
    ],
    id="10.predict_best_buy",
)


def _shipped(name: str) -> str:
    return f'from aifabric_widgets.formats import design_file\n\nanswer = design_file.examples()["{name}"]'


enterprise = Exercise(
    judge=_briefs.enterprise,
    hint="Look at the largest bar that is not green. How much of it can the Layout tab remove, within the memory?",
    explanation=(
        "One answer: H100s with tensor 4, pipeline 4 and interleave 4; 200G NICs on rails, with 16 queue pairs; two "
        "servers a rack. Each GPU has so much computing that 400G would buy almost nothing. "
        "To see it, load “enterprise” in the File tab."
    ),
    solution=_shipped("enterprise"),
    id="10.enterprise",
    unit=None,
    boxes=["Your design's file"],
)

training_run = Exercise(
    judge=_briefs.training_run,
    hint="Start from the Llama 3 scenario, which is in time but over budget. What would its gradients not miss?",
    explanation=(
        "One answer: tensor 8, pipeline 16 and interleave 7; 200G NICs on rails, 1:1 in a pod and 7:1 between pods, "
        "with 16 queue pairs. A 400G rail-only fabric at 3:1 also passes. Both leave less room for the next job than "
        "Meta's did. To see the first, load “training_run” in the File tab."
    ),
    solution=_shipped("training_run"),
    id="10.training_run",
    unit=None,
    boxes=["Your design's file"],
)

cloud = Exercise(
    judge=_briefs.cloud,
    hint=(
        "The budget rules out 1:1. Which wiring keeps rings off the uplinks? "
        "And with few uplinks, is it enough to place each flow well, or must flows be split?"
    ),
    explanation=(
        "One answer: rail-optimized at 3:1, with Ultra Ethernet and spraying. Adaptive routing also passes, and so "
        "does RoCE with 16 queue pairs. All three split each flow. Flowlets keep it whole, and just miss. "
        "A leaf holds a rail of 48 servers, so a ring in the order of the cabling seldom leaves it. "
        "To see the first, load “cloud” in the File tab."
    ),
    solution=_shipped("cloud"),
    id="10.cloud",
    unit=None,
    boxes=["Your design's file"],
)

worth_paying = Exercise(
    judge=matches(
        lambda cost_usd, days, new_days: cost_usd * (days / new_days - 1),
        [{"cost_usd": 34e6, "days": 18, "new_days": 14}, {"cost_usd": 550e6, "days": 70, "new_days": 66}],
        slips={
            lambda cost_usd, days, new_days: cost_usd * days / new_days: "That is the whole new cost. Give the extra.",
            lambda cost_usd, days, new_days: cost_usd * (1 - new_days / days): (
                "Close. Compare speeds, and not times: half the days is twice the work."
            ),
        },
    ),
    hint="The upgrade breaks even when cost × days is the same as before.",
    explanation="The cost may grow as much as the speed does. On a $550M cluster, 1% of speed is worth $5.5M.",
    solution="def answer(cost_usd, days, new_days):\n    return cost_usd * (days / new_days - 1)",
    id="10.worth_paying",
)

quiz = Quiz(
    [
        Question(
            "The network is 10% of a cluster's cost. Doubling that would make the job 15% faster. Is it worth it?",
            [
                Option("No: 100% more for 15%", "Weigh it against the whole cluster, all of which then works faster."),
                Option("Yes: 10% more for 15%", "More servers would cost at least 15% for the same gain.", right=True),
                Option("Only if the links are over 80% busy", "A link's mean load says little about a job's time."),
            ],
            id="10.quiz.worth_it",
            revise="10_design_a_cluster.ipynb#Will-it-train-in-time,-within-budget?",
        ),
        Question(
            "Gradients take 0.4 s a step, all hidden behind computing. What do NICs of twice the speed gain?",
            [
                Option("Almost nothing, for this job", "They buy a margin for faults, and for other jobs.", right=True),
                Option("0.2 s a step", "That time was never part of the step."),
                Option("Half the step", "Most of a step is computing."),
            ],
            id="10.quiz.hidden_gradients",
            revise="10_design_a_cluster.ipynb#Will-it-train-in-time,-within-budget?",
        ),
        Question(
            "A design does not fit in memory. Which change helps without adding any traffic?",
            [
                Option("A larger tensor group", "Every layer then sends more, and past 8 it leaves NVLink."),
                Option("Faster NICs", "They hold no parameters."),
                Option(
                    "A GPU with more memory",
                    "It may even allow a smaller tensor group, and so less traffic.",
                    right=True,
                ),
            ],
            id="10.quiz.memory",
            revise="10_design_a_cluster.ipynb#Will-it-train-in-time,-within-budget?",
        ),
        Question(
            "Most of a fabric's spines are dead. You move a mis-paired NIC to its slot, and gain nothing. Why?",
            [
                Option("One NIC cannot slow a whole job", "It can. On a healthy fabric, every ring waits for it."),
                Option(
                    "The uplinks are narrower still",
                    "The narrowest link sets the pace. Your repair will pay once the spines are back.",
                    right=True,
                ),
                Option("Its traffic still goes to a dead spine", "Routing had already moved all traffic off those."),
            ],
            id="10.quiz.narrowest",
            revise="10_design_a_cluster.ipynb#What-breaks-it?",
        ),
    ]
)
