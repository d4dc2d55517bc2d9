from aifabric_widgets.models import Cluster, Fabric, Penalty, checkpoints, inference, isolation, tenants, wiring
from tests.support import assert_refused_by_name, every_argument

NETWORK = wiring.build(Cluster(nodes=4), Fabric())
HANDOVER = inference.serve("DeepSeek-V3", Cluster()).handover
CLOUD = {"tenants": 2, "placement": "packed", "oversubscription": 2, "routing": "ecmp", "network_share": 0.5}
DEMAND = {"prompt_tokens": 100, "load": 0.5, "users": 8, "handover_target_s": 1, "token_target_s": 1}
DEFENCES = {"vrfs": "none", "rules": "none", "breached": "storage"}
GOOD_CALLS = [
    (tenants.Tenant, {"nodes": 2, "collective": "alltoall", "step_s": 2, "network_share": 0.5, "start_s": 1}),
    (tenants.share, {"network": NETWORK, "tenants": [tenants.Tenant(2)], "placement": "packed", "steps": 2, "seed": 1}),
    (tenants.example, {**CLOUD, "noisy": False, "in_step": True, "seed": 1}),
    (isolation.reach, {**DEFENCES, "lossless": "rdma", "own_leaves": True, "spread": 2}),
    (inference.kv_bytes, {"model": "Llama 3 8B", "tokens": 5}),
    (inference.expert_limit, {"tokens": 32, "experts": 9, "hidden": 7000, "layers": 61, "gbps": 400}),
    (inference.serve, {"model": "DeepSeek-V3", "cluster": Cluster(), **DEMAND, "penalty": Penalty()}),
    (HANDOVER.percentile_s, {"percent": 50}),
    (HANDOVER.most_load, {"target_s": 1}),
    (checkpoints.run, {"gpus": 8, "interval_s": 60, "save_s": 1, "restart_s": 1, "gpu_mtbf_s": 1e8}),
    (checkpoints.sample, {"run": checkpoints.run(8), "duration_s": 60, "seed": 1}),
]


@every_argument(GOOD_CALLS)
def test_a_bad_value_is_refused_by_name(function, good, name):
    assert_refused_by_name(function, good, name, may_be_zero={"seed", "start_s", "load", "restart_s"})
