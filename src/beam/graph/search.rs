//! Strong components of the wires, by a path-based search with no recursion that stops short at the core.
//!
//! The graph is never built: a wire is walked when the search first meets it. Every wire of the base is reached from
//! the core, so one that also reaches the core belongs to it. When the search meets the core, all the base wires on its
//! stack therefore join it, and their other successors need no visit.

use fearless_simd::dispatch;

use super::wires::{Lead, Registry};
use crate::beam::board::{Board, Lit, Spot};
use crate::beam::{bands, walk};
use crate::progress::Watch;
use crate::{Result, memory, parallel};

/// The wire, and the component, that stands for leaving the grid. It is the root of the forest.
pub(super) const OUTSIDE: u32 = 0;
/// The wire, and the component, that stands for the whole core.
pub(super) const CORE: u32 = 1;
/// The component of a wire that is still on the stack.
const OPEN: u32 = u32::MAX;
/// More than any path of wires weighs, so that whatever reaches the core hangs under it.
const CORE_WEIGHT: u64 = 1 << 62;
/// How far a common ancestor is looked for. Finding none only loosens a bound.
const CLIMB: usize = 32;
/// The fewest starts that repay a search of their own, and the most searches: each may have to keep the same wires.
const LEAST_SHARE: usize = 512;
const MOST_SEARCHES: usize = 8;

/// A large strong component, and the base: all that it lights.
pub(super) struct Core {
    /// A splitter on each of the wires that were known to belong when it was chosen.
    seeds: Vec<Spot>,
    pub base: Lit,
    pub tiles: u64,
}

impl Core {
    #[inline(always)]
    fn lights(&self, splitter: Spot) -> bool {
        self.base[splitter.block()] & splitter.mask() != 0
    }
}

/// A strong component. Each comes after all of its successors.
#[derive(Clone, Copy)]
pub(super) struct Component {
    /// A splitter on one of its wires.
    pub entry: Spot,
    /// Its heaviest successor.
    pub parent: u32,
    /// The length of its wires and of all its ancestors'.
    weight: u64,
    /// No fewer tiles than it lights, apart from the base if it reaches the core.
    pub bound: u64,
}

impl Component {
    pub fn reaches_core(&self) -> bool {
        self.weight >= CORE_WEIGHT
    }
}

/// What the starts share.
pub(super) enum Shape {
    /// A core. The search has stopped short at its base, so it knows no exact components.
    Cored(Core),
    /// All the components, and the one that each start enters.
    Plain { components: Vec<Component>, entered: Vec<u32> },
}

/// Searches from the ends of `leads`, and adds to each no fewer tiles than lie beyond its end.
pub(super) fn survey(board: &Board, leads: &mut [Lead], watch: Watch) -> Result<Shape> {
    let mut search = Search::new(board, Mode::Seeking(None), watch)?;
    let entered = search.bound(leads)?;
    let rest = &mut leads[entered.len()..];
    let Mode::Seeking(Some(core)) = search.mode else {
        return Ok(Shape::Plain { components: search.components, entered });
    };
    // With the core known, the starts have little else in common, so each worker has a search of its own.
    let workers = parallel::within_cores(board.threads).min(rest.len().div_ceil(LEAST_SHARE)).clamp(1, MOST_SEARCHES);
    parallel::for_each(workers, rest.chunks_mut(rest.len().div_ceil(workers).max(1)), |_, leads| {
        Search::new(board, Mode::Bounding(&core), watch)?.bound(leads).map(drop)
    })?;
    Ok(Shape::Cored(core))
}

enum Mode<'a> {
    /// Looks for a core, and ends with the start that finds one.
    Seeking(Option<Core>),
    /// Lets the whole base pass for the core, which is enough for bounds.
    Bounding(&'a Core),
    /// Tells the core from the rest of the base.
    Exact(&'a Core),
}

impl Mode<'_> {
    #[inline(always)]
    fn core(&self) -> Option<&Core> {
        match self {
            Self::Seeking(core) => core.as_ref(),
            Self::Bounding(core) | Self::Exact(core) => Some(core),
        }
    }
}

/// Wires are numbered in the order met.
#[derive(Clone, Copy)]
struct Wire {
    entry: Spot,
    tiles: u64,
    successors: [u32; 2],
    component: u32,
}

/// A wire on the search's path.
struct Visit {
    wire: u32,
    ends: [Spot; 2],
    /// How many of `ends` have been followed.
    followed: u32,
}

