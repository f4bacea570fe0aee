//! How much work one service's descriptor may cause. Real ones need less than a hundredth of it.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

/// The instructions of one template.
pub const MAX_STEPS: u64 = 1_000_000;
/// The names, values and operators of one expression or template. The compiler recurses once for each operator.
pub const MAX_TOKENS: usize = 4_000;
/// Each byte of a result and each instruction counts as one.
const MAX_WORK: usize = 16 << 20;
/// What one expression, or one repetition of a block, counts as.
pub const EVALUATION: usize = 200;

#[derive(Default)]
pub struct Budget(AtomicUsize);

impl Budget {
    pub fn spend(&self, work: usize) -> io::Result<()> {
        if self.0.fetch_add(work, Ordering::Relaxed) + work > MAX_WORK {
            return Err(io::Error::other("the descriptor is past its limit of work: it repeats or yields too much"));
        }
        Ok(())
    }

    /// Collects a result, and stops one that is too large before it is whole.
    pub fn output(&self) -> Output<'_> {
        Output { budget: self, bytes: Vec::new() }
    }
}

pub struct Output<'a> {
    budget: &'a Budget,
    pub bytes: Vec<u8>,
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.budget.spend(bytes.len())?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
