"""Each data set, from its usual layout. Nothing is downloaded, and the folder is only read."""

import copy
import csv
import gzip
import pickle
import tempfile
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.utils.data import Subset, TensorDataset
from torchvision import datasets, transforms
from truestep import InputError

from .memory import is_out_of_memory

CONTEXT = 256  # words
Dataset = Any


class Splits(NamedTuple):
    train: Dataset
    validation: Dataset
    test: Dataset
    classes: int

    def at_most(self, examples: int | None) -> "Splits":
        if examples is None:
            return self
        train, validation, test = (Subset(part, _shuffled(part)[:examples]) for part in self[:3])
        return Splits(train, validation, test, self.classes)


def _shuffled(dataset: Dataset) -> list[int]:
    """In one order for every run."""
    order = torch.randperm(len(dataset), generator=torch.Generator().manual_seed(0))
    return list(order.tolist())


def _hold_out(augmented: Dataset, plain: Dataset, one_in: int) -> tuple[Dataset, Dataset]:
    """Training and validation data, from two views of the same examples."""
    order = _shuffled(plain)
    held = max(1, len(order) // one_in)
    return Subset(augmented, order[held:]), Subset(plain, order[:held])


def _find(folder: Path, inner: tuple[str, ...], names: tuple[str, ...]) -> Path:
    """Users name the folder of the files, or the one that they unpacked them in."""
    for place in (folder, *(folder / name for name in inner)):
        for name in names:
            if (place / name).exists():
                return place / name
    also = f", or in its {' or '.join(inner)}" if inner else ""
    raise InputError(f"there is no {' or '.join(names)} in {folder}{also}")


@contextmanager
def _reading(path: Path, remedy: str = "") -> Iterator[None]:
    damage = EOFError, KeyError, RuntimeError, TypeError, ValueError, pickle.PickleError, zlib.error
    try:
        yield
    except (OSError, AssertionError, *damage) as error:
        if is_out_of_memory(error):
            raise
        cause = str(error) or "its contents are wrong"
        raise InputError(f"cannot read {path}: {cause}{remedy}") from error


def _check_labels(folder: Path, images: int, labels: list[int], classes: int) -> None:
    if images != len(labels):
        raise InputError(f"{folder} has {len(labels)} labels for {images} images")
    if strays := set(labels) - set(range(classes)):
        raise InputError(
            f"{folder} has the label {strays.pop()}; the classes are 0 to {classes - 1}"
        )


def _read_idx(folder: Path, name: str, read: Callable[[str], torch.Tensor]) -> torch.Tensor:
    path = _find(folder, ("FashionMNIST/raw", "raw"), (name, f"{name}.gz"))
    with _reading(path), tempfile.NamedTemporaryFile() as unpacked:
        if path.suffix != ".gz":
            return read(str(path))
        unpacked.write(gzip.decompress(path.read_bytes()))
        unpacked.flush()
        return read(unpacked.name)


def fashion_mnist(folder: Path) -> Splits:
    """By Han Xiao, Kashif Rasul and Roland Vollgraf, of Zalando Research. MIT licence."""

    def read(part: str) -> Dataset:
        images = _read_idx(folder, f"{part}-images-idx3-ubyte", datasets.mnist.read_image_file)
        labels = _read_idx(folder, f"{part}-labels-idx1-ubyte", datasets.mnist.read_label_file)
        _check_labels(folder, len(images), labels.tolist(), classes=10)
        return TensorDataset(images.unsqueeze(1).float().div_(127.5).sub_(1), labels)

    train = read("train")
    return Splits(*_hold_out(train, train, one_in=6), read("t10k"), classes=10)


def _as_tensor(*first: object) -> Any:
    return transforms.Compose([*first, transforms.ToTensor(), transforms.Normalize(0.5, 0.25)])


class _Cifar100(datasets.CIFAR100):  # type: ignore[misc, unused-ignore]
    """Without torchvision's checksums, so that a part of the data will do."""

    base_folder = ""
    train_list = (("train", None),)
    test_list = (("test", None),)
    meta = datasets.CIFAR100.meta | {"md5": None}


def cifar_100(folder: Path) -> Splits:
    root = _find(folder, ("cifar-100-python",), ("meta",)).parent
    for name in "train", "test":
        _find(root, (), (name,))
    augment = _as_tensor(transforms.RandomCrop(32, padding=4), transforms.RandomHorizontalFlip())
    with _reading(root):
        augmented = _Cifar100(root, transform=augment)
        plain = _Cifar100(root, transform=_as_tensor())
        test = _Cifar100(root, train=False, transform=_as_tensor())
    for part in plain, test:
        _check_labels(root, len(part.data), part.targets, len(part.classes))
    return Splits(*_hold_out(augmented, plain, one_in=10), test, len(test.classes))


def _load_image(path: str) -> Any:
    with _reading(Path(path), "; replace it, since a study keeps its number of examples"):
        return datasets.folder.pil_loader(path)


def _image_folder(path: Path, transform: object) -> Dataset:
    with _reading(path):
        return datasets.ImageFolder(path, transform, loader=_load_image)


def _unsorted_images(images: Path, table: Path, like: Dataset) -> Dataset:
    """Kaggle's copy has the classes of val/ in a table."""
    if not table.exists():
        raise InputError(f"{images} needs a folder for each class, or their list in {table}")
    test = copy.copy(like)
    with _reading(table), table.open(encoding="utf-8-sig", newline="") as lines:
        rows = [(row["ImageId"], row["PredictionString"] or "") for row in csv.DictReader(lines)]
        test.samples = [
            (f"{images / name}.JPEG", like.class_to_idx[boxes.partition(" ")[0]])
            for name, boxes in sorted(rows)
        ]
    if strays := {path for path, _ in test.samples} ^ set(map(str, images.glob("*.JPEG"))):
        raise InputError(f"only one of {images} and {table} has {Path(min(strays)).name}")
    return test


def imagenet(folder: Path) -> Splits:
    """The test labels are not public, so val/ is the test set, and 1% of train/ validates."""
    train, val = (_find(folder, ("ILSVRC/Data/CLS-LOC",), (name,)) for name in ("train", "val"))
    centre = _as_tensor(transforms.Resize(256), transforms.CenterCrop(224))
    plain = _image_folder(train, centre)
    augmented = copy.copy(plain)
    augmented.transform = _as_tensor(
        transforms.RandomResizedCrop(224), transforms.RandomHorizontalFlip()
    )
    if any(path.is_dir() for path in val.iterdir()):
        test = _image_folder(val, centre)
    else:
        test = _unsorted_images(val, folder / "LOC_val_solution.csv", plain)
    if strays := set(plain.classes) ^ set(test.classes):
        raise InputError(f"only one of train/ and val/ in {folder} has the class {min(strays)}")
    return Splits(*_hold_out(augmented, plain, one_in=100), test, len(test.classes))


def _words(path: Path) -> Iterator[str]:
    with _reading(path), path.open(encoding="utf-8-sig") as lines:
        for line in lines:
            yield from line.split()
            yield "<eos>"


def wikitext(folder: Path) -> Splits:
    """Consecutive blocks of words. A last, shorter block is left out."""
    paths = [
        _find(folder, ("wikitext-103",), (f"wiki.{part}.tokens",))
        for part in ("train", "valid", "test")
    ]
    counts = Counter(_words(paths[0]))
    counts.setdefault("<unk>", 0)
    index = {word: rank for rank, (word, _) in enumerate(counts.most_common())}
    unknown = index["<unk>"]

    def read(path: Path) -> Dataset:
        indices = array("q", (index.get(word, unknown) for word in _words(path)))
        if len(indices) <= CONTEXT:
            raise InputError(f"{path} has {len(indices)} words; a block needs {CONTEXT + 1}")
        blocks = torch.frombuffer(indices, dtype=torch.int64).unfold(0, CONTEXT + 1, CONTEXT)
        return TensorDataset(blocks[:, :-1], blocks[:, 1:])

    train, validation, test = map(read, paths)
    return Splits(train, validation, test, len(index))
