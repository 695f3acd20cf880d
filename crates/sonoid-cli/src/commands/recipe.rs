//! Recipes by name and in files.

use std::{fs::File, path::Path};

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use sonoid::Recipe;

use crate::{
    inputs, output,
    table::{Column::Left, Table},
    text::shown,
};

const MAX_BYTES: u64 = 64 << 20;

#[derive(Serialize)]
struct Preset {
    recipe: &'static str,
    needs_training: bool,
}

pub(super) fn run(name: Option<&Path>, json: bool) -> Result<()> {
    if let Some(name) = name {
        let recipe = find(name)?;
        return output::either(json, &recipe, serde_json::to_string_pretty(&recipe)?);
    }
    let mut rows = Vec::new();
    for (name, recipe) in Recipe::presets() {
        let needs_training = recipe.needs_training() && recipe != Recipe::default();
        if json {
            output::json(&Preset {
                recipe: name,
                needs_training,
            })?;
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
    let text = inputs::text(file, MAX_BYTES)?;
    serde_json::from_str(&text).map_err(|error| {
        if error.is_syntax() {
            return anyhow!("{error}; JSON has no comments, trailing commas or NaN");
        }
        error.into()
    })
}

/// What to call a recipe in messages.
pub(super) fn name(recipe: &Recipe) -> &'static str {
    match recipe {
        #[cfg(feature = "onnx")]
        Recipe::Onnx(_) => "onnx",
        _ => recipe.preset_name().unwrap_or("custom"),
    }
}
