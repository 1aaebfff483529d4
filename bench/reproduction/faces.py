"""A user's own face images."""

from pathlib import Path

import numpy as np
from PIL import Image

from .data import Data


def load_faces(folder: Path, least_images: int) -> Data:
    """Read one subfolder of images for each person, as grey levels at the size of the first image."""
    paths = sorted(
        path
        for path in folder.glob("*/**/*")
        if path.suffix.lower() in Image.registered_extensions() and not path.name.startswith(".")
    )
    people = np.array([path.relative_to(folder).parts[0] for path in paths])
    if len(set(people)) < 2:
        raise ValueError(f"{folder} must hold one subfolder of images for each of at least two people.")
    for person, count in zip(*np.unique(people, return_counts=True), strict=True):
        if count < least_images:
            raise ValueError(f"{folder / person} holds {count} images, but each person needs {least_images}.")
    images = [_read_grey(path) for path in paths]
    return np.array([np.ravel(image.resize(images[0].size)) for image in images], np.float64), people


def _read_grey(path: Path) -> Image.Image:
    with Image.open(path) as image:
        return image.convert("F")
