//! A warm tracker allocates nothing, its history is small, and its memory stays flat.

use allocation_counter::measure;
use backcast::{Body, Capture, Config, Filter, Hits, Mask, Part, Pose, Ray, Shape, Snapshot, Tracker};
use backcast_testkit::damage::{extremes, resealed};
use backcast_testkit::{Rng, add_scaled, small_capture};

const PARTS: usize = 16;

fn soldier() -> Body {
    let shapes = [Shape::sphere(0.15), Shape::capsule(0.1, 0.2), Shape::cuboid([0.2; 3])].map(Result::unwrap);
    shapes.into_iter().cycle().take(PARTS).map(Part::new).collect()
}

/// Soldiers who wander and flail, at 60 ticks a second.
struct Squad {
    tracker: Tracker,
    roots: Vec<Pose>,
    rng: Rng,
    tick: u32,
}

impl Squad {
    fn new(size: u64, window: f64) -> Self {
        let (mut tracker, mut rng, body) = (Tracker::new(Config::new(window, 60.0)).unwrap(), Rng::new(1), soldier());
        (0..size).for_each(|id| tracker.track(id, body.clone()).unwrap());
        Self { tracker, roots: (0..size).map(|_| rng.pose(20.0)).collect(), rng, tick: 0 }
    }

    /// Records a frame, in one call on even ticks and body by body on odd ones. Returns its time.
    fn step(&mut self) -> f64 {
        self.tick += 1;
        let (time, locals) = (f64::from(self.tick) / 60.0, [(); PARTS].map(|()| self.rng.pose(0.5)));
        for root in &mut self.roots {
            *root = Pose::new(add_scaled(root.position(), 0.5, self.rng.direction()), self.rng.rotation());
        }
        let bodies = (0..).zip(&self.roots);
        if self.tick.is_multiple_of(2) {
            self.tracker
                .snapshot_many(bodies.map(|(id, &root)| Snapshot::with_parts(id, root, &locals)), time)
                .unwrap();
        } else {
            bodies.for_each(|(id, &root)| self.tracker.snapshot_parts(id, root, &locals, time).unwrap());
        }
        time
    }

    fn steps(&mut self, count: usize) {
        for _ in 0..count {
            self.step();
        }
    }
}

#[test]
fn once_warm_recording_allocates_nothing() {
    for (size, with_tree) in [(1, false), (10, true), (100, false), (100, true)] {
        let mut squad = Squad::new(size, 0.25);
        if with_tree {
            squad.tracker.tree();
        }
        squad.steps(300);
        assert_eq!(measure(|| squad.steps(600)).count_total, 0, "{size} bodies, tree built: {with_tree}");
    }
}

#[test]
fn queries_allocate_nothing() {
    let mut squad = Squad::new(100, 0.25);
    squad.steps(60);
    let (now, ball) = (squad.step(), Shape::sphere(0.3).unwrap());
    let Squad { tracker, roots, rng, .. } = &mut squad;
    let (mut hits, mut overlaps, mut struck) = (Vec::with_capacity(999), Vec::with_capacity(999), 0);
    let (mut crossings, mut impacts) = (Vec::with_capacity(999), Vec::with_capacity(999));
    let mut spans = Vec::with_capacity(999);
    let blade = Shape::cuboid([0.6, 0.05, 0.01]).unwrap();
    // A thread's first batch allocates what all later ones use.
    tracker.cast_ray_any_many(vec![(now, Ray::new([0.0; 3], [1.0; 3]), Filter::ALL); 8], |_, _| {});
    let used = measure(|| {
        let filter = Filter::ALL.excluding(1).excluding(2).excluding(3).live_only().matching(&|_, part| part != 5);
        let layered = tracker.at(now - 0.01).unwrap().and_at(Mask::any(1), now - 0.02).unwrap();
        for rewind in [tracker.at(now - 0.01).unwrap(), tracker.between(now - 0.1, now, 0.9).unwrap(), layered] {
            for root in roots.iter() {
                let from = rng.pose(20.0);
                let way = add_scaled(root.position(), -1.0, from.position());
                let ray = Ray::new(from.position(), way);
                struck += usize::from(rewind.cast_ray(ray, &filter).is_some());
                rewind.cast_ray_any(ray, &filter);
                rewind.cast_ray_all(ray, &filter, Hits::OnePerBody, &mut hits);
                rewind.cast_shape(&ball, from, way, &filter);
                rewind.overlap(&ball, *root, &filter, &mut overlaps);
                rewind.nearest(from.position(), f32::INFINITY, &filter);
                tracker.sweep(&ball, from, way, now - 0.05..now, &filter).unwrap();
                rewind.cast_ray_through(ray, &filter, &mut crossings);
                rewind.cast_ray_spans(ray, &filter, 0.02, &mut spans);
                let swing = [(now - 0.05, from), (now - 0.02, *root), (now, from)];
                tracker.sweep_path(&blade, &swing, &filter).unwrap();
                tracker.sweep_path_all(&blade, &swing, &filter, Hits::EveryPart, &mut impacts).unwrap();
            }
        }
        let shots = roots.iter().map(|root| (now, Ray::new([0.0; 3], root.position()), filter.clone()));
        tracker.cast_ray_many(shots, |_, hit| struck += usize::from(hit.unwrap().is_some()));
    });
    assert!(used.count_total == 0 && struck > 100, "{used:?} for {struck} hits");
}

