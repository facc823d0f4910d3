//! `LagPolicy` believes a client only as far as its latency allows.

use backcast::{Config, LagPolicy, Tracker};
use backcast_testkit::Rng;

fn policy() -> LagPolicy {
    LagPolicy::new(6.0, 16.0).tolerance(2.0)
}

#[test]
fn a_claim_is_clamped_to_the_estimate_and_then_to_the_cap() {
    // At 100, a round trip of 4 puts the client's view at 90.
    let cases = [
        (4.0, 90.5, 90.5),
        (4.0, 88.0, 88.0),
        (4.0, 70.0, 88.0),
        (4.0, 99.0, 92.0),
        (4.0, 1e300, 92.0),
        (9.0, 83.5, 84.0),
        (50.0, 44.0, 84.0),
        (50.0, 99.0, 84.0),
    ];
    for (round_trip, claimed, granted) in cases {
        assert_eq!(policy().rewind_time(100.0, round_trip, claimed), Ok(granted), "{claimed} after {round_trip}");
    }
    assert_eq!(LagPolicy::new(0.0, 16.0).tolerance(5.0).rewind_time(100.0, 1.0, 103.0), Ok(100.0));
}

#[test]
fn by_default_a_claim_may_be_off_by_the_interpolation_delay() {
    let policy = LagPolicy::new(4.0, 18.0);
    assert_eq!([82.0, 93.5, 100.0].map(|claim| policy.rewind_time(100.0, 1.0, claim)), [Ok(91.0), Ok(93.5), Ok(99.0)]);
    assert_eq!(policy.rewind_between(100.0, 1.0, 82.0, 84.0, 0.5), Ok((91.0, 91.0, 0.0)));
}

#[test]
fn an_infinite_tolerance_believes_every_claim_within_the_cap() {
    let policy = LagPolicy::new(4.0, 18.0).tolerance(f64::INFINITY);
    assert_eq!([83.0, -1e300].map(|claim| policy.rewind_time(100.0, 1.0, claim)), [Ok(83.0), Ok(82.0)]);
    assert_eq!(policy.rewind_time(f64::MIN, f64::MAX, 0.0), Ok(f64::MIN));
}

#[test]
fn a_claim_that_is_not_finite_counts_as_the_estimate() {
    for claimed in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert_eq!(policy().rewind_time(100.0, 4.0, claimed), Ok(90.0));
    }
}

#[test]
fn a_claimed_blend_stands_only_if_its_time_and_both_its_ends_are_plausible() {
    let granted = |(from, to, alpha)| policy().rewind_between(100.0, 4.0, from, to, alpha).unwrap();
    for honest in [(89.0, 91.0, 0.25), (90.0, 90.0, 0.0), (84.0, 96.0, 0.5)] {
        assert_eq!(granted(honest), honest);
    }
    let lies = [
        ((85.0, 87.0, 0.5), 88.0),
        ((84.0, 100.0, 0.375), 90.0),
        ((83.0, 91.0, 1.0), 91.0),
        ((91.0, 89.0, 0.5), 90.0),
        ((88.0, 89.0, 2.0), 90.0),
        ((89.0, 91.0, f32::NAN), 90.0),
        ((f64::NEG_INFINITY, 91.0, 1.0), 90.0),
    ];
    for (lie, time) in lies {
        assert_eq!(granted(lie), (time, time, 0.0), "{lie:?}");
    }
}

#[test]
fn the_servers_own_bad_numbers_are_errors() {
    assert!(policy().rewind_time(f64::NAN, 4.0, 90.0).is_err());
    for bad in [f64::NAN, f64::INFINITY, -1.0] {
        assert!(policy().rewind_time(100.0, bad, 90.0).is_err(), "a round trip of {bad}");
        for policy in [LagPolicy::new(bad, 16.0), LagPolicy::new(6.0, bad), policy().tolerance(bad)] {
            let is_unlimited = bad == f64::INFINITY && policy.rewind_time(100.0, 4.0, 90.0) == Ok(90.0);
            assert!(is_unlimited || policy.rewind_time(100.0, 4.0, 90.0).is_err(), "{policy:?}");
        }
    }
}

#[test]
fn a_cap_equal_to_the_window_always_gives_a_time_that_the_tracker_accepts() {
    let rng = &mut Rng::new(1);
    let mut tracker = Tracker::new(Config::new(0.3, 60.0)).unwrap();
    let policy = LagPolicy::new(0.1, tracker.window()).tolerance(0.2);
    for tick in 0..5000 {
        let now = f64::from(tick) * 1234.5 / 60.0;
        tracker.advance(now).unwrap();
        let claimed = if rng.chance(0.5) { f64::from_bits(rng.bits()) } else { now - f64::from(rng.range(-1.0, 1.0)) };
        tracker.at(policy.rewind_time(now, rng.range(0.0, 0.5).into(), claimed).unwrap()).unwrap();
    }
}
