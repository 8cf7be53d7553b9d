"""What truestep.watch, at its defaults, adds to a ResNet-18 training step on a CPU."""

import argparse
import copy
import inspect
import time
from statistics import median

import torch
import torchvision  # type: ignore[import-not-found, unused-ignore]
import truestep


class Job:
    def __init__(self, model: torch.nn.Module) -> None:
        self.model, self.optimizer = model, torch.optim.AdamW(model.parameters(), fused=True)
        self.whole: list[float] = []
        self.in_optimizer: list[float] = []

    def step(self, images: torch.Tensor, labels: torch.Tensor) -> None:
        start = time.perf_counter()
        self.optimizer.zero_grad()
        torch.nn.functional.cross_entropy(self.model(images), labels).backward()
        middle = time.perf_counter()
        self.optimizer.step()
        end = time.perf_counter()
        self.whole.append(end - start)
        self.in_optimizer.append(end - middle)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=8, help="images in a step")
    parser.add_argument("--size", type=int, default=224, help="an image's side, in pixels")
    parser.add_argument("--periods", type=int, default=1, help="each has one sampled window")
    arguments = parser.parse_args()
    batch, size = arguments.batch, arguments.size
    if batch < 2 or size < 1 or arguments.periods < 1:
        parser.error("--batch must be at least 2, and --size and --periods at least 1")
    steps = arguments.periods * inspect.signature(truestep.watch).parameters["every"].default

    torch.manual_seed(0)
    plain = Job(torchvision.models.resnet18())
    watched = Job(copy.deepcopy(plain.model))

    def take_turns(count: int) -> None:
        for step in range(count):
            data = torch.randn(batch, 3, size, size), torch.randint(1000, (batch,))
            for job in (watched, plain) if step % 2 else (plain, watched):
                job.step(*data)

    take_turns(2)  # allocates
    with truestep.watch(watched.model) as w:
        take_turns(steps)
    w.report().assert_ok()
    if w.report().data["optimizers"][0]["steps"] != steps:
        raise SystemExit("the watch must see each step of the watched run, and none of the other")
    if not all(map(torch.equal, plain.model.parameters(), watched.model.parameters())):
        raise SystemExit("the watched run's weights differ from the plain run's")

    # The watch works only inside step(), so the difference there is free of the passes' noise.
    added = [a - b for a, b in zip(watched.in_optimizer[2:], plain.in_optimizer[2:], strict=True)]
    base = sum(plain.whole[2:])
    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads, fused AdamW")
    print(f"{steps} steps of {batch} images, {size} x {size}; the weights are bit-identical\n")
    print("| Measure | Value |\n|---|---|")
    print(f"| A plain step | {1e3 * base / steps:.0f} ms |")
    print(f"| Added to the median step | {1e3 * median(added):.1f} ms |")
    print(f"| Added to the slowest, which ends a window | {1e3 * max(added):.0f} ms |")
    print(f"| Overhead, from the time in step() | {sum(added) / base:.2%} |")
    print(f"| Overhead, from whole steps | {sum(watched.whole[2:]) / base - 1:.2%} |")


if __name__ == "__main__":
    main()
