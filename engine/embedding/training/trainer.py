"""Trains a speaker network on random two-second crops, on a CUDA GPU where there is one."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from engine.domain.arrays import Floats, Ints
from engine.domain.progress import Progress, silent
from engine.embedding.training import losses
from engine.embedding.training.design import Design
from engine.embedding.training.network import SpeakerNetwork

_CROP_FRAMES = 200
_SPLICES = 4
_SPLICE_REACH_FRAMES = 300


def train_network(
    clips: Sequence[Floats], speakers: Ints, design: Design, progress: Progress = silent
) -> SpeakerNetwork:
    """`clips` are log filter banks, and `speakers` numbers each clip's speaker from 0."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    crops = _Crops(clips, speakers, device)
    layout = torch.channels_last if device == "cuda" else torch.contiguous_format  # the former can crash on a CPU
    network = SpeakerNetwork(design).to(device, memory_format=layout)  # type: ignore[call-overload]
    loss = losses.BY_NAME[design.loss](design.dimensions, int(speakers.max()) + 1).to(device)
    optimiser = torch.optim.AdamW([*network.parameters(), *loss.parameters()], weight_decay=0.2, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=design.steps, pct_start=0.15)
    for step in range(design.steps):
        progress("Training the network", step, design.steps)
        banks, labels = crops.draw(design.batch)
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            embeddings = network(_masked(banks - banks.mean(1, keepdim=True)))
        optimiser.zero_grad()
        loss(embeddings.float(), labels, step / design.steps).backward()
        optimiser.step()
        schedule.step()
    trained: SpeakerNetwork = network.cpu().eval()
    return trained


class _Crops:
    """All of a speaker's clips lie end to end. A crop is spliced from nearby scraps, so no sentence is learned."""

    def __init__(self, clips: Sequence[Floats], speakers: Ints, device: str) -> None:
        frames = np.bincount(speakers, [len(clip) for clip in clips]).astype(int)
        in_order = np.concatenate([clips[row] for row in np.argsort(speakers, kind="stable")])
        self._banks = torch.from_numpy(in_order).to(device)
        self._frames = torch.from_numpy(frames).to(device)
        self._starts = self._frames.cumsum(0) - self._frames
        self._steps = torch.arange(_CROP_FRAMES // _SPLICES, device=device)

    def draw(self, batch: int) -> tuple[Tensor, Tensor]:
        """Speakers with little speech are drawn less often, but not in proportion."""
        speakers = torch.multinomial(self._frames.sqrt(), batch // 2, replacement=True).repeat(2)
        frames = self._frames[speakers, None]
        offsets = (torch.rand(frames.shape, device=frames.device) * frames).long()
        starts = offsets + torch.randint(_SPLICE_REACH_FRAMES, (len(speakers), _SPLICES), device=frames.device)
        rows = (starts[..., None] + self._steps).flatten(1) % frames
        return self._banks[self._starts[speakers, None] + rows].float(), speakers


def _masked(banks: Tensor) -> Tensor:
    """Hides a few bands and a few frames of each crop (SpecAugment)."""
    for axis, widest in ((1, 30), (2, 10), (2, 10)):
        size = banks.shape[axis]
        start, width = torch.rand(2, len(banks), 1, device=banks.device)
        place = torch.arange(size, device=banks.device) - start * size
        banks = banks * ((place < 0) | (place >= width * widest)).unsqueeze(3 - axis)
    return banks
