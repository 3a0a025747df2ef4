//! `eightbyte check`.

use crate::Outcome;
use crate::args::Input;

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    pub input: Input,
}

pub fn run(_: Check) -> Result<Outcome, String> {
    Err("`check` is not offered yet".to_owned())
}
