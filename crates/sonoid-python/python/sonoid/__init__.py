"""Tells who is speaking, even in noise.

>>> gallery = Gallery.pretrained()
>>> speaker = gallery.enroll("ada", "ada.flac")
>>> gallery.identify("call.mp3").speaker
'ada'

Start at `Gallery`. `GaussianMixture` is the fast mixture under it, and `sonoid.dask` spreads work
over machines.
"""

from ._native import VERSION, Gallery, Listener, Voiceprint, features, recipes
from .errors import (
    AudioError,
    ClosedSetError,
    ConvergenceWarning,
    FileError,
    FormatError,
    InputError,
    MissingFileError,
    NoSpeechError,
    NotEnrolledError,
    OtherModelError,
    OverwriteError,
    SonoidError,
    SonoidWarning,
)
from .mixture import GaussianMixture, Statistics
from .results import Candidate, Identification, Speaker, Timeline, Turn, Verification

__version__ = VERSION

__all__ = [
    "AudioError",
    "Candidate",
    "ClosedSetError",
    "ConvergenceWarning",
    "FileError",
    "FormatError",
    "Gallery",
    "GaussianMixture",
    "Identification",
    "InputError",
    "Listener",
    "MissingFileError",
    "NoSpeechError",
    "NotEnrolledError",
    "OtherModelError",
    "OverwriteError",
    "SonoidError",
    "SonoidWarning",
    "Speaker",
    "Statistics",
    "Timeline",
    "Turn",
    "Verification",
    "Voiceprint",
    "features",
    "recipes",
]
