//! Encoded bytes to frames.
//!
//! Symphonia does the decoding. Around it, this module finds where each container really ends,
//! so that tags and joined files are read rightly, and one that is cut off or damaged says so.
//!
//! ```text
//! Input -> sniff -> wav, aiff, caf, sphere -> Blocks + Decoder -> Parts
//!                -> framing, mp4 -> Demuxer -> Track + Decoder -> Parts
//! ```

mod aiff;
mod blocks;
mod caf;
mod codec;
mod demux;
mod framing;
mod input;
mod mp4;
#[cfg(feature = "opus")]
mod opus;
mod sniff;
mod sphere;
mod tags;
mod track;
mod wav;

use std::fs::{self, File};
use std::io::{self, Read};
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex};

use self::input::Input;
use self::sniff::Format;
use self::track::Track;
use crate::Cause;
use crate::samples::Selection;
use crate::source::{Chunk, Source, Tracks};

type Result<T, E = Cause> = std::result::Result<T, E>;
type Opener = Box<dyn FnOnce() -> io::Result<Input> + Send>;

/// Where the bytes of a recording are.
#[derive(Clone)]
pub(crate) enum Encoded {
    File(Arc<Path>),
    Bytes(Arc<[u8]>),
    Once(Arc<Mutex<Option<Opener>>>),
}

impl Encoded {
    pub(crate) fn file(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        // The working directory may have changed by the time of reading.
        let path = std::path::absolute(path)?;
        if metadata.is_file() {
            Ok(Self::File(path.into()))
        } else if metadata.is_dir() {
            Err(io::ErrorKind::IsADirectory.into())
        } else {
            // Opening a named pipe waits for its writer, so that is put off too.
            Ok(Self::once(|| File::open(path).map(Input::stream)))
        }
    }

    pub(crate) fn reader(reader: impl Read + Send + 'static) -> Self {
        Self::once(|| Ok(Input::stream(reader)))
    }

    fn once(open: impl FnOnce() -> io::Result<Input> + Send + 'static) -> Self {
        Self::Once(Arc::new(Mutex::new(Some(Box::new(open)))))
    }

    pub(crate) fn decode(&self, selection: &Selection) -> Result<Box<dyn Source>> {
        let mut input = match self {
            Self::File(path) => Input::file(path)?,
            Self::Bytes(bytes) => Input::stream(io::Cursor::new(bytes.clone())),
            Self::Once(slot) => {
                let open = slot.lock().ok().and_then(|mut slot| slot.take());
                open.ok_or(Cause::AlreadyRead)?()?
            }
        };
        if input.peek(1)?.is_empty() {
            return Err(Cause::Empty);
        }
        let format = sniff::first(&mut input)?.ok_or(Cause::NotAudio)?;
        Ok(Box::new(Parts {
            part: Some(guarded(|| open(format, input, selection))?),
            selection: selection.clone(),
        }))
    }
}

/// Whether the file starts like audio, supported or not.
pub(crate) fn holds_audio(path: &Path) -> Result<bool> {
    Ok(sniff::first(&mut Input::file(path)?)?.is_some())
}

/// The containers that Symphonia reads for us.
#[derive(Clone, Copy, PartialEq)]
enum Container {
    Adts,
    Caf,
    Flac,
    Matroska,
    Mp4,
    Mpeg,
    Ogg,
}

/// One container's worth of a file.
trait Part: Source {
    /// The input after this part, once it has been read to its end.
    fn into_rest(self: Box<Self>) -> Option<Input>;
}

fn open(format: Format, input: Input, selection: &Selection) -> Result<Box<dyn Part>> {
    let limits = &selection.limits;
    Ok(match format {
        Format::Wav => Box::new(wav::open(input, limits)?),
        Format::Aiff => Box::new(aiff::open(input, limits)?),
        Format::Caf => caf::open(input, selection)?,
        Format::Sphere => Box::new(sphere::open(input, limits)?),
        Format::Demuxed(container) => Box::new(Track::open(container, input, selection)?),
        Format::Unsupported(name) => return Err(Cause::Unsupported(name.into())),
    })
}

/// The parts of a file, one after another: there are several if files were chained or joined.
struct Parts {
    part: Option<Box<dyn Part>>,
    selection: Selection,
}

impl Source for Parts {
    fn read(&mut self, unwanted: u64, chunk: &mut Chunk) -> Result<bool> {
        guarded(|| {
            let Some(mut part) = self.part.take() else {
                return Ok(false);
            };
            if part.read(unwanted, chunk)? {
                self.part = Some(part);
            } else if let Some(mut rest) = part.into_rest()
                && let Some((format, follows_damage)) = sniff::next(&mut rest)?
            {
                match open(format, rest, &self.selection) {
                    Err(Cause::CutOff) => chunk.ended_early = true,
                    part => {
                        self.part = Some(part?);
                        chunk.is_damaged = mem::take(&mut chunk.ended_early) || follows_damage;
                    }
                }
            }
            Ok(self.part.is_some())
        })
    }

    fn declared_frames(&self) -> Option<u64> {
        self.part.as_ref()?.declared_frames()
    }

    fn tracks(&self) -> Tracks {
        self.part.as_ref().map_or(Tracks::ONE, |part| part.tracks())
    }
}

/// Turns a decoder's panic on hostile data into an error. The decoder is dropped with it.
fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Cause::malformed("the decoder failed on this data")))
}

/// The unsigned integer in at most eight bytes, most significant first.
fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |n, &byte| n << 8 | u64::from(byte))
}

/// The unsigned integer in at most eight bytes, least significant first.
fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |n, &byte| n << 8 | u64::from(byte))
}
