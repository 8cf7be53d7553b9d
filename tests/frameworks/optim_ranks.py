"""One of two ranks under torchrun. It leaves traces and bits in a folder, to be judged."""

import pickle
import sys
from pathlib import Path

import torch
import torch.distributed as dist
from optim_runs import (
    CASES,
    SHARDED_RESUMES,
    Trace,
    bits_of,
    give_gradients,
    new_params,
    noise,
    whole,
)
from processes import end_sharded_rank
from torch.distributed.checkpoint import state_dict as checkpoints
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import FullyShardedDataParallel, fully_shard
from torch.distributed.fsdp.sharded_grad_scaler import ShardedGradScaler
from torch.distributed.optim import ZeroRedundancyOptimizer
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard, distribute_tensor
from truestep import optim
from truestep.errors import InputError
from truestep.optim import _norms

FOLDER = Path(sys.argv[1])
dist.init_process_group("gloo")
RANK = dist.get_rank()
MESH = init_device_mesh("cpu", (2,))


def new_model():
    """Its shards are uneven, and the last layer's are empty on one rank."""
    torch.manual_seed(0)
    return torch.nn.Sequential(torch.nn.Linear(5, 7), torch.nn.Tanh(), torch.nn.Linear(7, 1))


def ddp(dtype=torch.float32):
    return torch.nn.parallel.DistributedDataParallel(new_model().to(dtype))


def fsdp():
    return fully_shard(new_model(), mesh=MESH)


def backward(model, t):
    model.zero_grad()
    dtype = next(model.parameters()).dtype
    model(noise((4, 5), 2 * t + RANK).to(dtype)).sub(1).square().mean().backward()


def train(model, optimizer, steps=(1, 2, 3)):
    trace = Trace(model.parameters())
    for t in steps:
        backward(model, t)
        trace.step(optimizer)
    return trace


def save(label, trace, optimizer):
    trace.save(FOLDER / f"{label}.{RANK}.safetensors", optimizer.rule(optimizer.param_groups[0]))


def record(label, model, name, **options):
    optimizer = getattr(optim, name)(model.parameters(), **CASES[name] | options)
    save(label, train(model, optimizer), optimizer)


def record_mixed_placements():
    """Sharded by column; replicated, with a gradient that is a partial sum; plain; and hybrid."""
    hybrid = init_device_mesh("cpu", (2, 1))
    places = [(MESH, [Shard(1)]), (MESH, [Replicate()]), None, (hybrid, [Replicate(), Shard(0)])]
    plain = new_params(shapes=[(3, 5)] * 4)

    def spread(x, place):
        return x.detach().clone() if place is None else distribute_tensor(x.detach(), *place)

    params = [torch.nn.Parameter(spread(x, place)) for x, place in zip(plain, places, strict=True)]
    optimizer, trace = optim.AdagradScalar(params), Trace(params)
    for t in 1, 2, 3:
        give_gradients(plain, t)
        for param, source, place in zip(params, plain, places, strict=True):
            param.grad = spread(source.grad, place)
        params[1].grad = DTensor.from_local(plain[1].grad * (1 + RANK), MESH, [Partial()])
        trace.step(optimizer)
    save("mixed", trace, optimizer)


def record_unreduced_norm():
    """A planted fault."""
    reduce, _norms.add_over_shards = _norms.add_over_shards, lambda *_: None
    record("unreduced", fsdp(), "AdagradScalar")
    _norms.add_over_shards = reduce


def whole_bits(model):
    return [bits_of(whole(param)) for param in model.parameters()]


def resumed_and_uninterrupted(name, route):
    options = checkpoints.StateDictOptions(full_state_dict=route == "full")
    models = fsdp(), fsdp()
    first = getattr(optim, name)(models[0].parameters(), **CASES[name])
    second = getattr(optim, name)(models[1].parameters(), lr=7)
    train(models[0], first, [1, 2])
    models[1].load_state_dict(models[0].state_dict())
    if route == "direct":
        second.load_state_dict(first.state_dict())
    else:
        state = checkpoints.get_optimizer_state_dict(models[0], first, options=options)
        checkpoints.set_optimizer_state_dict(models[1], second, state, options=options)
    for model, optimizer in zip(models, (first, second), strict=True):
        train(model, optimizer, [3])
    return [whole_bits(model) for model in models]


