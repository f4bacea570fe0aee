//! Limits on the work that evaluating one service's descriptor may take. Real descriptors need less than 1% of it.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

/// The maximum number of instructions that one template may execute.
pub const MAX_STEPS: u64 = 1_000_000;
/// The maximum number of names, values and operators in one expression or template. The limit is needed because
/// minijinja's compiler recurses once for each operator.
pub const MAX_TOKENS: usize = 4_000;
/// The maximum work for one descriptor. Each byte of output and each instruction counts as one unit.
const MAX_WORK: usize = 16 << 20;
/// The units of work that one expression, or one repetition of a block, costs.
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

    /// Returns a writer that collects output. It fails as soon as the output exceeds the budget.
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
