//! How often the bodies of a scene are sampled.

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sampling {
    /// Animated, and sampled when the tick plus `phase` is a multiple of `period`.
    Every { period: usize, phase: usize },
    /// Not animated, and sampled on each tick.
    Rigid,
    /// Sampled once.
    Resting,
}

pub(crate) const EVERY_TICK: &[Sampling] = &[Sampling::Every { period: 1, phase: 0 }];

/// The phases give every tick about as many samples.
pub(super) const MIXED: &[Sampling] = &[
    Sampling::Every { period: 1, phase: 0 },
    Sampling::Every { period: 2, phase: 0 },
    Sampling::Every { period: 4, phase: 0 },
    Sampling::Rigid,
    Sampling::Resting,
    Sampling::Every { period: 1, phase: 0 },
    Sampling::Every { period: 2, phase: 1 },
    Sampling::Every { period: 4, phase: 1 },
    Sampling::Rigid,
    Sampling::Resting,
];

impl Sampling {
    /// Bodies take the entries of `samplings` in turn.
    #[inline]
    pub fn of(samplings: &[Self], body: usize) -> Self {
        samplings[body % samplings.len()]
    }

    /// The most ticks that a moving body goes without a sample.
    pub fn longest_wait(samplings: &[Self]) -> usize {
        let wait = |sampling: &Self| if let Self::Every { period, .. } = sampling { period - 1 } else { 0 };
        samplings.iter().map(wait).max().unwrap_or(0)
    }

    /// Every body is sampled at tick 0.
    #[inline]
    pub fn is_due(self, tick: usize) -> bool {
        match self {
            Self::Every { period, phase } => tick == 0 || (tick + phase).is_multiple_of(period),
            Self::Rigid => true,
            Self::Resting => tick == 0,
        }
    }
}
