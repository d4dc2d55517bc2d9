"""Small networks of every shape, for property tests."""

from hypothesis import assume
from hypothesis import strategies as st

from aifabric_widgets._checks import InputError
from aifabric_widgets.models import Cluster, Fabric, wiring
from aifabric_widgets.models.fabric import ROUTINGS, WIRINGS


@st.composite
def networks(draw, failures=True, routings=ROUTINGS, any_server=False):
    """`any_server` adds NVLink domains of several servers, and GPUs with two NICs."""
    gpus, nics = draw(st.sampled_from([(1, 1), (2, 2), (4, 2), (4, 4), (8, 8), *[(2, 4)] * any_server]))
    domain = draw(st.sampled_from([None, 16, 24])) if any_server else None
    cluster = Cluster(
        nodes=draw(st.sampled_from([2, 3, 5, 8, 12, 16, 23, 32, 40])),
        gpus_per_node=gpus,
        nics_per_node=nics,
        nvlink_domain=domain,
    )
    fabric = Fabric(
        draw(st.sampled_from(WIRINGS)),
        radix=draw(st.sampled_from([4, 6, 8, 9, 12, 16])),
        oversubscription=draw(st.sampled_from([1, 1, 2, 3])),
        core_oversubscription=draw(st.sampled_from([1, 3])),
        spines=draw(st.sampled_from([None] * 5 + [2])),
        planes=draw(st.integers(2, 3)),
        routing=draw(st.sampled_from(routings)),
        queue_pairs=draw(st.sampled_from([1, 3])),
        polarized=draw(st.booleans()),
        pxn=draw(st.booleans()),
    )
    try:
        whole = wiring.build(cluster, fabric)
    except InputError:
        assume(False)
    if not failures:
        return whole
    counts = {"leaves": whole.leaves, "spines": whole.spines, "uplinks": whole.parts * whole.part.leaf_spine_links}
    most = {"leaves": 1, "spines": 2, "uplinks": 6}
    dead = {
        f"dead_{name}": draw(st.lists(st.integers(0, n - 1), max_size=most[name])) for name, n in counts.items() if n
    }
    return wiring.build(cluster, fabric, **dead)
