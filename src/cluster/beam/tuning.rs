//! The tuning constants of beam on a cluster. None of them changes a count.

// Halos

/// At puzzle density, the light of a start nearly always meets the base within this many rows.
pub(super) const SHALLOWEST_HALO: usize = if cfg!(test) { 16 } else { 256 };
/// The least density at which that halo is worth a try: half of the puzzle's.
pub(super) const LEAST_DENSITY: f64 = 0.05;
/// A large band can afford a deeper first halo: one row for this many of its own.
pub(super) const OWN_PER_HALO: usize = 32;
/// Each try reads and floods the band again, so the halo grows quickly.
pub(super) const HALO_GROWTH: usize = 4;
/// Up to this many starts that leave their windows get a flood each, which takes about as long as trying deeper halos.
pub(super) const FEW_STARTS: u64 = 4;

// Proofs

/// One proof may take the steps of walking all the window's wires, divided by this.
pub(super) const STEP_SHARE: u64 = 16;
/// The steps that it may take in any case: under a millisecond, whereas a failure costs a second try of everything.
pub(super) const FEW_STEPS: u64 = 1 << 16;
