//! Errors as the exceptions of `sonoid.errors`.

use std::{error::Error as _, io, iter};

use pyo3::{import_exception, prelude::*};
use sonoid::{Error, adapt, audio, gmm};

import_exception!(sonoid.errors, AudioError);
import_exception!(sonoid.errors, ClosedSetError);
import_exception!(sonoid.errors, FileError);
import_exception!(sonoid.errors, FormatError);
import_exception!(sonoid.errors, InputError);
import_exception!(sonoid.errors, MissingFileError);
import_exception!(sonoid.errors, NoSpeechError);
import_exception!(sonoid.errors, NotEnrolledError);
import_exception!(sonoid.errors, OtherModelError);
import_exception!(sonoid.errors, OverwriteError);

pub(crate) type Result<T> = std::result::Result<T, Exception>;

/// What `?` makes of any error here.
pub(crate) struct Exception(PyErr);

pub(crate) fn invalid(message: impl ToString) -> Exception {
    Exception(InputError::new_err(message.to_string()))
}

impl From<Error> for Exception {
    fn from(error: Error) -> Self {
        let is_missing = iter::successors(error.source(), |&it| it.source())
            .filter_map(|it| it.downcast_ref::<io::Error>())
            .any(|it| it.kind() == io::ErrorKind::NotFound);
        let exception = match error {
            _ if is_missing => MissingFileError::new_err,
            Error::Audio(_) | Error::UnusableAudio { .. } => AudioError::new_err,
            Error::TooLittleSpeech { .. } => NoSpeechError::new_err,
            Error::NotEnrolled(_) | Error::EmptyGallery => NotEnrolledError::new_err,
            Error::ClosedSet { .. } => ClosedSetError::new_err,
            Error::InvalidGallery { .. } | Error::InvalidVoiceprint { .. } => FormatError::new_err,
            Error::OtherModel { .. } => OtherModelError::new_err,
            Error::WouldOverwrite { .. } => OverwriteError::new_err,
            Error::Io { .. } => FileError::new_err,
            _ => InputError::new_err,
        };
        Self(exception(error.to_string()))
    }
}

macro_rules! from_stages {
    ($($stage:ident),*) => {$(
        impl From<$stage::Error> for Exception {
            fn from(error: $stage::Error) -> Self {
                Error::from(error).into()
            }
        }
    )*};
}
from_stages!(adapt, audio, gmm);

impl From<PyErr> for Exception {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Exception> for PyErr {
    fn from(exception: Exception) -> Self {
        exception.0
    }
}
