//! `eightbyte diff`.

use crate::Outcome;
use crate::args::Input;

#[derive(clap::Args)]
pub struct Diff {
    #[command(flatten)]
    pub input: Input,
}

pub fn run(_: Diff) -> Result<Outcome, String> {
    Err("`diff` is not offered yet".to_owned())
}
