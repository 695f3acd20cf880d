//! A service that keeps one voiceprint for each user in SQLite, and has no gallery file.
//!
//! ```text
//! cargo run --release -p sonoid-sqlite-example
//! ```
//!
//! Run it from the repository's root. The database takes 800 MB in a temporary folder.

#![allow(clippy::print_stdout)]

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use rusqlite::Connection;
use sonoid::{Audio, Corpus, Gallery, Progress, Voiceprint};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const USERS: usize = 10_000;
const THREADS: usize = 2;
const CLAIMS_PER_THREAD: usize = 500;
/// The users take turns at the two voices of the samples.
const VOICES: [&str; 2] = ["john", "linda"];

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("users.db");
    let model = Gallery::pretrained()?;
    sign_up(&model, &path)?;

    // Every claim is made in john's voice, so half of them are false.
    let call = Audio::open("samples/test/john.flac")?;
    let (model, path, call) = (&model, &path, &call);
    let mut claims = Vec::new();
    thread::scope(|scope| {
        let spawn = |worker| scope.spawn(move || serve(model, path, call, worker));
        for worker in Vec::from_iter((0..THREADS).map(spawn)) {
            claims.extend(worker.join().expect("a worker does not panic")?);
        }
        Result::Ok(())
    })?;

    let is_right = |claim: &&Claim| claim.is_accepted == (voice(claim.user) == "john");
    let (right, all) = (claims.iter().filter(is_right).count(), claims.len());
    println!("{right} of {all} claims among {USERS} users decided rightly, on {THREADS} threads");
    let median = |time: fn(&Claim) -> Duration| {
        let mut times: Vec<_> = claims.iter().map(time).collect();
        *times.select_nth_unstable(all / 2).1
    };
    println!(
        "from the row to a gallery: {:.2?}",
        median(|claim| claim.lookup)
    );
    println!(
        "verifying the audio:       {:.2?}",
        median(|claim| claim.audio)
    );
    Ok(())
}

fn voice(user: usize) -> &'static str {
    VOICES[user % VOICES.len()]
}

fn sign_up(model: &Gallery, path: &Path) -> Result<()> {
    let mut enrolled = model.empty();
    enrolled.enroll_all(&Corpus::open("samples/enroll")?, Progress::SILENT)?;

    let mut database = Connection::open(path)?;
    let batch = database.transaction()?;
    batch.execute(
        "CREATE TABLE users (id INTEGER PRIMARY KEY, voiceprint BLOB NOT NULL)",
        (),
    )?;
    for user in 0..USERS {
        let bytes = enrolled.voiceprint(voice(user))?.to_bytes();
        batch.execute("INSERT INTO users VALUES (?, ?)", (user as i64, bytes))?;
    }
    Ok(batch.commit()?)
}

struct Claim {
    user: usize,
    is_accepted: bool,
    lookup: Duration,
    audio: Duration,
}

/// Threads share the model, and have a connection each.
fn serve(model: &Gallery, path: &Path, call: &Audio, worker: usize) -> Result<Vec<Claim>> {
    let database = Connection::open(path)?;
    let mut query = database.prepare("SELECT voiceprint FROM users WHERE id = ?")?;
    let claim = |number| {
        // A prime stride scatters the claims over the table.
        let user = (worker * CLAIMS_PER_THREAD + number) * 7_919 % USERS;
        let start = Instant::now();
        let bytes: Vec<u8> = query.query_row([user as i64], |row| row.get(0))?;
        let mut gallery = model.empty();
        gallery.insert("user", Voiceprint::from_bytes(&bytes)?)?;
        let lookup = start.elapsed();
        let is_accepted = gallery.verify("user", call)?.is_accepted();
        let audio = start.elapsed() - lookup;
        Ok(Claim {
            user,
            is_accepted,
            lookup,
            audio,
        })
    };
    (0..CLAIMS_PER_THREAD).map(claim).collect()
}
