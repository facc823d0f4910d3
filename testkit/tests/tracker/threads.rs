//! One tracker serves many threads at once.

use crate::rig::Rig;
use crate::stage::offered;
use backcast::*;
use backcast_testkit::cube;
use std::{fmt::Debug, sync::Barrier, thread};

#[test]
fn every_type_can_be_shared_cloned_and_printed() {
    fn check<T: Send + Sync + Clone + Debug>() {}
    check::<(Aabb, Pose, Ray, Error, Shape)>();
    check::<(Tree, ProxyId, Proxy<'_>, Mask, Cast, Stats, Rebuild)>();
    check::<(narrow::CastHit, narrow::Distance, narrow::Contact)>();
    check::<(Tracker, Config, Body, Part, Snapshot<'_>, Sample, LagPolicy)>();
    check::<(Rewind<'_>, Filter<'_>, Hit, Hits, Overlap, Nearest, Candidate<'_>, Impact)>();
    check::<(Explanation, NearMiss, PassedOver, Rejection, Capture, CapturedShot<'_>)>();
}

#[test]
fn many_threads_get_the_answers_of_one() {
    const THREADS: usize = 8;
    let mut rig = Rig::new(7, 40);
    rig.play(400);
    let story = &mut rig.story;
    let shot = |_| {
        let view = story.view();
        (story.ray(&story.brute.world(&view)), view, story.filter())
    };
    let shots: Vec<_> = (0..200).map(shot).collect();
    let resolve = |tracker: &Tracker| -> Vec<_> {
        let answers = shots.iter().map(|(ray, view, filter)| {
            (offered(tracker, cube(ray.point_at(0.5), 2.0)), view.rewind(tracker).cast_ray(*ray, &filter.filter()))
        });
        answers.collect()
    };
    // A clone answers first, so that the threads race to build the window tree of the original.
    let (tracker, start) = (rig.first(), Barrier::new(THREADS));
    let alone = resolve(&tracker.clone());
    assert!(alone.iter().filter(|answer| answer.1.is_some()).count() > 50);
    thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                start.wait();
                assert_eq!(resolve(tracker), alone);
            });
        }
    });
}
