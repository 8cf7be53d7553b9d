"""The networks, each with its loss."""

import torch
from torch import nn
from torchvision.models import resnet

from .data import CONTEXT

Batch = tuple[torch.Tensor, torch.Tensor]


class Model(nn.Module):  # type: ignore[misc, unused-ignore]
    """Called on inputs and targets, it gives the mean cross-entropy."""

    skips_parameters = False

    def judge(self, inputs: torch.Tensor, targets: torch.Tensor) -> Batch:
        """The summed cross-entropy, and the number of right answers."""
        raise NotImplementedError


class Classifier(Model):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network.to(memory_format=torch.channels_last)

    def forward(self, inputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        return nn.functional.cross_entropy(self.network(inputs), targets)

    def judge(self, inputs: torch.Tensor, targets: torch.Tensor) -> Batch:
        logits = self.network(inputs)
        loss = nn.functional.cross_entropy(logits, targets, reduction="sum")
        return loss, (logits.argmax(1) == targets).sum()


def small_resnet(classes: int) -> Model:
    """A stem that halves the image, then three of ResNet's basic blocks."""

    def halving_block(width: int) -> nn.Module:
        shortcut = nn.Sequential(resnet.conv1x1(width, 2 * width, 2), nn.BatchNorm2d(2 * width))
        return resnet.BasicBlock(width, 2 * width, stride=2, downsample=shortcut)

    stem = resnet.conv3x3(1, 16, stride=2), nn.BatchNorm2d(16), nn.ReLU(inplace=True)
    blocks = resnet.BasicBlock(16, 16), halving_block(16), halving_block(32)
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, classes)
    return Classifier(nn.Sequential(*stem, *blocks, *head))


def resnet18_for_small_images(classes: int) -> Model:
    """ImageNet's stem would leave 8 of the 32 pixels."""
    network = resnet.resnet18(num_classes=classes)
    network.conv1, network.maxpool = resnet.conv3x3(3, 64), nn.Identity()
    return Classifier(network)


def resnet50(classes: int) -> Model:
    return Classifier(resnet.resnet50(num_classes=classes))


class Transformer(Model):
    """Predicts each next word. The words are numbered from the most frequent, for the softmax."""

    skips_parameters = True  # the softmax of the rare words, in a batch that has none

    def __init__(self, classes: int, width: int = 512, layers: int = 6) -> None:
        super().__init__()
        self.words, self.places = nn.Embedding(classes, width), nn.Embedding(CONTEXT, width)
        for embedding in self.words, self.places:
            nn.init.normal_(embedding.weight, std=0.02)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, 8, 4 * width, batch_first=True, norm_first=True)
            for _ in range(layers)
        )
        self.norm = nn.LayerNorm(width)
        cutoffs = sorted({max(1, classes // 16), max(1, classes // 4)})
        self.softmax = nn.AdaptiveLogSoftmaxWithLoss(width, classes, cutoffs)

    def features(self, inputs: torch.Tensor) -> torch.Tensor:
        length = inputs.shape[1]
        mask = nn.Transformer.generate_square_subsequent_mask(length, inputs.device)
        hidden = self.words(inputs) + self.places.weight[:length]
        for layer in self.layers:
            hidden = layer(hidden, mask, is_causal=True)
        return self.norm(hidden).flatten(0, 1)

    def forward(self, inputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        return self.softmax(self.features(inputs), targets.flatten()).loss

    def judge(self, inputs: torch.Tensor, targets: torch.Tensor) -> Batch:
        features, targets = self.features(inputs), targets.flatten()
        # A block at a time, since a prediction may need the probability of every word.
        guesses = torch.cat([self.softmax.predict(block) for block in features.split(CONTEXT)])
        return -self.softmax(features, targets).output.sum(), (guesses == targets).sum()
