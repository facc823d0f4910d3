//! Shapes and the exact queries on them.

mod allocation;
mod certified;
mod composite;
mod drawing;
mod exact;
mod hulls;
mod relations;
mod shapes;

use backcast_testkit::Rng;
use backcast_testkit::shapes::{Case, FORMS, Hazard};

/// Checks every pair of forms under every hazard, `rounds` times over. `BACKCAST_SEEDS=10..90` picks other rounds.
fn for_every_pair(rounds: u64, check: impl Fn(&Case) -> Verdict) {
    for_cases((0..FORMS).map(Some).collect(), rounds, check);
}

/// The same, with a point as the first shape.
fn for_every_ray(rounds: u64, check: impl Fn(&Case) -> Verdict) {
    for_cases(vec![None], rounds, check);
}

fn for_cases(forms_a: Vec<Option<usize>>, rounds: u64, check: impl Fn(&Case) -> Verdict) {
    let parse = |range: &str| range.split_once("..").and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    let seeds =
        std::env::var("BACKCAST_SEEDS").map_or(0..rounds, |range| parse(&range).expect("a range such as 10..90"));
    let mut faults = Vec::new();
    for seed in seeds {
        let mut rng = Rng::new(seed);
        for hazard in Hazard::ALL {
            for (form_a, form_b) in forms_a.iter().flat_map(|&a| (0..FORMS).map(move |b| (a, b))) {
                let case = Case::new(&mut rng, hazard, form_a, form_b);
                if let Err(fault) = check(&case) {
                    faults.push(format!("seed {seed}, {hazard:?}, forms {form_a:?} and {form_b}: {fault}\n  {case:?}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{} faults, first:\n{}", faults.len(), faults[..faults.len().min(20)].join("\n"));
}

/// What is wrong with a case, if anything.
type Verdict = Result<(), String>;

fn require(holds: bool, rule: &str) -> Verdict {
    if holds { Ok(()) } else { Err(format!("not so: {rule}")) }
}

fn at_most(value: f64, limit: f64, what: &str) -> Verdict {
    if value <= limit { Ok(()) } else { Err(format!("{what} is {value:e}, above {limit:e}")) }
}

/// The error that the manual allows in a length, before the rounding of the answer to `f32`.
fn tolerance(case: &Case) -> f64 {
    let (a, b) = (case.a.model.size(), case.b.model.size());
    2e-5 * a.min(b) + 4e-7 * a.max(b) + 1e-9 * (case.a.position() - case.b.position()).length()
}

/// The error of rounding a length of this size to `f32`, twice over.
fn rounding(length: f64) -> f64 {
    length.abs() * f64::from(f32::EPSILON)
}
