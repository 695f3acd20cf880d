"""Exceptions and warnings. Each message is complete by itself."""


class SonoidError(Exception):
    """The base of all exceptions here."""


class InputError(SonoidError, ValueError):
    """A setting, a name or an array is out of range, or there is too little data."""


class AudioError(SonoidError, ValueError):
    """A recording or a folder of them cannot be read."""


class NoSpeechError(SonoidError, ValueError):
    """A recording holds too little speech to enrol or embed."""


class NotEnrolledError(SonoidError, LookupError):
    """Nobody of this name is enrolled, or nobody at all."""


class ClosedSetError(SonoidError):
    """The gallery can rank speakers, but cannot accept or reject one."""


class FormatError(SonoidError, ValueError):
    """A gallery or a voiceprint is damaged, cut off, of a later release, or none at all."""


class OtherModelError(SonoidError, ValueError):
    """A voiceprint or a gallery is sound, but belongs to another model."""


class FileError(SonoidError, OSError):
    """A gallery file cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A recording, a gallery file or a folder does not exist."""


class OverwriteError(FileError, FileExistsError):
    """Saving would destroy something that the gallery has not seen."""


class SonoidWarning(UserWarning):
    """A reason to doubt a result, or a part of the input that was left out of it."""


class ConvergenceWarning(UserWarning):
    """A mixture was still improving when it reached `max_iter`."""
