//! A recording in the Trace Event Format: a lane for the phases, and one for each worker.

use std::time::Duration;

use serde::Serialize;

use super::recorder::Recording;

/// The slices of all lanes together. At about 120 bytes each, a timeline stays within a few megabytes.
pub const MOST_SLICES: usize = 30_000;
/// The `tid` of the phases' lane. The workers' lanes follow. Viewers give 0 a meaning of its own.
const PHASE_LANE: usize = 1;

/// Times are in microseconds.
#[derive(Serialize)]
struct Event<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    cat: Option<&'a str>,
    /// The kind: `M` for metadata, or `X` for an event with a duration.
    ph: char,
    ts: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    dur: Option<f64>,
    pid: u32,
    tid: usize,
    args: Args,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Args {
    Name { name: String },
    Order { sort_index: usize },
    Work { parts: u64, busy: f64 },
    Empty {},
}

/// `ends` are the times at which the recording paused or stopped.
pub fn encode(recording: &Recording, ends: &[Duration], title: &str) -> Vec<u8> {
    let mut events = vec![metadata("process_name", PHASE_LANE, Args::Name { name: title.into() })];
    events.extend(name_lane(PHASE_LANE, "phases".into()));
    let visits = recording.visits();
    for (index, visit) in visits.iter().enumerate() {
        let pause = ends.iter().copied().find(|&end| end >= visit.start);
        let end = visits.get(index + 1).map(|next| next.start).into_iter().chain(pause).min().unwrap_or(visit.start);
        events.extend(complete(visit.name, "phase", PHASE_LANE, [visit.start, end], Args::Empty {}));
    }

    let phases = recording.totals();
    for worker in 0..recording.workers() {
        let lane = PHASE_LANE + 1 + worker;
        events.extend(name_lane(lane, format!("worker {worker}")));
        for slice in &recording.lane(worker).slices {
            let (name, category) =
                if slice.is_serial { ("serial", "serial") } else { (phases[slice.phase].name, "task") };
            let busy = (slice.worked.div_duration_f64(slice.end - slice.start) * 1e3).round() / 1e3;
            let args = Args::Work { parts: slice.parts, busy };
            events.extend(complete(name, category, lane, [slice.start, slice.end], args));
        }
    }
    let events = serde_json::to_string(&events).expect("events are text and numbers");
    format!("{{\"traceEvents\":{events}}}\n").into_bytes()
}

fn name_lane(lane: usize, name: String) -> [Event<'static>; 2] {
    [
        metadata("thread_name", lane, Args::Name { name }),
        metadata("thread_sort_index", lane, Args::Order { sort_index: lane }),
    ]
}

fn metadata(name: &str, lane: usize, args: Args) -> Event<'_> {
    Event { name, cat: None, ph: 'M', ts: 0.0, dur: None, pid: 1, tid: lane, args }
}

/// An event with a duration, unless it is too short to show.
fn complete<'a>(name: &'a str, category: &'a str, lane: usize, times: [Duration; 2], args: Args) -> Option<Event<'a>> {
    // Events on a lane may not overlap. Eighths of a microsecond are exact in binary, so `ts + dur` never rounds up.
    let [start, end] = times.map(|time| (time.as_nanos() / 125) as f64 / 8.0);
    let event =
        Event { name, cat: Some(category), ph: 'X', ts: start, dur: Some(end - start), pid: 1, tid: lane, args };
    (end > start).then_some(event)
}
