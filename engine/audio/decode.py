"""From a file to a `Recording`."""

from pathlib import Path

import av
import numpy as np
import soxr

from engine.domain.errors import BadInput
from engine.domain.recording import RATE, Recording, SourceFormat


def decode(path: Path) -> Recording:
    try:
        with av.open(str(path)) as container:
            stream = container.streams.audio[0]
            planar = av.AudioResampler(format="fltp")
            blocks = [out.to_ndarray() for frame in container.decode(stream) for out in planar.resample(frame)]
            source = SourceFormat(container.format.name, stream.codec_context.name, stream.rate, stream.channels)
    except (av.FFmpegError, IndexError) as error:
        raise BadInput(path, "it holds no audio that can be decoded") from error
    return Recording((soxr.resample(np.concatenate(blocks, axis=1).mean(axis=0), source.rate, RATE),), source)
