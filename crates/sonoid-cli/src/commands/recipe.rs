//! Recipes by name and in files.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::json;
use sonoid::Recipe;

use crate::{
    output,
    table::{Column::Left, Table},
    text::shown,
};

const MAX_BYTES: u64 = 64 << 20;

pub(super) fn run(name: Option<&Path>, json: bool) -> Result<()> {
    if let Some(name) = name {
        let recipe = find(name)?;
        return output::either(json, &recipe, serde_json::to_string_pretty(&recipe)?);
    }
    let mut rows = Vec::new();
    for (name, recipe) in Recipe::presets() {
        let needs_training = recipe.needs_training() && recipe != Recipe::default();
        if json {
            output::json(&json!({ "recipe": name, "needs_training": needs_training }))?;
        }
        let command = if needs_training { "train" } else { "enroll" };
        rows.push([name.to_owned(), format!("sonoid {command}")]);
    }
    if !json {
        Table::print(&[Left("RECIPE"), Left("STARTS WITH")], &rows)?;
    }
    Ok(())
}

/// The preset of this name, or else the recipe in this file.
pub(super) fn find(name: &Path) -> Result<Recipe> {
    if let Some(preset) = name.to_str().and_then(Recipe::preset) {
        return Ok(preset);
    }
    let file = File::open(name).with_context(|| {
        let presets: Vec<_> = Recipe::presets().map(|(name, _)| name).collect();
        let presets = presets.join(", ");
        format!(
            "{} is no preset ({presets}) and no recipe file",
            shown(name)
        )
    })?;
    read(file).with_context(|| format!("{}: not a recipe", shown(name)))
}

fn read(file: File) -> Result<Recipe> {
    let mut bytes = Vec::new();
    let length = file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(length as u64 <= MAX_BYTES, "it is over {MAX_BYTES} bytes");
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    serde_json::from_str(&text).map_err(|error| {
        if error.is_syntax() {
            return anyhow!("{error}; JSON has no comments, trailing commas or NaN");
        }
        error.into()
    })
}

/// What to call a recipe in messages.
pub(super) fn name(recipe: &Recipe) -> &'static str {
    recipe.preset_name().unwrap_or("custom")
}