#[test]
fn all_of_a_tracker_takes_at_most_40_bytes_a_stored_pose() {
    for (window, samples) in [(0.25, 17), (1.0, 62)] {
        let mut squad = None;
        let held = measure(|| squad.insert(Squad::new(100, window)).steps(300)).bytes_current as usize;
        let (poses, reported) = (100 * samples * PARTS, squad.unwrap().tracker.byte_count());
        println!("window {window}: {:.1} bytes a pose, {reported} reported of {held}", held as f64 / poses as f64);
        assert!(held <= 40 * poses && reported.abs_diff(held) <= held / 20);
    }
}

/// Players die and return, crouch and teleport, while projectiles with ever new ids come and go.
fn assert_flat_over(ticks: u64) {
    let mut tracker = Tracker::new(Config::new(16.0, 1.0)).unwrap();
    let (mut rng, ball) = (Rng::new(2), Shape::sphere(0.5).unwrap());
    let stances: [Body; 2] = [0.5, 0.2].map(|size| vec![Part::new(Shape::sphere(size).unwrap()); 2].into());
    (0..4).for_each(|id| tracker.track(id, stances[0].clone()).unwrap());
    tracker.tree();
    let mut play = |ticks: std::ops::Range<u64>| {
        for tick in ticks {
            let (time, player, rocket) = (tick as f64, tick % 4, 100 + tick / 8);
            match rng.below(20) {
                0 => tracker.despawn(player, time),
                1 => tracker.set_body(player, rng.pick(&stances), time),
                2 => tracker.mark_teleport(player),
                _ => tracker.snapshot_parts(player, rng.pose(50.0), &[rng.pose(1.0); 2], time),
            }
            .unwrap();
            match tick % 8 {
                0 => tracker.track(rocket, ball.clone()),
                7 if rng.chance(0.2) => tracker.untrack(rocket),
                7 => tracker.retire(rocket, time),
                _ => tracker.snapshot(rocket, rng.pose(50.0), time),
            }
            .unwrap();
        }
    };
    let warm = measure(|| play(0..ticks / 10)).bytes_max;
    let growth = measure(|| play(ticks / 10..ticks)).bytes_max;
    println!("{warm} bytes to warm up, then at most {growth} more");
    // Rare peaks still raise a capacity now and then. A leak of two bytes a spawn would exceed this.
    assert!(growth < warm / 2 && tracker.len() < 10);
}

#[test]
fn memory_stays_flat_through_spawns_and_deaths() {
    assert_flat_over(100_000);
}

#[test]
#[ignore = "slow: a million ticks"]
fn memory_stays_flat_over_a_million_ticks() {
    assert_flat_over(1_000_000);
}

#[test]
fn the_history_of_the_long_dead_is_used_again() {
    let mut tracker = Tracker::new(Config::new(16.0, 1.0)).unwrap();
    let (body, locals) = (soldier(), [Pose::from_position([0.0, 1.0, 0.0]); PARTS]);
    let used = measure(|| {
        for id in 0..500 {
            tracker.track(id, body.clone()).unwrap();
            for tick in 20 * id..20 * id + 20 {
                tracker.snapshot_parts(id, Pose::IDENTITY, &locals, tick as f64).unwrap();
            }
            tracker.despawn(id, (20 * id + 20) as f64).unwrap();
        }
    });
    let one_history = 17 * PARTS as u64 * 28;
    assert!(used.bytes_max < 500 * one_history / 3, "{} bytes for each of the dead", used.bytes_max / 500);
}

#[test]
fn an_absurd_count_in_a_capture_allocates_nothing_absurd() {
    let mut file = Vec::new();
    small_capture().save(&mut file).unwrap();
    let used = measure(|| extremes(&file).for_each(|file| drop(Capture::load(&resealed(file)[..]))));
    assert!(used.bytes_max < 16 << 20, "{} bytes at once", used.bytes_max);
}
