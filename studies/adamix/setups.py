"""The four experiments. The paper gives no settings but ImageNet's 90 epochs: the rest are ours."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch

from . import data, models


@dataclass(frozen=True)
class Recipe:
    """What decides a run's result, beside its data, optimizer, lr and seed."""

    epochs: int
    tuning_epochs: int
    batch_size: int  # over all ranks
    evaluations: int  # per epoch
    sgd_lr: float  # a first guess
    adam_lr: float  # a first guess
    l2: float
    decoupled_decay: float
    warm_up: float = 0.05  # of the steps; lr then falls to 0 along half a cosine
    examples: int | None = None  # at most so many from each split


@dataclass(frozen=True)
class Setup:
    title: str
    authors: str  # of the data
    read: Callable[[Path], data.Splits]
    model: Callable[[int], models.Model]
    classes: int  # of the real data
    shape: tuple[int, ...]  # of one input
    recipe: Recipe
    thresholds: tuple[float, ...]  # of validation accuracy, in percent
    usual_folder: Path | None = None
    decodes_images: bool = False

    def random_batch(self, size: int, classes: int, device: torch.device) -> models.Batch:
        if len(self.shape) == 1:  # words, and the word after each
            words = torch.randint(classes, (2, size, *self.shape), device=device)
            return words[0], words[1]
        images = torch.randn(size, *self.shape, device=device)
        return images, torch.randint(classes, (size,), device=device)


SETUPS = {
    "fashion-mnist": Setup(
        "A small residual network on Fashion-MNIST",
        "Han Xiao, Kashif Rasul and Roland Vollgraf",
        data.fashion_mnist,
        models.small_resnet,
        classes=10,
        shape=(1, 28, 28),
        recipe=Recipe(
            epochs=5,
            tuning_epochs=5,
            batch_size=128,
            evaluations=5,
            sgd_lr=0.2,
            adam_lr=1e-2,
            l2=0,
            decoupled_decay=0.05,
        ),
        thresholds=(88, 90),
        usual_folder=Path("/usr/share/datasets/fashion-mnist"),
    ),
    "cifar-100": Setup(
        "ResNet-18 on CIFAR-100",
        "Alex Krizhevsky, Vinod Nair and Geoffrey Hinton",
        data.cifar_100,
        models.resnet18_for_small_images,
        classes=100,
        shape=(3, 32, 32),
        recipe=Recipe(
            epochs=200,
            tuning_epochs=50,
            batch_size=128,
            evaluations=1,
            sgd_lr=0.1,
            adam_lr=1e-3,
            l2=5e-4,
            decoupled_decay=0.05,
        ),
        thresholds=(60, 70),
        decodes_images=True,
    ),
    "imagenet": Setup(
        "ResNet-50 on ImageNet",
        "Olga Russakovsky, Jia Deng and others",
        data.imagenet,
        models.resnet50,
        classes=1000,
        shape=(3, 224, 224),
        recipe=Recipe(
            epochs=90,
            tuning_epochs=15,
            batch_size=256,
            evaluations=1,
            sgd_lr=0.1,
            adam_lr=1e-3,
            l2=1e-4,
            decoupled_decay=0.05,
        ),
        thresholds=(65, 73),
        decodes_images=True,
    ),
    "wikitext-103": Setup(
        "A Transformer on WikiText-103",
        "Stephen Merity, Caiming Xiong, James Bradbury and Richard Socher",
        data.wikitext,
        models.Transformer,
        classes=267_735,
        shape=(data.CONTEXT,),
        recipe=Recipe(
            epochs=10,
            tuning_epochs=2,
            batch_size=64,
            evaluations=4,
            sgd_lr=0.1,
            adam_lr=5e-4,
            l2=0,
            decoupled_decay=0.1,
        ),
        thresholds=(30, 35),
    ),
}
