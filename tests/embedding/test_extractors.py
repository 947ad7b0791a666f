import numpy as np
import pytest

from engine.audio.decode import decode
from engine.domain.progress import silent
from engine.domain.recording import RATE
from engine.embedding.features import mel_filters, power_spectra
from engine.embedding.mixture import Mixture
from engine.scoring.plda import unit
from engine.systems.install import campplus_extractor


@pytest.mark.parametrize("window", ["povey", "hamming"])
def test_filter_banks_equal_kaldis(window):
    import torch
    from torchaudio.compliance import kaldi

    samples = np.random.default_rng(0).standard_normal(RATE, dtype=np.float32)
    expected = kaldi.fbank(torch.from_numpy(samples)[None], num_mel_bins=80, window_type=window).numpy()
    assert np.log(power_spectra(samples, window) @ mel_filters()) == pytest.approx(expected, abs=0.01)


def test_the_mixture_finds_the_gaussians_that_made_the_data():
    rng = np.random.default_rng(0)
    frames = rng.permutation(np.r_[rng.normal(-3, 1, (3000, 1)), rng.normal(4, 0.5, (1000, 1))].astype(np.float32))
    mixture = Mixture.fit(frames, 2, rng)
    found = np.c_[mixture.means, mixture.variances, mixture.weights][np.argsort(mixture.means[:, 0])]
    assert found == pytest.approx(np.array([[-3, 1, 0.75], [4, 0.25, 0.25]]), abs=0.07)


@pytest.mark.parametrize("name", ["builtin", "campplus"])
def test_an_embedding_follows_the_speaker_and_not_the_level_or_the_batch(name, shared, system, request):
    extractor = system.extractor
    if name == "campplus":
        extractor = campplus_extractor(request.getfixturevalue("campplus_checkpoint"), silent).load()
    one, other = (
        decode(shared / f"data/speech/librispeech/{file}.opus").channels[0] for file in ("ls163-122947", "ls27-123349")
    )
    clips = [one[: 8 * RATE], one[-8 * RATE :], other[: 8 * RATE]]
    first, again, stranger = unit(extractor.embed(clips))
    assert first @ again > first @ stranger + 0.1
    assert unit(extractor.embed([0.05 * clips[0]]))[0] == pytest.approx(first, abs=1e-3)
