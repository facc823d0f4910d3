//! The choices with which a trace is played.

pub struct Settings {
    pub window: f64,
    /// Overrides every shot's own.
    pub rewind: Option<f64>,
    pub buckets: Option<u32>,
}