def after_an_overflow_on_one_rank():
    """The bits before it, after it, and after the next step."""
    model = fsdp()
    optimizer, scaler = optim.AdagradScalar(model.parameters()), torch.amp.GradScaler("cpu")
    history = [whole_bits(model)]
    for overflows in True, False:
        scaler.scale(torch.ones(()))
        backward(model, 1)
        if overflows and RANK == 1:
            model[0].weight.grad.to_local().fill_(torch.inf)
        scaler.step(optimizer)
        scaler.update()
        history.append(whole_bits(model))
    return history


def fsdp1(**options):
    return FullyShardedDataParallel(new_model(), device_id=torch.device("cpu"), **options)


def moves_under_sharded_grad_scaler():
    """Whether this rank's shard moves when only rank 1 has an overflow, and then when none has."""
    model = fsdp1()
    optimizer, scaler = optim.AdamW(model.parameters()), ShardedGradScaler("cpu")
    (shard,) = model.parameters()
    moves = []
    for overflows in True, False:
        before = bits_of(shard)
        scaler.scale(torch.ones(()))
        backward(model, 1)
        if overflows and RANK == 1:
            shard.grad.fill_(torch.inf)
        scaler.step(optimizer)
        scaler.update()
        moves.append(bits_of(shard) != before)
    return moves


def refusals_of_a_partial_norm():
    def under_zero(**options):
        model = ddp()
        train(model, ZeroRedundancyOptimizer(model.parameters(), optim.AdagradScalar, **options))

    def under_fsdp1(**options):
        model = fsdp1(**options)
        optimizer = optim.AdagradScalar(model.parameters())
        backward(model, 1)
        optimizer.step()

    def refusal(attempt, **options):
        try:
            return attempt(**options)
        except InputError as error:
            return str(error).split()[0]

    return [
        refusal(under_zero),
        refusal(under_zero, norm_scope="tensor"),
        refusal(under_fsdp1),
        refusal(under_fsdp1, use_orig_params=True),
    ]


def stochastically_rounded(placement):
    """This rank's part of a tensor whose elements are all alike."""
    ones = distribute_tensor(torch.ones(999 * 2, dtype=torch.bfloat16), MESH, [placement])
    param = torch.nn.Parameter(ones.clone())
    param.grad = ones
    optim.SGD([param], lr=2**-9).step()
    return bits_of(param.to_local())


def refusal_of_an_unsharded_checkpoint():
    plain = new_model()
    source = optim.AdamW(plain.parameters())
    train(plain, source, [1])
    try:
        optim.AdamW(fsdp().parameters()).load_state_dict(source.state_dict())
    except InputError as error:
        return str(error)
    return "nothing was refused"


for name in CASES:
    record(f"ddp-{name}", ddp(), name)
    record(f"fsdp-{name}", fsdp(), name)
record("ddp-stochastic", ddp(torch.bfloat16), "AdamW")
record("fsdp-tensor-norm", fsdp(), "AdagradScalar", norm_scope="tensor")
halved = fully_shard(new_model().bfloat16(), mesh=MESH)
record("fsdp-master", halved, "AdamW", state_dtype="float32", master_weights=True)
record_mixed_placements()
record_unreduced_norm()
results = {
    "resumes": {resume: resumed_and_uninterrupted(*resume) for resume in SHARDED_RESUMES},
    "overflow": after_an_overflow_on_one_rank(),
    "sharded scaler": moves_under_sharded_grad_scaler(),
    "partial norms": refusals_of_a_partial_norm(),
    "replica": stochastically_rounded(Replicate()),
    "shard": stochastically_rounded(Shard(0)),
    "refusal": refusal_of_an_unsharded_checkpoint(),
}
(FOLDER / f"results.{RANK}").write_bytes(pickle.dumps(results))
dist.destroy_process_group()
end_sharded_rank()
