import subprocess
import sys


def test_diarizing_loads_no_slow_library():
    """Start-up is a third of the time that a few short calls take."""
    program = "import sys, engine.systems.catalogue, engine.systems.files; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "engine.diarization.diarizer" in loaded
    assert not {"scipy.signal", "scipy.stats", "sklearn", "librosa", "torch"} & set(loaded)
