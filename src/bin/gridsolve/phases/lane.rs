//! What one worker did during a recording. The command and the benchmarks in `benches/` share this file.

use std::time::Duration;

/// How much a lane keeps, beside its working time in each phase.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Detail {
    #[default]
    Totals,
    /// About this many [`Slice`]s at most, for a timeline. Short ones are merged.
    Slices(usize),
    /// Every mark with its time.
    #[allow(dead_code, reason = "only the schedule benchmarks ask for it")]
    Marks,
}

/// An event on one thread. `Serial`, `Fork` and `Task` nest, and each stays open until its `End`.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// The calling thread's own work, around everything else.
    Serial,
    /// Handing out tasks, and waiting for them.
    Fork,
    /// Tasks with the same key run one after another.
    Task(Option<u64>),
    /// The next task with this key depends on what the current task has done so far.
    Precedes(u64),
    End,
}

/// An unbroken period of work within one phase, or several short ones that were merged.
#[derive(Clone, Copy)]
pub struct Slice {
    pub phase: usize,
    pub start: Duration,
    pub end: Duration,
    /// Less than `end - start` if merging took in gaps.
    pub worked: Duration,
    /// How many periods were merged into it.
    pub parts: u64,
    /// Whether none of them was in a task.
    pub is_serial: bool,
}

#[derive(Default)]
pub struct Lane {
    detail: Detail,
    /// The marks that have not ended, with the innermost last.
    open: Vec<Mark>,
    /// When the innermost mark began or resumed.
    since: Duration,
    /// The working time in each phase, by the phase's index.
    worked: Vec<Duration>,
    /// Neighboring slices that are together shorter than this are merged.
    resolution: Duration,
    pub slices: Vec<Slice>,
    pub marks: Vec<(Mark, Duration)>,
}

impl Lane {
    pub fn new(detail: Detail) -> Self {
        Self { detail, ..Self::default() }
    }

    pub fn worked_in(&self, phase: usize) -> Duration {
        self.worked.get(phase).copied().unwrap_or_default()
    }

    pub fn mark(&mut self, mark: Mark, phase: usize, now: Duration) {
        if self.detail == Detail::Marks {
            self.marks.push((mark, now));
        }
        self.cut(phase, now);
        match mark {
            Mark::Precedes(_) => {}
            Mark::End => _ = self.open.pop(),
            _ => self.open.push(mark),
        }
    }

    /// Charges the time since the last mark or cut to `phase`, if the thread was working.
    pub fn cut(&mut self, phase: usize, now: Duration) {
        let start = std::mem::replace(&mut self.since, now);
        let is_serial = match self.open.last() {
            Some(Mark::Task(_)) if now > start => false,
            Some(Mark::Serial) if now > start => true,
            _ => return,
        };
        if self.worked.len() <= phase {
            self.worked.resize(phase + 1, Duration::ZERO);
        }
        self.worked[phase] += now - start;
        if let Detail::Slices(most) = self.detail {
            self.push_slice(Slice { phase, start, end: now, worked: now - start, parts: 1, is_serial }, most);
        }
    }

    fn push_slice(&mut self, slice: Slice, most: usize) {
        if !self.slices.last_mut().is_some_and(|last| last.absorb(&slice, self.resolution)) {
            self.slices.push(slice);
        }
        if self.slices.len() > most {
            // Any two neighbors that stay apart now span at least this, so about half of `most` are left.
            let resolution = slice.end * 4 / most as u32;
            self.slices.dedup_by(|next, slice| slice.absorb(next, resolution));
            self.resolution = resolution;
            // Slices of different phases never merge, so there may be more.
            self.detail = Detail::Slices(most.max(self.slices.len() * 3 / 2));
        }
    }
}

impl Slice {
    /// Merges `next` into this slice, if both are of one phase and together shorter than `resolution`.
    fn absorb(&mut self, next: &Self, resolution: Duration) -> bool {
        let fits = self.phase == next.phase && next.end - self.start < resolution;
        if fits {
            self.end = next.end;
            self.worked += next.worked;
            self.parts += next.parts;
            self.is_serial &= next.is_serial;
        }
        fits
    }
}