pub(super) struct Search<'a> {
    board: &'a Board,
    mode: Mode<'a>,
    watch: Watch<'a>,
    registry: Registry<'a>,
    wires: Vec<Wire>,
    pub components: Vec<Component>,
    path: Vec<Visit>,
    /// The wires with no component yet, in rising order.
    open: Vec<u32>,
    /// Where in `open` each run of wires begins that is known to be strongly connected.
    runs: Vec<usize>,
}

impl<'a> Search<'a> {
    /// A search that tells the core from the rest of the base, and so finds exact components.
    pub fn exact(board: &'a Board, core: &'a Core, watch: Watch<'a>) -> Result<Self> {
        let mut search = Self::new(board, Mode::Exact(core), watch)?;
        for &seed in &core.seeds {
            search.registry.walk(seed, CORE)?;
        }
        Ok(search)
    }

    /// Adds the components that `splitters` reach, and returns that of each.
    pub fn condense(&mut self, splitters: impl ExactSizeIterator<Item = Spot>) -> Result<Vec<u32>> {
        dispatch!(self.board.level, _simd => self.run(splitters))
    }

    fn new(board: &'a Board, mode: Mode<'a>, watch: Watch<'a>) -> Result<Self> {
        /// Room for a puzzle-size grid, where growing would be a large part of the time.
        fn roomy<T>(first: impl IntoIterator<Item = T>) -> Vec<T> {
            let mut items = Vec::with_capacity(256);
            items.extend(first);
            items
        }
        let wire = |component| Wire { entry: Spot::NONE, tiles: 0, successors: [OUTSIDE; 2], component };
        let component = |weight| Component { entry: Spot::NONE, parent: OUTSIDE, weight, bound: 0 };
        Ok(Self {
            board,
            mode,
            watch,
            registry: Registry::new(board)?,
            wires: roomy([wire(OUTSIDE), wire(CORE)]),
            components: roomy([component(0), component(CORE_WEIGHT)]),
            path: roomy([]),
            open: roomy([]),
            runs: roomy([]),
        })
    }

    #[inline(always)]
    fn run(&mut self, splitters: impl ExactSizeIterator<Item = Spot>) -> Result<Vec<u32>> {
        let mut entered = Vec::new();
        memory::reserve_exact(&mut entered, splitters.len())?;
        for splitter in splitters {
            let wire = match self.known(splitter) {
                Some(wire) => wire,
                None => self.explore(splitter)?,
            };
            entered.push(self.wires[wire as usize].component);
            if matches!(self.mode, Mode::Seeking(Some(_))) {
                break;
            }
        }
        Ok(entered)
    }

    /// Condenses what `leads` reach and adds its bound to each, as far as the search goes. Returns their components.
    fn bound(&mut self, leads: &mut [Lead]) -> Result<Vec<u32>> {
        let entered = self.condense(leads.iter().map(|lead| lead.end))?;
        let base = self.mode.core().map_or(0, |core| core.tiles);
        for (lead, &component) in leads.iter_mut().zip(&entered) {
            let component = &self.components[component as usize];
            lead.tiles = component.bound.saturating_add(lead.tiles + base * u64::from(component.reaches_core()));
        }
        Ok(entered)
    }

    /// The wire through `splitter`, unless it has yet to be walked.
    #[inline(always)]
    fn known(&self, splitter: Spot) -> Option<u32> {
        match &self.mode {
            _ if splitter == Spot::NONE => Some(OUTSIDE),
            Mode::Seeking(Some(core)) if core.lights(splitter) => Some(CORE),
            Mode::Bounding(core) if core.lights(splitter) => Some(CORE),
            _ => self.registry.find(splitter),
        }
    }

    /// Gives a component to the new wire through `splitter`, and to all that it needs for that. Returns the wire.
    #[inline(always)]
    fn explore(&mut self, splitter: Spot) -> Result<u32> {
        let root = self.wires.len() as u32;
        let mut unmet = Some(splitter);
        loop {
            if let Some(splitter) = unmet.take() {
                self.meet(splitter)?;
            }
            let Some(visit) = self.path.last_mut() else { return Ok(root) };
            let (wire, side) = (visit.wire as usize, visit.followed as usize);
            let Some(&end) = visit.ends.get(side) else {
                self.retreat()?;
                continue;
            };
            visit.followed += 1;
            let next = self.known(end);
            self.wires[wire].successors[side] = next.unwrap_or(self.wires.len() as u32);
            match next.map(|next| (next, self.wires[next as usize].component)) {
                None => unmet = Some(end),
                Some((next, OPEN)) => self.close_loop(next)?,
                Some((_, CORE)) => self.join_core(),
                Some(_) => {}
            }
        }
    }

