"""Tiny data sets, in the layouts of the real ones."""

import gzip
import pickle
import struct

import numpy as np
from PIL import Image


def idx(array):
    header = struct.pack(f">4B{array.ndim}I", 0, 0, 8, array.ndim, *array.shape)
    return header + array.astype(np.uint8).tobytes()


def fashion_mnist(folder, packed=True):
    """A class is a brightness, so a few steps learn something."""
    random = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    for part, size in ("train", 192), ("t10k", 37):
        labels = random.integers(3, size=size)
        images = 80 * labels[:, None, None] + random.integers(90, size=(size, 28, 28))
        for name, array in ("images-idx3", images), ("labels-idx1", labels):
            path = folder / f"{part}-{name}-ubyte{'.gz' if packed else ''}"
            path.write_bytes(gzip.compress(idx(array)) if packed else idx(array))


def cifar_100(folder):
    random = np.random.default_rng(0)
    folder /= "cifar-100-python"
    folder.mkdir(parents=True)
    (folder / "meta").write_bytes(pickle.dumps({"fine_label_names": list(map(str, range(100)))}))
    for part, size in ("train", 10), ("test", 3):
        images = random.integers(256, size=(size, 3 * 32 * 32), dtype=np.uint8)
        labels = random.integers(100, size=size).tolist()
        (folder / part).write_bytes(pickle.dumps({"data": images, "fine_labels": labels}))


def imagenet(folder):
    """ImageNet has some grey images too."""
    random = np.random.default_rng(0)
    for part, size in ("train", 3), ("val", 1):
        for name, channels in ("n01440764", (3,)), ("n01443537", ()):
            (folder / part / name).mkdir(parents=True)
            for index in range(size):
                pixels = random.integers(256, size=(40, 56, *channels), dtype=np.uint8)
                Image.fromarray(pixels).save(folder / part / name / f"{index}.JPEG")


def wikitext_103(folder):
    random = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    for part, size in ("train", 104), ("valid", 26), ("test", 26):
        lines = (" ".join(f"wörd{n}" for n in random.zipf(1.5, size=9)) for _ in range(size))
        (folder / f"wiki.{part}.tokens").write_text("".join(f" {x} \n" for x in lines), "utf-8")


MAKERS = {
    "fashion-mnist": fashion_mnist,
    "cifar-100": cifar_100,
    "imagenet": imagenet,
    "wikitext-103": wikitext_103,
}
