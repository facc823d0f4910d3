//! The error in time that best explains a group of shots, and how sure it is.
//!
//! It is the peak of the sum of their curves. The margin is how far that peak moves when the shots are drawn again at
//! random, which is the bootstrap, so it holds where the model of aim is wrong or a curve has a cliff. One player's shots
//! within a moment stray together, as pellets and bursts do, and are drawn as one.

use super::aim::Curve;
use super::shifts::{SHIFTS, STEP, UNSHIFTED, index_near, offset_at};
use super::trial::Trial;
use std::collections::BTreeMap;

/// Fewer shots at moving targets than this, or fewer bursts, give no estimate.
pub const FEWEST_SHOTS: usize = 30;
const FEWEST_BURSTS: usize = 10;
const BURST_SECONDS: f64 = 0.25;
/// They give a standard error to within a twentieth.
const REDRAWS: usize = 200;
/// A shot tells something if its likeliest shift is this much likelier than its least, as a logarithm.
const LEAST_CONTRAST: f32 = 0.5;
/// In standard errors. A sound match has dozens of groups, and none should pass this once in a thousand matches.
const SURE: f64 = 4.5;
/// A smaller error moves a runner by under 2 cm, and is within what the estimate can be off by itself.
pub const LEAST_ERROR: f64 = 0.004;

/// A trial that tells something about time, with its curve.
pub struct Witness<'a> {
    pub trial: &'a Trial,
    pub curve: Curve,
}

impl<'a> Witness<'a> {
    /// `None` for a shot at nothing, or at a target that does not move across it.
    pub fn new(trial: &'a Trial, curve: Curve) -> Option<Self> {
        let (least, most) =
            curve.iter().fold((f32::MAX, f32::MIN), |(least, most), &value| (least.min(value), most.max(value)));
        (most - least >= LEAST_CONTRAST && most.is_finite()).then_some(Self { trial, curve })
    }
}

pub struct Estimate {
    /// The time to add to each rewind.
    pub offset: f64,
    pub standard_error: f64,
    /// The best of the shifts that were tried.
    peak: usize,
    /// The sum of the curves of each burst.
    bursts: Vec<Curve>,
}

impl Estimate {
    /// `None` if the shots are too few.
    pub fn of<'a>(witnesses: impl Iterator<Item = &'a Witness<'a>>) -> Option<Self> {
        let bursts = bursts_of(witnesses)?;
        let (peak, offset) = summit(&bursts, || 1.0);
        // Taking each burst twice or not at all varies the sum as much as drawing with replacement does.
        let mut rng = fastrand::Rng::with_seed(0);
        let strays = (0..REDRAWS).map(|_| summit(&bursts, || if rng.bool() { 2.0 } else { 0.0 }).1 - offset);
        let standard_error = (strays.map(|stray| stray * stray).sum::<f64>() / REDRAWS as f64).sqrt();
        Some(Self { offset, standard_error, peak, bursts })
    }

    /// Half the width of the interval of 95 % confidence.
    pub fn margin(&self) -> f64 {
        self.widened(1.96) * self.standard_error
    }

    /// The least error that would have been reported.
    pub fn least_found(&self) -> f64 {
        (self.widened(SURE) * self.standard_error).max(LEAST_ERROR)
    }

    /// Whether the true error may be beyond the shifts that were tried.
    pub fn is_at_edge(&self) -> bool {
        self.peak == 0 || self.peak == SHIFTS - 1
    }

    /// Whether it is surely not this offset, which has a standard error of its own.
    pub fn differs_from(&self, offset: f64, standard_error: f64) -> bool {
        let (difference, sure) = ((self.offset - offset).abs(), self.widened(SURE));
        let errors = difference / self.standard_error.hypot(standard_error);
        // Shots that are aimed at nothing have a peak somewhere too, and it may be sharp. So the peak must also be
        // higher than the curve at the offset. On a parabola, that is by half as many standard errors.
        difference >= LEAST_ERROR && errors >= sure && self.lead_over(index_near(offset)) >= sure.min(errors / 3.0)
    }

    pub fn is_error(&self) -> bool {
        self.differs_from(0.0, 0.0)
    }

    /// By how many standard errors the peak is likelier than another shift.
    fn lead_over(&self, shift: usize) -> f64 {
        let leads = self.bursts.iter().map(|burst| f64::from(burst[self.peak] - burst[shift]));
        let sum: f64 = leads.clone().sum();
        let mean = sum / self.bursts.len() as f64;
        sum / leads.map(|lead| (lead - mean).powi(2)).sum::<f64>().sqrt()
    }

    /// A quantile of the normal distribution as one of Student's t, for the few bursts that a margin may rest on.
    fn widened(&self, quantile: f64) -> f64 {
        quantile * (1.0 + (quantile * quantile + 1.0) / (4.0 * (self.bursts.len() - 1) as f64))
    }
}

/// The best of the shifts that were tried, without the cost of the bootstrap.
pub fn peak_of<'a>(witnesses: impl Iterator<Item = &'a Witness<'a>>) -> Option<usize> {
    bursts_of(witnesses).map(|bursts| summit(&bursts, || 1.0).0)
}

/// The sum of the curves of each burst, or `None` if the shots are too few.
fn bursts_of<'a>(witnesses: impl Iterator<Item = &'a Witness<'a>>) -> Option<Vec<Curve>> {
    let (mut bursts, mut shots) = (BTreeMap::new(), 0);
    for Witness { trial, curve } in witnesses {
        let burst = bursts.entry((trial.shooter, (trial.time / BURST_SECONDS).floor() as i64)).or_insert([0.0; SHIFTS]);
        burst.iter_mut().zip(curve).for_each(|(sum, value)| *sum += value);
        shots += 1;
    }
    (shots >= FEWEST_SHOTS && bursts.len() >= FEWEST_BURSTS).then(|| bursts.into_values().collect())
}

/// The best shift for a weighted sum of curves, and the offset at the top of the parabola through it and its neighbours.
fn summit(curves: &[Curve], mut weigh: impl FnMut() -> f64) -> (usize, f64) {
    let mut total = [0.0; SHIFTS];
    for (curve, weight) in curves.iter().map(|curve| (curve, weigh())).filter(|&(_, weight)| weight > 0.0) {
        total.iter_mut().zip(curve).for_each(|(sum, &value)| *sum += weight * f64::from(value));
    }
    let peak = (0..SHIFTS).fold(UNSHIFTED, |best, shift| if total[shift] > total[best] { shift } else { best });
    let beyond = match total.get(peak.wrapping_sub(1)).zip(total.get(peak + 1)) {
        Some((before, after)) => 0.5 * (after - before) / (2.0 * total[peak] - before - after).max(f64::MIN_POSITIVE),
        None => 0.0,
    };
    (peak, offset_at(peak) + STEP * beyond)
}
