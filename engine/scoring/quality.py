"""Measured conditions as the terms that scoring and calibration depend on. Rows are `Conditions.as_row()`."""

import numpy as np

from engine.domain.arrays import Floats
from engine.domain.errors import OutsideValidation
from engine.domain.voiceprints import MIN_SPEECH_S, WIDEBAND_HZ, Conditions

SPEECH, SNR, BANDWIDTH, CLIPPED = range(4)
CONSTANT, BREVITY, NOISE, WIDEBAND, MUFFLING, CLIPPING = range(6)
LONGEST_CREDITED_S = 50.0
"""Validation goes no further, so more speech than this earns no more confidence."""
_HARMLESS_CLIPPING = 0.01


def quality_terms(conditions: Floats) -> Floats:
    """Each lies between 0 and about 1."""
    speech, snr, bandwidth, clipped = conditions.T
    terms = [
        np.ones(len(conditions)),
        np.sqrt(MIN_SPEECH_S / np.minimum(speech, LONGEST_CREDITED_S)),
        np.exp(-np.maximum(snr, -5) / 10),
        bandwidth > WIDEBAND_HZ,
        np.clip((3400 - bandwidth) / 1000, 0, 1.5),
        np.sqrt(4 * clipped),
    ]
    return np.stack(terms, axis=1, dtype=np.float32)


def check_covered(conditions: Conditions, validated: Floats) -> None:
    """Refuses conditions that are worse, in any respect, than all of `validated`."""
    least, most = validated.min(axis=0), validated.max(axis=0)
    if conditions.snr_db < least[SNR]:
        found = f"a signal-to-noise ratio of {conditions.snr_db:.1f} dB"
        raise OutsideValidation(found, f"{least[SNR]:.1f} dB and above")
    if conditions.bandwidth_hz < least[BANDWIDTH]:
        found = f"a band that ends at {conditions.bandwidth_hz:,.0f} Hz"
        raise OutsideValidation(found, f"{least[BANDWIDTH]:,.0f} Hz and above")
    if conditions.clipped_share > (limit := max(most[CLIPPED], _HARMLESS_CLIPPING)):
        raise OutsideValidation(
            f"{100 * conditions.clipped_share:.1f} % of samples clipped", f"up to {100 * limit:.1f} %"
        )
