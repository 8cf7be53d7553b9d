"""The parameters' shapes of two well-known models."""

Shape = tuple[int, ...]


def resnet50() -> list[Shape]:
    """161 tensors and 25,557,032 parameters."""
    shapes: list[Shape] = []

    def add_convolution(inputs: int, outputs: int, side: int) -> None:
        shapes.extend([(outputs, inputs, side, side), (outputs,), (outputs,)])  # with its norm

    add_convolution(3, 64, 7)
    channels = 64
    for width, blocks in (64, 3), (128, 4), (256, 6), (512, 3):
        for block in range(blocks):
            add_convolution(channels, width, 1)
            add_convolution(width, width, 3)
            add_convolution(width, 4 * width, 1)
            if block == 0:
                add_convolution(channels, 4 * width, 1)
            channels = 4 * width
    return [*shapes, (1000, channels), (1000,)]


def gpt2() -> list[Shape]:
    """148 tensors and 124,439,808 parameters."""
    width = 768
    norm = (width,)
    block = [norm, (width, 3 * width), (width, width), norm, (width, 4 * width), (4 * width, width)]
    shapes: list[Shape] = [(50257, width), (1024, width)]
    for weight in [*block * 12, norm]:
        shapes += [weight, weight[-1:]]
    return shapes
