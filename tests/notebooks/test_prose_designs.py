"""Each computed figure that lesson 10 quotes."""

import pytest

from aifabric_widgets import _amounts, panels, units
from aifabric_widgets.exercises import design_a_cluster as lesson
from aifabric_widgets.models.evidence import _training_runs
from aifabric_widgets.panels._design_a_cluster import design_drawing
from tests.support import assert_quoted

LESSON = "10_design_a_cluster"


def results(make, *settings):
    """Each of `settings` is a scenario's name, or None for the start, and then some controls to move."""
    panel, found = make(), []
    for scenario, moved in settings:
        panel.show_scenario(scenario) if scenario else panel.reset()
        for name, value in moved.items():
            panel.controls[name].value = value
        found.append(panel.result)
    panel.close()
    return found


def days(result):
    return result.training_s / _amounts.DAY_S


def test_the_first_draft_and_its_fixes():
    adaptive = {"routing": "adaptive"}
    layout = adaptive | {"tensor": 4, "pipeline": 4, "interleave": 4}
    changes = [{}, {"oversubscription": 1}, {"nic_gbps": 800}, adaptive, adaptive | {"nic_gbps": 800}]
    changes += [adaptive | {"nic_gbps": 200}, layout, layout | {"tensor": 2}]
    draft, flat, fast, routed, routed_800, routed_200, laid_out, thin = results(
        panels.cluster_design, *((None, each) for each in changes)
    )
    assert_quoted(
        LESSON,
        f"${draft.cost_usd / 1e6:.1f} million. It will train your model in {days(draft):.1f} days",
        f"give {days(flat):.1f} days. Adaptive routing gives {days(routed):.1f},",
        f"for {routed.cost_usd / draft.cost_usd - 1:.0%} more money",
        f"takes {days(laid_out):.1f} days",
        f"our {days(laid_out):.1f} days could be {1.15 * days(laid_out):.1f}",
        "{:.2f} + {:.2f}".format(*(laid_out.step.parts_s[part] for part in ("compute", "tensor"))),
        f"/ {laid_out.run.useful_share:.2f} /",
    )
    assert days(routed) < days(fast) < days(flat) and fast.step.parts_s["data"] < draft.step.parts_s["data"] / 2
    assert 3e6 < fast.cost_usd - draft.cost_usd < 4e6 and round(draft.network_usd / draft.cost_usd, 1) == 0.1
    assert 0.2 < design_drawing.congestion_s(draft) / draft.step.time_s < 0.25
    assert days(routed) - days(routed_800) < 0.02 and round(days(routed_200) - days(routed), 1) == 1
    assert laid_out.step.memory.fits and not thin.step.memory.fits


def test_a_smaller_tensor_group_needs_memory_which_stages_give_for_a_larger_bubble():
    changes = {}, {"tensor": 4}, {"tensor": 4, "pipeline": 4}
    draft, smaller, staged = (each.step for each in results(panels.cluster_design, *((None, each) for each in changes)))
    assert smaller.parts_s["tensor"] < draft.parts_s["tensor"] and staged.parts_s["bubble"] > smaller.parts_s["bubble"]
    assert smaller.memory.needed_bytes > max(draft.memory.needed_bytes, staged.memory.needed_bytes)


def test_experts_and_llama_3():
    settings = ("Experts", {}), ("Experts", {"gpu": "GB200"}), ("Llama 3", {})
    on_nics, on_nvlink, llama = results(panels.cluster_design, *settings)
    assert_quoted(LESSON, f"take {units.format_share(on_nics.step.parts_s['expert'] / on_nics.step.time_s)} of each")
    assert round(on_nics.step.parts_s["expert"] / on_nvlink.step.parts_s["expert"]) == 8
    assert lesson.training_run.check(llama.design).message.startswith("Cost:")
    for step, published in _training_runs.llama_3_steps():
        assert step.flops_per_s / published == pytest.approx(1.15, abs=0.01)


def test_the_faults():
    names = (None, "Only the NIC", "The same NIC, with experts", "Built for loss")
    four, nic, experts, repaired = results(panels.fault_cost, *((name, {}) for name in names))
    (twelve,) = results(panels.fault_cost, (None, {"dead_spines": 12}))
    scale = days(four.healthy) / four.healthy.step.time_s
    straggler, loss, spines, _ = four.shares
    assert_quoted(
        LESSON,
        f"adds {straggler.alone_s * scale:.1f} days",
        f"this job by {nic.slowdown - 1:.0%}, and the job with experts by {experts.slowdown - 1:.0%}",
        f"at {loss.share_s * scale:.1f} days",
        f"the bad NIC costs {twelve.shares[-1].alone_s * scale:.1f} days",
    )
    assert twelve.shares[-1].repair_s * scale < 0.01
    assert spines.alone_s * scale < 1 / 24 and loss.alone_s == max(each.alone_s for each in four.shares)
    assert four.faulty.step.parts_s["timeouts"] > 0.99 * loss.share_s and repaired.shares[1].share_s * scale < 0.01


def test_enough_dead_spines_do_matter():
    half, most = results(panels.fault_cost, *(("Only a dead spine", {"dead_spines": count}) for count in (8, 12)))
    assert half.slowdown < 1.01 and most.slowdown > 1.05


def test_the_advice():
    settings = (None, {}), ("Fix the routing", {}), ("Fast GPUs, slow NICs", {}), ("The best of everything", {})
    draft, routed, starved, best = results(panels.next_purchase, *settings)
    assert [each.best.name for each in (draft, routed, starved)] == ["Adaptive routing", "B200s", "200G NICs"]
    assert best.best.worth < 1
    assert [round(20 * each.upgrades[-1].speed_gained) * 5 for each in (draft, routed)] == [40, 75]