    #[inline(always)]
    fn meet(&mut self, entry: Spot) -> Result<()> {
        self.watch.check()?;
        let wire = memory::index(self.wires.len())?;
        let (tiles, mut ends) = self.registry.walk(entry, wire)?;
        // Any order is right, but heading for the core finds it after a line of wires instead of an area.
        if let Mode::Exact(core) = self.mode {
            let distance = |end| self.board.distance(end, core.seeds[0]);
            if distance(ends[1]) < distance(ends[0]) {
                ends.swap(0, 1);
            }
        }
        memory::push(&mut self.wires, Wire { entry, tiles, successors: [OUTSIDE; 2], component: OPEN })?;
        memory::push(&mut self.path, Visit { wire, ends, followed: 0 })?;
        memory::push(&mut self.runs, self.open.len())?;
        memory::push(&mut self.open, wire)
    }

    /// Merges the runs from the open wire `back` on, and makes them the core if they are the first to be large.
    fn close_loop(&mut self, back: u32) -> Result<()> {
        while self.runs.pop_if(|run| self.open[*run] > back).is_some() {}
        let run = &self.open[self.runs.last().copied().unwrap_or(0)..];
        // Chance components are rarer the larger they are, so one that outgrows the logarithm is likely the giant.
        if matches!(self.mode, Mode::Seeking(None)) && run.len() > 2 * self.board.blocks.len().ilog2() as usize {
            let seeds: Vec<Spot> = run.iter().take(64).map(|&wire| self.wires[wire as usize].entry).collect();
            let base = bands::flood(self.board, walk::strike(self.board, seeds[0]), self.watch)?;
            self.mode = Mode::Seeking(Some(Core { seeds, tiles: bands::count(self.board, &base), base }));
            self.join_core();
        }
        Ok(())
    }

    /// The wire at the end of the path reaches the core, and so do all the open wires. Those in the base join it.
    fn join_core(&mut self) {
        let Some(core) = self.mode.core() else { return };
        while let Some(wire) = self.open.pop_if(|wire| core.lights(self.wires[*wire as usize].entry)) {
            self.wires[wire as usize].component = CORE;
        }
        while self.runs.pop_if(|run| *run >= self.open.len()).is_some() {}
        while self.path.pop_if(|visit| self.wires[visit.wire as usize].component == CORE).is_some() {}
    }

    /// Leaves the wire at the end of the path. If it began a run, that run is a whole component.
    #[inline(always)]
    fn retreat(&mut self) -> Result<()> {
        let Some(Visit { wire, .. }) = self.path.pop() else { return Ok(()) };
        let Some(run) = self.runs.pop_if(|run| self.open[*run] == wire) else { return Ok(()) };
        let members = || self.open[run..].iter().map(|&member| &self.wires[member as usize]);
        let successors = || {
            let wires = members().flat_map(|member| member.successors);
            wires.map(|wire| self.wires[wire as usize].component).filter(|&component| component != OPEN)
        };
        let tiles: u64 = members().map(|member| member.tiles).sum();
        let parent = successors().max_by_key(|&next| self.components[next as usize].weight).unwrap_or(OUTSIDE);
        let beyond = successors()
            .fold(self.components[parent as usize].bound, |sum, next| sum.saturating_add(self.surplus(next, parent)));
        for member in self.open.drain(run..) {
            self.wires[member as usize].component = self.components.len() as u32;
        }
        let (entry, weight) = (self.wires[wire as usize].entry, self.components[parent as usize].weight + tiles);
        memory::push(&mut self.components, Component { entry, parent, weight, bound: beyond.saturating_add(tiles) })
    }

    /// No fewer tiles than `component` lights beyond what `other` does.
    ///
    /// A bound is the sum of what each ancestor adds to its parent. So the bound of a common ancestor can be taken off,
    /// which keeps paths that split and rejoin from doubling it each time.
    #[inline(always)]
    fn surplus(&self, component: u32, other: u32) -> u64 {
        let bound = |component: u32| self.components[component as usize].bound;
        let (mut later, mut earlier) = (component, other);
        for _ in 0..CLIMB {
            (later, earlier) = (later.max(earlier), later.min(earlier));
            if later == earlier || earlier <= CORE {
                return bound(component) - bound(earlier);
            }
            later = self.components[later as usize].parent;
        }
        bound(component)
    }
}
