"""truestep.optim under DDP and FSDP2. optim_ranks.py runs once, as two gloo processes."""

import pickle

import pytest
from optim_runs import CASES, SHARDED_RESUMES
from processes import run_on_two_ranks

RUNS = [
    *(f"{wrapper}-{name}" for wrapper in ("ddp", "fsdp") for name in CASES),
    *("ddp-stochastic", "fsdp-tensor-norm", "fsdp-master", "mixed"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    run_on_two_ranks("optim_ranks.py", folder)
    return folder


@pytest.fixture(scope="module")
def ranks(folder):
    return [pickle.loads((folder / f"results.{rank}").read_bytes()) for rank in (0, 1)]


@pytest.mark.parametrize("label", RUNS)
def test_the_ranks_agree_and_the_whole_model_follows_the_rule(truestep, folder, label):
    first, second = (folder / f"{label}.{rank}.safetensors" for rank in (0, 1))
    assert first.read_bytes() == second.read_bytes()
    assert truestep.check(first)["verdict"] == "pass"


def test_a_norm_that_is_not_reduced_across_ranks_would_fail(truestep, folder):
    assert truestep.check(folder / "unreduced.0.safetensors")["verdict"] == "fail"


@pytest.mark.parametrize(("name", "route"), SHARDED_RESUMES)
def test_a_distributed_checkpoint_resumes_bit_for_bit(ranks, name, route):
    uninterrupted, resumed = ranks[0]["resumes"][name, route]
    assert resumed == uninterrupted


def test_an_overflow_on_one_rank_skips_the_step_on_both(ranks):
    before, skipped, stepped = ranks[0]["overflow"]
    assert before == skipped != stepped


def test_under_sharded_grad_scaler_too(ranks):
    assert [rank["sharded scaler"] for rank in ranks] == [[False, True]] * 2


def test_a_norm_of_one_ranks_part_is_refused(ranks):
    for rank in ranks:
        assert rank["partial norms"] == ["ZeroRedundancyOptimizer", None, "FSDP1", "FSDP1"]


def test_replicas_share_their_noise_and_shards_do_not(ranks):
    assert ranks[0]["replica"] == ranks[1]["replica"]
    assert ranks[0]["shard"] != ranks[1]["shard"]


def test_an_unsharded_checkpoint_is_refused_with_the_way_to_load_it(ranks):
    assert "set_optimizer_state_dict" in ranks[0]["refusal"]
