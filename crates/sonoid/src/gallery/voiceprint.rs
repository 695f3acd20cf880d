//! Voiceprints apart from their gallery.

use std::{fmt, path::Path, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sonoid_core::{Archive, ArchiveWriter, Source};

use super::{Gallery, Speaker, register::Member, summary::StoredSummary};
use crate::{ArchiveKind, Error, Fingerprint, GalleryFault, Persistent, Result};

/// Of a voiceprint's bytes and of an export, as `docs/format.md` describes them.
pub(super) const VERSION: u64 = 1;
const OWNER: &str = "0";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    version: u64,
    kind: ArchiveKind,
    model: Fingerprint,
    voiceprint: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    summary: Option<StoredSummary>,
}

/// One speaker's voiceprint as a value, to keep in a database or to put into another gallery.
///
/// It knows its model but does not hold it, and holds no name and no audio. It is personal data.
///
/// ```
/// # #[cfg(all(feature = "files", feature = "pretrained"))] {
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples")).unwrap();
/// use sonoid::{Audio, Gallery, Voiceprint};
///
/// let mut gallery = Gallery::pretrained()?;
/// gallery.enroll("john", &Audio::open("enroll/john/1.flac")?)?;
/// let bytes = gallery.voiceprint("john")?.to_bytes();
///
/// let mut claim = gallery.empty();
/// claim.insert("john", Voiceprint::from_bytes(&bytes)?)?;
/// assert!(claim.verify("john", &Audio::open("test/john.flac")?)?.is_accepted());
/// # }
/// # Ok::<(), sonoid::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Voiceprint {
    model: Fingerprint,
    /// Only the model can make sense of the arrays, so they stay as they are stored.
    bytes: Arc<[u8]>,
}

impl Voiceprint {
    /// The inverse of [`to_bytes`](Self::to_bytes). The values are checked by
    /// [`Gallery::insert`], which has the model.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidVoiceprint`], which tells damaged, cut-off, foreign and newer bytes apart.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(Self {
            model: parse(&bytes.into())?.1.model,
            bytes: bytes.into(),
        })
    }

    /// Its bytes, with a format version and a checksum. Equal voiceprints give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.bytes.to_vec()
    }

    /// The [fingerprint](Gallery::fingerprint) of the model that made it.
    pub fn model(&self) -> Fingerprint {
        self.model
    }
}

impl fmt::Debug for Voiceprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Voiceprint")
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}

impl<R: Persistent> Gallery<R> {
    /// Identifies the model by its content: the recipe and all that was trained, but neither the
    /// calibration nor the speakers. Voiceprints move only between galleries that agree in it.
    ///
    /// # Errors
    ///
    /// If the recogniser cannot be stored.
    pub fn fingerprint(&self) -> Result<Fingerprint> {
        if let Some(&known) = self.fingerprint.get() {
            return Ok(known);
        }
        let found = self.recognizer.to_record()?.fingerprint();
        Ok(*self.fingerprint.get_or_init(|| found))
    }

    /// A copy of a speaker's voiceprint.
    ///
    /// # Errors
    ///
    /// If the name is not enrolled.
    pub fn voiceprint(&self, name: &str) -> Result<Voiceprint> {
        let (model, mut archive) = (self.fingerprint()?, ArchiveWriter::default());
        let (voiceprint, summary) = self.store(name, OWNER, &mut archive)?;
        let manifest = Manifest {
            version: VERSION,
            kind: ArchiveKind::Voiceprint,
            model,
            voiceprint,
            summary,
        };
        let bytes = archive.into_bytes(&manifest)?.into();
        Ok(Voiceprint { model, bytes })
    }

    /// Enrols a speaker from a voiceprint. It scores, and takes more audio, as it did where it was
    /// made.
    ///
    /// # Errors
    ///
    /// [`Error::OtherModel`] if another model made it, and [`Error::AlreadyEnrolled`] if the name
    /// has a different voiceprint: [`remove`](Self::remove) that first. Also if its values are not
    /// valid, the name is not, or the gallery is full.
    pub fn insert(&mut self, name: &str, voiceprint: Voiceprint) -> Result<Speaker> {
        self.check_model(voiceprint.model)?;
        let source = Source::from(&*voiceprint.bytes);
        let (mut archive, manifest) = parse(&source)?;
        let member = self.restore((manifest.voiceprint, manifest.summary), OWNER, &mut archive);
        let member = member.map_err(invalid(ArchiveKind::Voiceprint, None))?;
        Ok(self
            .adopt(vec![(self.voiceprints.spelling(name), member)])?
            .remove(0))
    }

    /// Enrols every speaker of another gallery: all of them, or none. The calibration stays this
    /// gallery's.
    ///
    /// # Errors
    ///
    /// As [`insert`](Self::insert).
    pub fn merge(&mut self, other: &Self) -> Result<Vec<Speaker>> {
        self.check_model(other.fingerprint()?)?;
        let respelt = |(name, member): (&Arc<str>, &Member<_>)| {
            let name = match other.voiceprints.has_namesake(name) {
                true => Arc::clone(name),
                false => self.voiceprints.spelling(name),
            };
            (name, member.clone())
        };
        self.adopt(other.voiceprints.iter().map(respelt).collect())
    }

    pub(super) fn check_model(&self, found: Fingerprint) -> Result<()> {
        let expected = self.fingerprint()?;
        if found != expected {
            return Err(Error::OtherModel { found, expected });
        }
        Ok(())
    }

    /// Adds all of some voiceprints of this model, whose names differ, or none.
    fn adopt(&mut self, speakers: Vec<(Arc<str>, Member<R::Voiceprint>)>) -> Result<Vec<Speaker>> {
        self.admit(speakers.iter().map(|(name, _)| name))?;
        let content = |voiceprint| {
            let record = self.recognizer.voiceprint_to_record(voiceprint);
            record.map(|record| record.fingerprint())
        };
        for (name, new) in &speakers {
            if let Some(old) = self.voiceprints.exact(name)
                && content(&old.voiceprint)? != content(&new.voiceprint)?
            {
                return Err(Error::AlreadyEnrolled(name.to_string()));
            }
        }
        let put = |(name, member)| self.put(name, member);
        Ok(speakers.into_iter().map(put).collect())
    }
}

fn parse<'a>(source: &'a Source<'a>) -> Result<(Archive<'a>, Manifest)> {
    let kind = ArchiveKind::Voiceprint;
    let (archive, manifest, _) =
        Archive::read(source, kind, VERSION).map_err(invalid(kind, None))?;
    Ok((archive, manifest))
}

/// Whatever a stage finds wrong with stored values, it is the bytes that are at fault.
pub(super) fn invalid(wanted: ArchiveKind, path: Option<&Path>) -> impl Fn(Error) -> Error + Copy {
    move |error| {
        let fault = match error {
            Error::Io { .. } => return error,
            Error::InvalidGallery { fault, .. } => fault,
            other => GalleryFault::Damaged(other.to_string()),
        };
        let path = path.map(Into::into);
        Error::InvalidVoiceprint {
            path,
            wanted,
            fault,
        }
    }
}
