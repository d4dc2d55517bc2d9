"""Predictions, briefs and the quiz of lesson 10."""

from aifabric_widgets.exercises import _briefs
from aifabric_widgets.ui import Exercise, Option, Prediction, Question, Quiz, matches, near

__all__ = [
    "bubble_time",
    "cloud",
    "enterprise",
    "predict_best_buy",
    "predict_first_fix",
    "predict_more_stages",
    "predict_worst_fault",
    "quiz",
    "training_days",
    "training_run",
    "worth_paying",
]

predict_first_fix = Prediction(
    "In this first draft, about a quarter of each step goes on waiting for gradients. Which change wins the most back?",
    [
        Option(
            "Twice as fast a network, at 800G",
            "That wins back more than half of the wait, but it adds over $3 million.",
        ),
        Option(
            "More uplinks, to make the fabric 1:1",
            "That helps least. ECMP still puts several flows on one uplink, however many uplinks there are.",
        ),
        Option(
            "Adaptive routing, on the same cables",
            "There were enough uplinks all along. The flows were piling onto a few of them.",
            right=True,
        ),
    ],
    id="10.predict_first_fix",
)

predict_more_stages = Prediction(
    "With adaptive routing, the job takes 13.1 days. You change its layout from tensor 8 and 2 stages to tensor 4 and "
    "4 stages. The tensor traffic falls by more than half. What happens to the job?",
    [
        Option("It gets a day shorter", "Each GPU does work faster. But the GPUs now spend longer with no work to do."),
        Option("It hardly changes", "The gain and the loss are not equal. Think of how a longer pipeline starts."),
        Option(
            "It gets a day longer",
            "The last stage must now wait for three others before it can start. The next figure shows that wait.",
            right=True,
        ),
    ],
    id="10.predict_more_stages",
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
        Option(
            "One GPU computes 20% longer",
            "All the other GPUs wait for it, so that is costly. But one of these is worse.",
        ),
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
        Option("75%", "That would be right with adaptive routing. The first draft still has its collisions."),
        Option("100%", "The work halves, but the bubble and the gradients do not."),
    ],
    id="10.predict_best_buy",
)


training_days = Exercise(
    judge=near(
        7.04,
        slips={
            6.9: "That is the time of the steps alone. Divide by 0.98, for the failures and checkpoints.",
            6.76: "Failures make the job longer. Divide by 0.98, and do not multiply.",
            169: "That is in hours. A day has 86,400 seconds.",
        },
        tolerance=0.01,
    ),
    hint="How many tokens are in one batch? How many batches make 500 billion tokens?",
    explanation=(
        "A batch is 256 × 8,192 = 2.1 million tokens, so the job has 238,419 steps. At 2.5 s each, they take "
        "6.9 days. Only 98% of the time is useful, so the job takes 6.9 ÷ 0.98 = 7.04 days."
    ),
    solution="answer = 500e9 / (256 * 8192) * 2.5 / 86_400 / 0.98",
    id="10.training_days",
    unit="days",
)

bubble_time = Exercise(
    judge=near(
        0.875,
        slips={
            1.75: "That is the bubble with no interleaving. Two runs of layers halve it.",
            1: "The last stage waits for the stages before it, and there are seven of those.",
            4.875: "That is the whole step. Give only what the bubble adds.",
        },
    ),
    hint="How long is one turn? For how many turns is each stage idle?",
    explanation=(
        "A turn is 4 ÷ 16 = 0.25 s. With eight stages, each is idle for 7 turns, and interleaving halves that to 3.5. "
        "So the bubble is 3.5 × 0.25 = 0.875 s."
    ),
    solution="answer = 4 / 16 * (8 - 1) / 2",
    id="10.bubble_time",
    unit="s",
)


def _shipped(name: str) -> str:
    return f'from aifabric_widgets.formats import design_file\n\nanswer = design_file.examples()["{name}"]'


enterprise = Exercise(
    judge=_briefs.judge("enterprise"),
    hint=(
        "Set the size and the tokens first. Then click the longest bar that is not green. How much of it can you "
        "remove under Layout, and still fit in memory? For the power of a rack, look under Servers."
    ),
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
    judge=_briefs.judge("training_run"),
    hint=(
        "Start from the Llama 3 scenario, which is in time but over budget. Most of its traffic is hidden. "
        "Which parts of the network could be slower, and cheaper, before the job noticed?"
    ),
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
    judge=_briefs.judge("cloud"),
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
            revise="10_design_a_cluster.ipynb#Where-does-the-money-go?",
        ),
        Question(
            "Gradients take 0.4 s a step, all hidden behind computing. What do NICs of twice the speed gain?",
            [
                Option("Almost nothing, for this job", "They buy a margin for faults, and for other jobs.", right=True),
                Option("0.2 s a step", "That time was never part of the step."),
                Option("Half the step", "Most of a step is computing."),
            ],
            id="10.quiz.hidden_gradients",
            revise="10_design_a_cluster.ipynb#How-much-bandwidth-is-enough?",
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
            revise="10_design_a_cluster.ipynb#What-fills-the-memory?",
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
            revise="10_design_a_cluster.ipynb#Faults-do-not-add-up",
        ),
        Question(
            "A design is predicted to take 11 days, with a likely range of 9 to 14. What can you promise?",
            [
                Option("11 days", "That is the middle of the range. About half of real runs would take longer."),
                Option(
                    "14 days, with a small risk",
                    "About one run in ten is slower still, so measure a real step as soon as you can.",
                    right=True,
                ),
                Option("14 days, for certain", "One real run in five falls outside the range, even with no fault."),
            ],
            id="10.quiz.range",
            revise="10_design_a_cluster.ipynb#Against-reality",
        ),
    ]
)
