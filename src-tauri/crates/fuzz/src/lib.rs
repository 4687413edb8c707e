//! Seeded mutation tests for parsers: no input may cause a panic, overflow the stack, or take more memory than allowed.
//! `HOTPROOF_FUZZ=N` runs N times as many rounds.

mod memory;
mod mutation;

use std::{
    env, fs,
    io::{Seek, Write},
    panic,
    path::PathBuf,
    thread,
};

pub use memory::MIB;

/// Half of what the backend's threads have.
const STACK_BYTES: usize = 8 * MIB;

pub struct Fuzz {
    pub name: &'static str,
    pub rounds: usize,
    /// The most that one input may have allocated at a time.
    pub memory: usize,
}

impl Fuzz {
    /// `parse` says whether it accepted its input. It must accept every seed and some mutants, or little was tested.
    pub fn bytes(&self, seeds: &[impl AsRef<[u8]>], parse: impl Fn(&[u8]) -> bool + Sync) {
        let seeds: Vec<&[u8]> = seeds.iter().map(AsRef::as_ref).collect();
        let rounds = self.rounds * env::var("HOTPROOF_FUZZ").map_or(1, |it| it.parse().expect("a number of times"));
        // Written before each round, since an overflow of the stack leaves no time for it afterwards.
        let prefix = format!("hotproof-fuzz-{}-", self.name);
        let (mut file, path) = tempfile::NamedTempFile::with_prefix(prefix).unwrap().keep().unwrap();
        println!("The input that failed is in {}.", path.display());
        let accepted = on_own_stack(|| {
            let mut attempt = |input: &[u8]| {
                file.rewind().and_then(|()| file.write_all(input)).unwrap();
                file.set_len(input.len() as u64).unwrap();
                memory::within(self.memory, || parse(input))
            };
            seeds.iter().for_each(|seed| assert!(attempt(seed), "a seed was refused"));
            let mut random = fastrand::Rng::with_seed(1);
            (0..rounds).filter(|_| attempt(&mutation::mutant(&seeds, &mut random))).count()
        });
        assert!(accepted * 100 > rounds, "only {accepted} of {rounds} mutants were accepted");
        drop(file);
        fs::remove_file(path).unwrap();
    }

    pub fn text(&self, seeds: &[impl AsRef<[u8]>], parse: impl Fn(&str) -> bool + Sync) {
        self.bytes(seeds, |bytes| parse(&String::from_utf8_lossy(bytes)));
    }
}

/// Runs one input under the same bounds.
pub fn bounded<T: Send>(memory: usize, parse: impl FnOnce() -> T + Send) -> T {
    on_own_stack(|| memory::within(memory, parse))
}

/// A program of the JDK that makes real seeds.
pub fn jdk_tool(name: &str) -> PathBuf {
    let home = env::var_os("HOTPROOF_TEST_JDK17").expect("HOTPROOF_TEST_JDK17 must name a JDK 17. `npm test` sets it.");
    PathBuf::from(home).join("bin").join(name)
}

/// `body` after its length, as our own protocols send it.
pub fn framed(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32).to_be_bytes(), body].concat()
}

fn on_own_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let running = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).unwrap();
        running.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}
