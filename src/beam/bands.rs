//! One flood on many threads.
//!
//! The board is cut into bands of rows that fit the cache. One task at a time floods a band, with plain writes, and
//! mails the beams that leave it to the bands above and below.

use std::sync::Mutex;

use fearless_simd::dispatch;
use rayon::Scope;

use super::board::{Board, Lit};
use super::walk::{self, Beam, Ink};
use crate::Result;
use crate::parallel::lock;
use crate::progress::Watch;

/// The least height of a band, in strips of eight rows: most wires should end in the band where they began.
const BAND_STRIPS: usize = 16;
/// The least size of a band, in blocks, so that a narrow grid is not cut into crumbs.
const BAND_BLOCKS: usize = 8192;
/// Beams are mailed in batches of this many: enough to pay for the lock, few enough to start the neighbor early.
const LETTER: usize = 32;

/// Everything that `beam` lights. It must start a whole wire.
pub(super) fn flood(board: &Board, beam: Beam, watch: Watch) -> Result<Lit> {
    let mut words = Lit::new(board.blocks.len())?;
    let span = board.stride * BAND_STRIPS.max(BAND_BLOCKS.div_ceil(board.stride));
    if words.len() <= span {
        let mut ink = BandInk { words: &mut words, first: 0, leaving: Default::default(), send: |_, _: &mut _| () };
        dispatch!(board.level, _simd => walk::flood(board, &mut vec![beam], &mut ink));
    } else {
        let bands = words.chunks_mut(span).map(|words| Band { words: words.into(), mail: Mutex::default() }).collect();
        let flood = Flood { board, bands, span, watch };
        rayon::scope(|scope| flood.post(scope, beam.block() / span, &mut vec![beam]));
        watch.check()?;
    }
    Ok(words)
}

/// The number of lit tiles.
pub(super) fn count(board: &Board, lit: &Lit) -> u64 {
    dispatch!(board.level, _simd => lit.iter().map(|word| u64::from(word.count_ones())).sum())
}

struct Flood<'a> {
    board: &'a Board,
    bands: Vec<Band<'a>>,
    /// The blocks in each band but the last.
    span: usize,
    watch: Watch<'a>,
}

struct Band<'a> {
    words: Mutex<&'a mut [u64]>,
    mail: Mutex<Mail>,
}

#[derive(Default)]
struct Mail {
    beams: Vec<Beam>,
    /// A task is running or queued that will look at `beams` again.
    attended: bool,
}

impl Flood<'_> {
    fn post<'s>(&'s self, scope: &Scope<'s>, band: usize, beams: &mut Vec<Beam>) {
        let mut mail = lock(&self.bands[band].mail);
        mail.beams.append(beams);
        if !std::mem::replace(&mut mail.attended, true) {
            scope.spawn(move |scope| self.attend(scope, band));
        }
    }

    fn attend<'s>(&'s self, scope: &Scope<'s>, band: usize) {
        let mut words = lock(&self.bands[band].words);
        let send = |side: usize, beams: &mut _| self.post(scope, band + 2 * side - 1, beams);
        let mut ink = BandInk { words: &mut words, first: band * self.span, leaving: Default::default(), send };
        let mut pending = Vec::new();
        while self.watch.check().is_ok() {
            let mut mail = lock(&self.bands[band].mail);
            mail.attended = !mail.beams.is_empty();
            if !mail.attended {
                return;
            }
            std::mem::swap(&mut pending, &mut mail.beams);
            drop(mail);
            dispatch!(self.board.level, _simd => walk::flood(self.board, &mut pending, &mut ink));
            for (side, beams) in ink.leaving.iter_mut().enumerate().filter(|(_, beams)| !beams.is_empty()) {
                send(side, beams);
            }
        }
    }
}

struct BandInk<'a, F> {
    words: &'a mut [u64],
    /// The block that `words` begins with.
    first: usize,
    /// The beams bound for the band above, and for the band below.
    leaving: [Vec<Beam>; 2],
    send: F,
}

impl<F: Fn(usize, &mut Vec<Beam>)> Ink for BandInk<'_, F> {
    #[inline(always)]
    fn lit(&self, block: usize) -> Option<u64> {
        self.words.get(block.wrapping_sub(self.first)).copied()
    }

    #[inline(always)]
    fn paint(&mut self, block: usize, tiles: u64, _: u64) {
        self.words[block.wrapping_sub(self.first)] |= tiles;
    }

    #[inline(always)]
    fn hand_over(&mut self, beam: Beam) {
        let side = usize::from(beam.block() >= self.first);
        self.leaving[side].push(beam);
        if self.leaving[side].len() == LETTER {
            (self.send)(side, &mut self.leaving[side]);
        }
    }
}
