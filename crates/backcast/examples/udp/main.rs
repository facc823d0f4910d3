//! An authoritative server and a client on loopback, with 50 ms of delay each way and a tenth of the packets lost.
//!
//! The client aims at the middle of what it sees. The server rewinds to that view, so the shots hit, though the target
//! has long moved on. It runs for three seconds.
//!
//! Give it a file's name, and the server records the match there for `backcast replay` and `backcast diagnose`.

mod client;
mod link;
mod server;

use link::Link;
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::{env, fs::File, thread, time::Instant};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const TICKS_PER_SECOND: f64 = 60.0;
const MATCH_TICKS: u32 = 180;

/// How many ticks the client's picture trails the newest state, so that it has a state on each side despite losses.
const INTERPOLATION_DELAY: f64 = 4.0;

/// From the server, every tick.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct State {
    tick: u32,
    target: [f32; 3],
}

/// From the client.
#[derive(Serialize, Deserialize)]
enum Input {
    /// The state of this tick has just arrived.
    Ack(u32),
    /// The screen showed the states `from` and `to`, blended by `alpha`.
    Fire { aim: [f32; 3], from: u32, to: u32, alpha: f32 },
}

fn ticks_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * TICKS_PER_SECOND
}

fn main() -> Result<()> {
    let recording: Box<dyn Write> = match env::args_os().nth(1) {
        Some(path) => {
            Box::new(File::create_new(&path).map_err(|error| format!("cannot write {}: {error}", path.display()))?)
        }
        None => Box::new(io::sink()),
    };
    let (server_end, client_end) = Link::pair()?;
    let client = thread::spawn(|| client::run(client_end));
    let score = server::run(server_end, recording)?;
    let fired = client.join().expect("the client does not panic")?;

    println!("{fired} shots fired, {} arrived, {} with a plausible time", score.arrived, score.believed);
    println!("{} hit with rewinding; {} would have hit without", score.hits, score.hits_without_rewinding);
    assert!(score.believed > 0 && score.hits >= score.believed && score.hits > 2 * score.hits_without_rewinding);
    Ok(())
}
