//! `byte_count` is within a tenth of what dropping the tracker frees, so it leaves out what others hold too.

use crate::support::{WINDOW, assert_no_faults, ball, boulder, bytes_held, capture_file, figure, height_at};
use crate::support::{new_tracker, place, play};
use backcast::{Body, Capture, Part, Pose, Shape, Tracker};
use backcast_testkit::shapes::Terrain;
use backcast_testkit::{Rng, Story};

fn miscount(case: &str, tracker: Tracker) -> Option<String> {
    let (counted, held) = (tracker.byte_count(), bytes_held(tracker));
    let is_true = counted.abs_diff(held) <= held / 10 + size_of::<Tracker>();
    (!is_true).then(|| format!("{case}: {counted} counted, {held} freed"))
}

/// A name, the number of parts, and what makes such a body anew.
type Kind = (&'static str, usize, fn(&mut Rng) -> Body);

const KINDS: [Kind; 10] = [
    ("ball", 1, |_| ball(0.5).into()),
    ("figure", 16, |_| figure(16)),
    ("hull", 1, |rng| hull(rng).into()),
    ("rounded hull", 1, |rng| hull(rng).with_margin(0.1).unwrap().into()),
    ("compound", 1, |rng| Shape::compound((0..6).map(|_| (hull(rng), rng.pose(1.0)))).unwrap().into()),
    ("compound of one hull", 1, |rng| Shape::compound(vec![(hull(rng), rng.pose(1.0)); 6]).unwrap().into()),
    ("mesh", 1, |_| boulder(5, 0.5).into()),
    ("heightfield", 1, |_| Terrain::flat(48, 0.05).shape().into()),
    ("one mesh in every part", 4, |_| vec![Part::new(boulder(5, 0.5)); 4].into()),
    ("scaled copies of a mesh", 4, |rng| {
        let mesh = boulder(5, 0.5);
        (0..4).map(|_| Part::new(mesh.scaled(rng.point(0.5, 1.0)).unwrap())).collect()
    }),
];

fn hull(rng: &mut Rng) -> Shape {
    Shape::hull((0..24).map(|_| rng.direction())).unwrap()
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Rigid,
    Jointed,
    Static,
    /// Every other body is static, and all have a past body in the window.
    Replaced,
}

const ROLES: [Role; 4] = [Role::Rigid, Role::Jointed, Role::Static, Role::Replaced];

fn scene(role: Role, parts: usize, mut body: impl FnMut() -> Body) -> Tracker {
    const BODIES: u64 = 24;
    let mut tracker = new_tracker();
    let is_static = |id: &u64| role == Role::Static || (role == Role::Replaced && id.is_multiple_of(2));
    let (statics, movers): (Vec<_>, Vec<_>) = (0..BODIES).partition(is_static);
    statics.iter().for_each(|&id| tracker.track_static(id, body(), place(id)).unwrap());
    movers.iter().for_each(|&id| tracker.track(id, body()).unwrap());
    let locals = (role == Role::Jointed).then(|| vec![Pose::from_position([0.0, 1.0, 0.0]); parts]);
    play(&mut tracker, &movers, locals.as_deref(), 0..2 * WINDOW);
    if role == Role::Replaced {
        (0..BODIES).for_each(|id| tracker.set_body(id, body(), (2 * WINDOW).into()).unwrap());
    }
    tracker
}

/// Gives a body each time that a scene needs one.
type Source<'a> = &'a mut dyn FnMut() -> Body;

/// `check` is given the name of a case, a source of new bodies of its kind, and what builds its scene from a source.
fn check_each(check: impl Fn(&str, Source<'_>, &dyn Fn(Source<'_>) -> Tracker) -> Option<String>) {
    let (mut rng, mut faults) = (Rng::new(1), Vec::new());
    for (kind, parts, new_body) in KINDS {
        for role in ROLES {
            let case = format!("{kind}, {role:?}");
            faults.extend(check(&case, &mut || new_body(&mut rng), &|source| scene(role, parts, source)));
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn bodies_that_only_the_tracker_holds_are_counted() {
    check_each(|case, new_body, build| miscount(case, build(new_body)));
}

#[test]
fn a_body_that_many_ids_share_is_counted_once() {
    check_each(|case, new_body, build| {
        let body = new_body();
        let tracker = build(&mut || body.clone());
        drop(body);
        miscount(case, tracker)
    });
}

#[test]
fn bodies_that_the_caller_holds_are_not_counted() {
    check_each(|case, new_body, build| {
        let (held, mut count) = ([new_body(), new_body(), new_body()], 0..);
        // Every fourth body is the tracker's alone.
        miscount(case, build(&mut || held.get(count.next().unwrap() % 4).cloned().unwrap_or_else(&mut *new_body)))
    });
}

#[test]
fn what_a_clone_shares_is_counted_only_by_the_last_to_hold_it() {
    check_each(|case, new_body, build| {
        let original = build(new_body);
        let (plain, mut edited) = (original.clone(), original.clone());
        edited.set_body(0, new_body(), (2 * WINDOW + 1).into()).unwrap();
        edited.untrack(1).unwrap();
        let copies = [("a plain clone", plain), ("the original", original), ("an edited clone, left alone", edited)];
        copies.into_iter().find_map(|(copy, tracker)| miscount(&format!("{case}, {copy}"), tracker))
    });
}

#[test]
fn a_shape_that_many_bodies_share_is_counted_once_unless_the_caller_holds_it() {
    let mut faults = Vec::new();
    for (role, is_held, is_scaled) in ROLES.into_iter().flat_map(|role| (0..4).map(move |n| (role, n < 2, n % 2 == 0)))
    {
        let mesh = boulder(24, 0.5);
        let tracker = scene(role, 1, || if is_scaled { mesh.scaled([0.5; 3]).unwrap() } else { mesh.clone() }.into());
        let _held = is_held.then_some(mesh);
        faults.extend(miscount(&format!("{role:?}, held: {is_held}, scaled: {is_scaled}"), tracker));
    }
    assert_no_faults(&faults);
}

#[test]
fn a_level_is_counted_from_one_terrain_to_thousands_of_props() {
    let fault = |(props, with_tree): (u64, bool)| {
        let mut tracker = new_tracker();
        tracker.track_static(props, Terrain::flat(200, 1.0).shape(), Pose::IDENTITY).unwrap();
        (0..props).for_each(|id| tracker.track_static(id, ball(0.5), place(id)).unwrap());
        if with_tree {
            tracker.tree();
        }
        miscount(&format!("{props} props, tree built: {with_tree}"), tracker)
    };
    let cases = [(0, false), (10, false), (10_000, false), (10_000, true)];
    assert_no_faults(&Vec::from_iter(cases.into_iter().filter_map(fault)));
}

#[test]
fn the_count_is_true_after_any_story_and_in_its_capture() {
    let mut faults = Vec::new();
    for seed in 0..20 {
        let mut story = Story::new(seed, 30);
        let mut tracker = Tracker::new(story.config()).unwrap();
        for _ in 0..400 {
            let (call, is_accepted) = story.next_call();
            assert_eq!(call.apply(&mut tracker).is_ok(), is_accepted);
        }
        // The story holds every shape too, so half of the cases keep it.
        let _held = seed.is_multiple_of(2).then_some(story);
        let loaded = Capture::load(&capture_file(&tracker)[..]).unwrap().tracker().clone();
        faults.extend(miscount(&format!("seed {seed}"), tracker));
        faults.extend(miscount(&format!("seed {seed}, loaded"), loaded));
    }
    assert_no_faults(&faults);
}

#[test]
fn any_number_of_bodies_within_one_window_is_accepted_and_counted() {
    const CHANGES: u32 = 200_000;
    let (time, radius) =
        (|change| f64::from(change) / f64::from(CHANGES), |change| [0.25, 0.5, 1.0][change as usize % 3]);
    let fault = |is_static: bool| {
        let mut tracker = new_tracker();
        if is_static {
            tracker.track_static(0, ball(2.0), place(0)).unwrap();
        } else {
            tracker.track(0, ball(2.0)).unwrap();
            tracker.snapshot(0, place(0), 0.0).unwrap();
        }
        (0..CHANGES).for_each(|change| tracker.set_body(0, ball(radius(change)), time(change)).unwrap());
        for change in (0..CHANGES).step_by(9973) {
            assert_eq!(height_at(&tracker, 0, time(change)), Some(radius(change)), "change {change}");
        }
        miscount(&format!("static: {is_static}"), tracker)
    };
    assert_no_faults(&Vec::from_iter([false, true].into_iter().filter_map(fault)));
}
