//! Times jobs in turn, so that a change in the machine's speed touches them all alike.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use eightbyte_conformance::tools::Scratch;

/// Rounds go on for this long, within these bounds.
const PATIENCE: Duration = Duration::from_millis(700);
const ROUNDS: std::ops::RangeInclusive<usize> = 3..=41;

pub type Job<'a> = Box<dyn Fn() + 'a>;

/// A program with its arguments, run in the scratch folder. `eightbyte` is the release build.
pub struct Line<'a> {
    scratch: &'a Scratch,
    words: Vec<String>,
}

impl<'a> Line<'a> {
    pub fn new(scratch: &'a Scratch, line: &str) -> Self {
        let mut words: Vec<_> = line.split_whitespace().map(str::to_owned).collect();
        if words[0] == "eightbyte" {
            let release = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("release");
            words[0] = release.join("eightbyte").display().to_string();
        }
        Self { scratch, words }
    }

    fn run(&self, before: &[&str]) {
        let words: Vec<_> =
            before.iter().copied().chain(self.words.iter().map(String::as_str)).collect();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(self.scratch.path());
        let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
        // `diff` exits with 1 when it finds something.
        assert!(
            status.is_ok_and(|status| matches!(status.code(), Some(0 | 1))),
            "{words:?} failed"
        );
    }

    pub fn job(&self) -> Job<'_> {
        Box::new(|| self.run(&[]))
    }

    /// The most resident memory, in MB.
    pub fn peak(&self) -> f64 {
        self.run(&["time", "--quiet", "--format=%M", "--output=peak"]);
        let text =
            std::fs::read_to_string(self.scratch.path().join("peak")).expect("time's output");
        text.trim().parse::<f64>().expect("a number of KiB") * 1024.0 / 1e6
    }
}

/// Each job's median time, in milliseconds.
pub fn medians(jobs: &[Job<'_>]) -> Vec<f64> {
    let (start, mut times) = (Instant::now(), vec![Vec::new(); jobs.len()]);
    for round in 0..*ROUNDS.end() {
        if round >= *ROUNDS.start() && start.elapsed() > PATIENCE * jobs.len() as u32 {
            break;
        }
        for (job, times) in jobs.iter().zip(&mut times) {
            let start = Instant::now();
            job();
            times.push(start.elapsed());
        }
    }
    times.iter_mut().for_each(|times| times.sort());
    times.iter().map(|times| times[times.len() / 2].as_secs_f64() * 1e3).collect()
}
