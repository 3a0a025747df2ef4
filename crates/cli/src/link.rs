//! `eightbyte link`.

use crate::Outcome;

#[derive(clap::Args)]
pub struct Link {}

pub fn run(_: Link) -> Result<Outcome, String> {
    Err("`link` is not offered yet".to_owned())
}
