//! Random sequences of every call, with every query equal to brute force bit for bit.

use crate::checks::{Coverage, check_bounds, check_queries, check_records};
use crate::rig::Rig;

fn run(seeds: std::ops::Range<u64>, cast: usize, rounds: usize, calls_a_round: usize) {
    let mut coverage = Coverage::default();
    for seed in seeds {
        let mut rig = Rig::new(seed, cast);
        for round in 0..rounds {
            rig.play(calls_a_round);
            check_records(&mut rig);
            // The first call builds the tree, and from then on recording keeps it. Both must be right.
            if round >= rounds / 3 {
                check_bounds(&mut rig);
            }
            check_queries(&mut rig, 4, &mut coverage);
        }
    }
    println!("{coverage:?}");
    let Coverage { rays, hits, ties, dead_hits } = coverage;
    assert!(hits > rays / 4 && hits < rays * 9 / 10 && ties > rays / 200 && dead_hits > 0);
}

#[test]
fn a_few_bodies_equal_brute_force_after_every_call() {
    run(0..40, 3, 200, 1);
}

#[test]
fn a_crowd_equals_brute_force() {
    run(100..112, 30, 60, 8);
}

#[test]
#[ignore = "slow: many more stories"]
fn many_more_stories_equal_brute_force() {
    run(1000..1150, 6, 150, 2);
    run(2000..2012, 150, 70, 30);
}
