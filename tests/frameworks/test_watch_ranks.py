"""watch under DDP and FSDP2: two gloo processes on loopback."""

import json

import pytest
from processes import run_on_two_ranks


@pytest.fixture(scope="module")
def ranks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    run_on_two_ranks("watched_ranks.py", folder)
    return [json.loads((folder / f"{rank}.json").read_text()) for rank in range(2)]


def merged(ranks, scenario):
    assert ranks[0][scenario] == ranks[1][scenario]
    assert ranks[0][scenario]["ranks"] == [0, 1]
    return ranks[0][scenario]


def test_ddp_adds_up_the_ranks(ranks):
    report = merged(ranks, "ddp")
    assert report["verdict"] == "pass"
    assert report["checked"] == sum(rank["unmerged"]["checked"] for rank in ranks)
    assert "the other ranks: this is rank 1 of 2" in ranks[1]["unmerged"]["not_checked"]


def test_the_ranks_sample_the_same_steps(ranks):
    entries = merged(ranks, "later windows")["optimizers"]
    assert len({(one["sampled_steps"], one["last_sampled_step"]) for one in entries}) == 1
    assert entries[0]["sampled_steps"] > 3


def test_state_that_one_rank_did_not_load(ranks):
    (finding,) = merged(ranks, "ddp not loaded")["findings"]
    assert (finding["verdict"], finding["id"], finding["rank"]) == ("fail", "state/not-loaded", 1)


@pytest.mark.parametrize(("scenario", "resumes"), [("fsdp", 1), ("fsdp ours", 0)])
def test_healthy_shards_pass_and_so_does_a_distributed_checkpoint(ranks, scenario, resumes):
    report = merged(ranks, scenario)
    assert report["verdict"] == "pass", report
    shares = [(one["judged_tensors"], one["resumes"]) for one in report["optimizers"]]
    assert shares == [(4, resumes)] * 2


def test_a_fault_in_one_shard_is_placed_in_the_whole_tensor(ranks):
    report = merged(ranks, "fsdp faulty")
    assert [(one["verdict"], one["rank"]) for one in report["findings"]] == [("fail", 1)]
    witness = report["first_outside"]
    assert (witness["tensor"], witness["index"]) == ("0.weight", [28, 36])


def test_a_norm_over_shards_is_not_judged(ranks):
    report = merged(ranks, "fsdp norm")
    assert (report["verdict"], report["checked"]) == ("inconclusive", 0)
    assert "this rank has a shard" in report["reason"]


@pytest.mark.parametrize(
    ("scenario", "words"), [("alone", "not every rank called"), ("too late", "was destroyed")]
)
def test_a_report_without_the_other_rank_is_inconclusive(ranks, scenario, words):
    assert ranks[0][scenario]["verdict"] == "inconclusive"
    assert words in ranks[0][scenario]["reason"]
