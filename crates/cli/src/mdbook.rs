//! `eightbyte mdbook`.

use crate::Outcome;

#[derive(clap::Args)]
pub struct Mdbook {}

pub fn run(_: Mdbook) -> Result<Outcome, String> {
    Err("`mdbook` is not offered yet".to_owned())
}
