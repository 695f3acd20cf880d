//! `listen`.

use std::{
    fs::File,
    io::{self, ErrorKind, Read},
};

use anyhow::{Context, Result, ensure};
use sonoid::{Gallery, IdentifyOptions, Listener};

use super::timeline::{COLUMNS, row, warn_if_closed_set};
use crate::{
    args::{Listen, RawFormat},
    inputs, output,
    table::Table,
    text::shown,
};

pub(super) fn run(args: &Listen, json: bool) -> Result<()> {
    let gallery = Gallery::load(&args.gallery)?;
    let options = args.judging.options_even_if_empty(&gallery)?;
    warn_if_closed_set(&gallery, &args.judging);
    match args.raw.zip(args.rate) {
        Some((format, rate)) => {
            let mut printer = Printer::new(&gallery, rate, options, json)?;
            let result = read_raw(args, format, &mut printer);
            printer.finish().and(result)
        }
        None => {
            let audio = args.reading.speech(&args.file)?;
            let mut samples = audio.samples()?;
            let mut printer = Printer::new(&gallery, samples.sample_rate(), options, json)?;
            let mut read = || {
                while let Some(piece) = samples.next_piece()?
                    && !output::is_closed()
                {
                    printer.push(piece, 1)?;
                }
                Ok(())
            };
            let result = read();
            audio.warnings().iter().for_each(output::warning);
            printer.finish().and(result)
        }
    }
}

/// Hands on whatever has arrived, without waiting for a buffer to fill.
fn read_raw(args: &Listen, format: RawFormat, printer: &mut Printer) -> Result<()> {
    let channels = usize::from(args.channels.unwrap_or(1));
    let channel = args.reading.channel.map(usize::from);
    ensure!(
        channel <= Some(channels),
        "--channel must be at most --channels, which is {channels}"
    );
    let mut input: Box<dyn Read> = match inputs::is_standard_input(&args.file) {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(&args.file).with_context(|| shown(&args.file))?),
    };
    let (mut buffer, mut bytes) = ([0; 8_192], Vec::new());
    while !output::is_closed() {
        match input.read(&mut buffer) {
            Ok(0) => break,
            Ok(length) => bytes.extend(&buffer[..length]),
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(error).context(shown(&args.file)),
        }
        let whole = bytes.len() - bytes.len() % (channels * format.bytes());
        let samples = format.decode(bytes.drain(..whole).as_slice());
        match channel {
            Some(channel) => {
                let own = samples.into_iter().skip(channel - 1).step_by(channels);
                printer.push(&Vec::from_iter(own), 1)?;
            }
            None => printer.push(&samples, channels)?,
        }
    }
    Ok(())
}

impl RawFormat {
    fn bytes(self) -> usize {
        match self {
            Self::S16le => 2,
            Self::F32le => 4,
            Self::Mulaw => 1,
        }
    }

    fn decode(self, bytes: &[u8]) -> Vec<f32> {
        let scaled = |sample: i16| f32::from(sample) / 32_768.0;
        match self {
            Self::S16le => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&it| scaled(i16::from_le_bytes(it)))
                .collect(),
            Self::F32le => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&it| f32::from_le_bytes(it))
                .collect(),
            Self::Mulaw => bytes.iter().map(|&it| scaled(expand_mu_law(it))).collect(),
        }
    }
}

/// G.711 stores the inverse of a sign, an exponent of three bits and a mantissa of four.
fn expand_mu_law(byte: u8) -> i16 {
    const BIAS: i16 = 132;
    let code = i16::from(!byte);
    let magnitude = ((8 * (code & 15) + BIAS) << ((code >> 4) & 7)) - BIAS;
    if code & 128 == 0 {
        magnitude
    } else {
        -magnitude
    }
}

/// Prints each turn as it ends. Standard output is flushed at the end of every line.
struct Printer {
    listener: Listener,
    /// `None` for JSON.
    table: Option<Table>,
}

impl Printer {
    fn new(gallery: &Gallery, rate: u32, options: IdentifyOptions, json: bool) -> Result<Self> {
        let listener = gallery.listen_with(rate, options)?;
        let mut table = (!json).then(|| Table::new(&COLUMNS));
        if let Some(table) = &mut table {
            table.make_room(&["0:00:00.0"; 2]);
            table.print_titles()?;
        }
        Ok(Self { listener, table })
    }

    fn push(&mut self, samples: &[f32], channels: usize) -> Result<()> {
        self.listener.push_interleaved(samples, channels)?;
        self.print()
    }

    fn finish(mut self) -> Result<()> {
        self.listener.end_turn()?;
        self.print()
    }

    fn print(&mut self) -> Result<()> {
        while let Some(turn) = self.listener.next_turn() {
            match &self.table {
                Some(table) => table.print_row(&row(&turn))?,
                None => output::json(&turn)?,
            }
        }
        Ok(())
    }
}
