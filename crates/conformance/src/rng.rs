//! Seeded choices.

pub struct Rng(fastrand::Rng);

impl Rng {
    /// A stream that depends on `seed` and on `EIGHTBYTE_SEED`.
    pub fn new(seed: u64) -> Self {
        let moved = std::env::var("EIGHTBYTE_SEED")
            .map_or(0, |text| text.parse::<u64>().expect("EIGHTBYTE_SEED is a number"));
        Self::fixed(seed.wrapping_add(moved << 32))
    }

    /// A stream that depends on `seed` alone.
    pub fn fixed(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.u64(..bound as u64) as usize
    }

    /// From `low` to `high`, both included.
    pub fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high - low + 1)
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }
}
