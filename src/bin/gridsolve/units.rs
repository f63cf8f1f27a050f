//! Quantities as people read them.

/// A time with three or more digits, in a unit that suits it.
pub fn seconds(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{seconds:.2} s"),
        1e-2.. => format!("{:.1} ms", seconds * 1e3),
        1e-3.. => format!("{:.2} ms", seconds * 1e3),
        _ => format!("{:.1} µs", seconds * 1e6),
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// A count with a metric prefix.
pub fn metric(count: f64) -> String {
    match count {
        1e9.. => format!("{:.2} G", count / 1e9),
        1e6.. => format!("{:.2} M", count / 1e6),
        _ => format!("{:.2} k", count / 1e3),
    }
}
