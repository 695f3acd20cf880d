//! Tests with the tiny models of `tests/data`.

mod network;
mod recognizer;

fn data(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
