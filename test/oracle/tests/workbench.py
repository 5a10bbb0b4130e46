"""The model of the build that is under test."""

import functools
from pathlib import Path

from ..harness.model import Model, build_folder


@functools.cache
def model() -> Model:
    return Model(Path(build_folder(), "oracle-work"))
