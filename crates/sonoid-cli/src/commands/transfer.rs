//! `export` and `import`.

use std::collections::BTreeMap;

use anyhow::Result;
use sonoid::{Error, Gallery};

use super::speakers;
use crate::{
    args::{Export, Import},
    destination,
    text::shown,
};

pub(super) fn export(args: &Export, json: bool) -> Result<()> {
    destination::check_folder(&args.out)?;
    let gallery = Gallery::load(&args.gallery)?;
    gallery.export(&args.names, &args.out)?;
    let exported = speakers::named(&gallery, &args.names)?;
    speakers::print(&exported, json)
}

pub(super) fn import(args: &Import, json: bool) -> Result<()> {
    destination::check_folder(&args.gallery)?;
    // A file that does not load is reported when it is imported.
    let create = || match args.files.iter().find_map(|file| Gallery::load(file).ok()) {
        Some(gallery) => Ok(gallery.empty()),
        None => Gallery::pretrained(),
    };
    let imported = Gallery::update_or_create(&args.gallery, create, |gallery| {
        if let Some(limit) = args.max_speakers {
            gallery.set_speaker_limit(limit);
        }
        let mut imported = BTreeMap::new();
        for file in &args.files {
            let speakers = gallery.import(file).map_err(|error| {
                let advice = match error {
                    Error::OtherModel { .. } => "",
                    Error::AlreadyEnrolled(_) => " with another voiceprint; rename or remove one",
                    other => return other,
                };
                Error::Custom(format!("{}: {error}{advice}", shown(file)).into())
            })?;
            imported.extend(speakers.into_iter().map(|it| (it.name().to_owned(), it)));
        }
        Ok(imported)
    })?;
    speakers::print(&Vec::from_iter(imported.into_values()), json)
}
