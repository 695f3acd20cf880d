//! What the fuzz targets share.

use arbitrary::Arbitrary;
use serde_json::{Value, json};
use sonoid::Audio;

/// The rate of the clips in `samples/`.
pub const SAMPLE_RATE: u32 = 16_000;

/// The synthetic speech in `samples/{name}.flac`.
pub fn speech(name: &str) -> Vec<f32> {
    let path = format!("{}/../samples/{name}.flac", env!("CARGO_MANIFEST_DIR"));
    Audio::open(path).unwrap().to_vec().unwrap().0
}

/// A change to one place in valid settings. Mutated text would seldom parse, and wholly random
/// settings would seldom pass their checks.
#[derive(Arbitrary, Debug)]
pub struct JsonEdit {
    place: u16,
    change: Change,
}

#[derive(Arbitrary, Debug)]
enum Change {
    Add(i8),
    Whole(Whole),
    Real(Real),
    Wide(f64),
    Flip,
    Null,
    Text(String),
    Shorten,
    Lengthen(u8),
    CopyOf(u16),
}

/// A count that is often small or at the end of its type's range.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Whole {
    Byte(u8),
    Short(u16),
    PowerOfTwo(u8),
    BelowPowerOfTwo(u8),
}

impl Whole {
    pub fn get(self) -> u64 {
        match self {
            Self::Byte(value) => value.into(),
            Self::Short(value) => value.into(),
            Self::PowerOfTwo(exponent) => 1 << (exponent % 64),
            Self::BelowPowerOfTwo(exponent) => u64::MAX >> (exponent % 64),
        }
    }
}

/// A number that is often round, tiny or huge.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Real {
    Hundredths(i8),
    PowerOfTwo(i8),
    MinusPowerOfTwo(i8),
    Any(f32),
}

impl Real {
    pub fn get(self) -> f32 {
        match self {
            Self::Hundredths(value) => f32::from(value) / 100.0,
            Self::PowerOfTwo(exponent) => f32::from(exponent).exp2(),
            Self::MinusPowerOfTwo(exponent) => -f32::from(exponent).exp2(),
            Self::Any(value) => value,
        }
    }
}

/// Makes each of `edits` in turn.
pub fn edit_json(root: &mut Value, edits: &[JsonEdit]) {
    for edit in edits.iter().take(8) {
        let mut pointers = Vec::new();
        list_pointers(root, String::new(), &mut pointers);
        let pointer = |place: u16| &pointers[usize::from(place) % pointers.len()];
        let old = root.pointer(pointer(edit.place)).unwrap();
        let new = match (&edit.change, old) {
            (Change::Add(step), Value::Number(number)) => match number.as_u64() {
                Some(whole) => json!(whole.wrapping_add_signed((*step).into())),
                None => json!(number.as_f64().map(|real| real + f64::from(*step))),
            },
            (Change::Whole(whole), _) => json!(whole.get()),
            (Change::Real(real), _) => json!(real.get()),
            (Change::Wide(real), _) => json!(real),
            (Change::Flip, Value::Bool(flag)) => json!(!flag),
            (Change::Null, _) => Value::Null,
            (Change::Text(text), _) => json!(text),
            (Change::Shorten, Value::Array(items)) => json!(items.get(1..)),
            (Change::Lengthen(more), Value::Array(items)) => {
                let length = items.len() + usize::from(more % 4);
                items.iter().cycle().take(length).cloned().collect()
            }
            (Change::CopyOf(place), _) => root.pointer(pointer(*place)).unwrap().clone(),
            _ => continue,
        };
        *root.pointer_mut(pointer(edit.place)).unwrap() = new;
    }
}

fn list_pointers(value: &Value, pointer: String, pointers: &mut Vec<String>) {
    for (key, child) in value.as_object().into_iter().flatten() {
        let key = key.replace('/', "~1");
        list_pointers(child, format!("{pointer}/{key}"), pointers);
    }
    for (index, child) in value.as_array().into_iter().flatten().enumerate() {
        list_pointers(child, format!("{pointer}/{index}"), pointers);
    }
    pointers.push(pointer);
}
