"""Trains a speaker network on random two-second crops, on a CUDA GPU where there is one."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from engine.domain.arrays import Floats, Ints
from engine.domain.progress import Progress, silent
from engine.methods.training import losses
from engine.methods.training.design import Design
from engine.methods.training.muon import Muon
from engine.methods.training.network import SpeakerNetwork

_CROP_FRAMES = 200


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
    matrices = Muon(weight for weight in network.parameters() if weight.ndim > 1)
    others = [*(weight for weight in network.parameters() if weight.ndim == 1), *loss.parameters()]
    adam = torch.optim.AdamW(others, weight_decay=0.05)
    for step in range(design.steps):
        progress("Training the network", step, design.steps)
        done = step / design.steps
        banks, labels = crops.draw(design.batch)
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            embeddings = network(_masked(banks - banks.mean(1, keepdim=True), share=done / 2))
        network.zero_grad()
        loss.zero_grad()
        loss(embeddings.float(), labels, done).backward()
        pace = min((step + 1) / 10, 1, 1.5 * (1 - done))
        adam.param_groups[0]["lr"] = 0.01 * pace
        adam.step()
        matrices.step(0.02 * pace)
    trained: SpeakerNetwork = network.cpu().eval()
    return trained


class _Crops:
    """All of a speaker's clips lie end to end, so that a crop is one random offset."""

    def __init__(self, clips: Sequence[Floats], speakers: Ints, device: str) -> None:
        frames = np.bincount(speakers, [len(clip) for clip in clips]).astype(int)
        in_order = np.concatenate([clips[row] for row in np.argsort(speakers, kind="stable")])
        self._banks = torch.from_numpy(in_order).to(device)
        self._frames = torch.from_numpy(frames).to(device)
        self._starts = self._frames.cumsum(0) - self._frames
        self._steps = torch.arange(_CROP_FRAMES, device=device)

    def draw(self, batch: int) -> tuple[Tensor, Tensor]:
        """Speakers with little speech are drawn less often, but not in proportion."""
        speakers = torch.multinomial(self._frames.sqrt(), batch // 2, replacement=True).repeat(2)
        frames = self._frames[speakers, None]
        offsets = (torch.rand(frames.shape, device=frames.device) * frames).long()
        return self._banks[self._starts[speakers, None] + (offsets + self._steps) % frames].float(), speakers


def _masked(banks: Tensor, share: float) -> Tensor:
    """Hides a few bands and a few frames in this share of the crops (SpecAugment). Early on, it slows learning."""
    for axis, widest in ((1, 30), (2, 10)):
        size = banks.shape[axis]
        start, width, lot = torch.rand(3, len(banks), 1, device=banks.device)
        place = torch.arange(size, device=banks.device) - start * size
        banks = banks * ((place < 0) | (place >= width * widest) | (lot >= share)).unsqueeze(3 - axis)
    return banks
