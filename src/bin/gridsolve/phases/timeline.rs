//! A recording in the Trace Event Format: a lane for the phases, and one for each worker.

use std::time::Duration;

use serde_json::{Value, json};

use super::recorder::Recording;

/// The slices of all lanes together. At about 120 bytes each, a timeline stays within a few megabytes.
pub const MOST_SLICES: usize = 30_000;
/// The `tid` of the phases' lane. The workers' lanes follow. Viewers give 0 a meaning of its own.
const PHASE_LANE: usize = 1;

/// `ends` are the times at which the recording paused or stopped.
pub fn encode(recording: &Recording, ends: &[Duration], title: &str) -> Vec<u8> {
    let mut events = vec![metadata("process_name", PHASE_LANE, json!({ "name": title }))];
    events.extend(name_lane(PHASE_LANE, "phases"));
    let visits = recording.visits();
    for (index, visit) in visits.iter().enumerate() {
        let pause = ends.iter().copied().find(|&end| end >= visit.start);
        let end = visits.get(index + 1).map(|next| next.start).into_iter().chain(pause).min().unwrap_or(visit.start);
        events.extend(complete(visit.name, "phase", PHASE_LANE, [visit.start, end], json!({})));
    }

    let phases = recording.totals();
    for worker in 0..recording.workers() {
        let lane = PHASE_LANE + 1 + worker;
        events.extend(name_lane(lane, &format!("worker {worker}")));
        for slice in &recording.lane(worker).slices {
            let (name, category) =
                if slice.is_serial { ("serial", "serial") } else { (phases[slice.phase].name, "task") };
            let busy = (slice.worked.div_duration_f64(slice.end - slice.start) * 1e3).round() / 1e3;
            let details = json!({ "parts": slice.parts, "busy": busy });
            events.extend(complete(name, category, lane, [slice.start, slice.end], details));
        }
    }
    format!("{{\"traceEvents\":[\n{}\n]}}\n", events.join(",\n")).into_bytes()
}

fn name_lane(lane: usize, name: &str) -> [String; 2] {
    [
        metadata("thread_name", lane, json!({ "name": name })),
        metadata("thread_sort_index", lane, json!({ "sort_index": lane })),
    ]
}

fn metadata(name: &str, lane: usize, args: Value) -> String {
    json!({ "name": name, "ph": "M", "ts": 0, "pid": 1, "tid": lane, "args": args }).to_string()
}

/// An event with a duration, unless it is too short to show.
fn complete(name: &str, category: &str, lane: usize, times: [Duration; 2], args: Value) -> Option<String> {
    // Events on a lane may not overlap. Eighths of a microsecond are exact in binary, so no rounding makes them.
    let [start, end] = times.map(|time| (time.as_nanos() / 125) as f64 / 8.0);
    let event = json!({
        "name": name, "cat": category, "ph": "X", "ts": start, "dur": end - start, "pid": 1, "tid": lane, "args": args,
    });
    (end > start).then(|| event.to_string())
}
