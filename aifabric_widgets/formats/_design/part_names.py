"""What a report calls each part of a step."""

OF_A_STEP = {
    "compute": "Computing",
    "tensor": "Tensor traffic",
    "context": "Context traffic",
    "expert": "Expert traffic",
    "pipeline": "Pipeline traffic",
    "data": "Gradients",
    "bubble": "Pipeline bubble",
    "stragglers": "Stragglers",
    "timeouts": "Timeouts",
    "storage": "Storage",
}
