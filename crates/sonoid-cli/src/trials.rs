//! Trial lists in the forms of VoxCeleb and Kaldi, and the files that they name.

use std::{
    collections::BTreeMap,
    fs::File,
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use crate::{inputs, text::shown};

const MAX_BYTES: u64 = 256 << 20;
/// Of several that fit equally well, the last is taken.
const DELIMITERS: [u8; 4] = *b" ;,\t";
/// The rows from which the delimiter is told.
const SAMPLE_ROWS: usize = 100;

#[derive(Serialize)]
pub(crate) struct Trial {
    #[serde(skip)]
    pub(crate) line: u64,
    pub(crate) first: String,
    pub(crate) second: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) target: Option<bool>,
}

struct Row {
    line: u64,
    fields: Vec<String>,
}

/// Which of a row's fields is its label.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Unlabelled,
    VoxCeleb,
    Kaldi,
}

pub(crate) fn read(list: &Path) -> Result<Vec<Trial>> {
    let text = if inputs::is_standard_input(list) {
        inputs::text(io::stdin(), MAX_BYTES)?
    } else {
        inputs::text(File::open(list)?, MAX_BYTES)?
    };
    // One kind of line ending, so that rows can be numbered by it.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let fit = |&delimiter: &u8| {
        let sample = Vec::from_iter(rows(&text, delimiter).take(SAMPLE_ROWS).flatten());
        let layouts: Vec<_> = sample.iter().filter_map(Row::layout).collect();
        let labelled = layouts.iter().filter(|&&it| it != Layout::Unlabelled);
        let has_header = sample.first().is_some_and(Row::is_header);
        (labelled.count(), has_header, layouts.len())
    };
    let delimiter = DELIMITERS.into_iter().max_by_key(fit).unwrap_or(b' ');

    let mut rows = rows(&text, delimiter).peekable();
    rows.next_if(|row| row.as_ref().is_ok_and(Row::is_header));
    let (mut trials, mut layout) = (Vec::new(), None);
    for row in rows {
        let row = row?;
        layout = layout.or(row.layout());
        let line = row.line;
        trials.push(layout.and_then(|it| row.trial(it)).with_context(|| {
            let expected = match layout {
                None => "`1 A B`, `A B target` or `A B`",
                Some(Layout::Unlabelled) => "`A B`, as above",
                Some(Layout::VoxCeleb) => "`1 A B` or `0 A B`, as above",
                Some(Layout::Kaldi) => "`A B target` or `A B nontarget`, as above",
            };
            format!("line {line} should be {expected}; quote a path that has spaces")
        })?);
    }
    ensure!(!trials.is_empty(), "it lists no trials");
    Ok(trials)
}

/// The rows that are neither blank nor comments, without their empty fields.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Row>> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let rows = reader.into_records().map(|record| {
        let record = record?;
        let (start, line) = record
            .position()
            .map_or((0, 0), |at| (at.byte(), at.line()));
        // A record's position is that of the blank lines before it.
        let before = text.as_bytes().iter().skip(start as usize);
        let blank_lines = before.take_while(|&&byte| byte == b'\n').count();
        let fields = record.iter().map(str::trim).filter(|it| !it.is_empty());
        Ok(Row {
            line: line + blank_lines as u64,
            fields: fields.map(Into::into).collect(),
        })
    });
    rows.filter(|row| !row.as_ref().is_ok_and(Row::is_remark))
}

impl Row {
    /// A comment needs a space after its `#`, or a spreadsheet's `#N/A` would pass for one.
    fn is_remark(&self) -> bool {
        let first = self.fields.first();
        first.is_none_or(|first| first == "#" || first.starts_with("# "))
    }

    fn is_header(&self) -> bool {
        let is_title = |field: &String| matches!(&*field.to_lowercase(), "label" | "targettype");
        self.fields.iter().any(is_title)
    }

    fn layout(&self) -> Option<Layout> {
        // Kaldi's utterances may be numbered, so a label in words comes before one in digits.
        let is_word = |field: &str| field.parse::<f64>().is_err();
        match &self.fields[..] {
            [_, _] => Some(Layout::Unlabelled),
            [_, _, last] if label(last).is_some() && is_word(last) => Some(Layout::Kaldi),
            [first, _, _] if label(first).is_some() => Some(Layout::VoxCeleb),
            [_, _, last] if label(last).is_some() => Some(Layout::Kaldi),
            _ => None,
        }
    }

    fn trial(self, layout: Layout) -> Option<Trial> {
        let (first, second, target) = match (layout, &self.fields[..]) {
            (Layout::Unlabelled, [first, second]) => (first, second, None),
            (Layout::VoxCeleb, [target, first, second])
            | (Layout::Kaldi, [first, second, target]) => (first, second, Some(label(target)?)),
            _ => return None,
        };
        Some(Trial {
            line: self.line,
            first: first.clone(),
            second: second.clone(),
            target,
        })
    }
}

fn label(field: &str) -> Option<bool> {
    match (field.parse::<f64>(), &*field.to_lowercase()) {
        (Ok(1.0), _) | (_, "target" | "true") => Some(true),
        (Ok(0.0), _) | (_, "nontarget" | "non-target" | "false") => Some(false),
        _ => None,
    }
}

/// The folder that a list's names start from.
pub(crate) struct Root<'a> {
    folder: &'a Path,
    /// The files of each folder that had to be listed, by their paths without an extension.
    listed: BTreeMap<PathBuf, BTreeMap<PathBuf, Vec<PathBuf>>>,
}

impl<'a> Root<'a> {
    pub(crate) fn new(folder: Option<&'a Path>) -> Self {
        Self {
            // Not the empty path, under which a file named `-` would be standard input.
            folder: folder.unwrap_or(Path::new(".")),
            listed: BTreeMap::new(),
        }
    }

    /// The file of this name, or as Kaldi's lists leave out extensions, the only one that adds one.
    pub(crate) fn find(&mut self, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        if path.is_file() {
            return Ok(path);
        }
        let parent = path.parent().unwrap_or(self.folder);
        let by_stem = self.listed.entry(parent.into()).or_insert_with(|| {
            let mut by_stem = BTreeMap::<_, Vec<_>>::new();
            for file in parent.read_dir().into_iter().flatten().flatten() {
                let file = file.path();
                by_stem
                    .entry(file.with_extension(""))
                    .or_default()
                    .push(file);
            }
            by_stem
        });
        match by_stem.get(&path).map(Vec::as_slice) {
            Some([only]) => Ok(only.clone()),
            Some([a, b, ..]) => bail!("{} could be {} or {}", shown(name), shown(a), shown(b)),
            _ => bail!(
                "there is no file {}; --root gives the folder that paths start from",
                shown(&path)
            ),
        }
    }
}
