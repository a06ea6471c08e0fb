"""FFTs of audio, radio and video: chains of steps on arrays, drop-ins for librosa and SciPy, and GStreamer's samples.

mel = Frames(frame_size=400, hop_size=160) | Fft() | Mel(bands=80, output="log10")
features = mel(samples, rate=16000)
"""

import importlib.util as _util

from ._axis import Axis
from ._tensor import Tensor, axes_of

__all__ = ["Axis", "Tensor", "axes_of"]

# The plugin installs the package without its extension, and then needs no NumPy.
if _util.find_spec("._native", __name__) is not None:
    from . import _steps
    from ._chain import Chain, Step
    from ._convolution import fftconvolve
    from ._kaldi import fbank
    from ._librosa import istft, melspectrogram, mfcc, stft
    from ._peaks import PeakTable
    from ._scipy import coherence, csd, spectrogram, welch
    from ._steps import *  # noqa: F403
    from ._stream import Stream

    __all__ += ["Chain", "PeakTable", "Step", "Stream"]
    __all__ += ["coherence", "csd", "fbank", "fftconvolve", "istft", "melspectrogram", "mfcc"]
    __all__ += ["spectrogram", "stft", "welch"]
    __all__ += _steps.__all__
else:

    def __getattr__(name: str) -> object:
        raise AttributeError(f"this cudaspectral has no {name!r}: for arrays, run `pip install .` in its source")
