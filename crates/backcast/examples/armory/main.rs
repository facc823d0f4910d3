//! A small server with every weapon of `docs/recipes.md`. A client with a round trip of six ticks uses each in turn.

mod arena;
mod bullets;
mod rules;
mod weapons;

use arena::{BEHIND_THE_BOARD, BEHIND_THE_WALL, IN_THE_OPEN, WALKER};
use backcast::{Filter, LagPolicy, Pose, Ray, Result, Tracker};
use bullets::Bullet;
use glam::{Vec3, vec3};
use std::collections::BTreeMap;

const ROUND_TRIP: f64 = 6.0;
const POLICY: LagPolicy = LagPolicy::new(4.0, 18.0).tolerance(2.0);

#[derive(Clone, Copy, Debug)]
enum Command {
    Rifle(Ray),
    Pistol(Ray),
    /// A ray, and the body and part that the client says it hit.
    Claim(Ray, (u64, u32)),
    Shotgun(Pose),
    Sword(Pose),
    Grenade(Vec3),
    /// A bullet that takes time, from this muzzle at this velocity.
    Sniper(Vec3, Vec3),
}

struct Server {
    tracker: Tracker,
    bullets: Vec<Bullet>,
    damage: BTreeMap<u64, f32>,
}

impl Server {
    fn tick(&mut self, tick: u32, command: Option<Command>) -> Result<()> {
        let now = f64::from(tick);
        arena::record(&mut self.tracker, tick)?;
        let mut wounds = Vec::new();
        for bullet in &mut self.bullets {
            let reached = bullets::fly(&self.tracker, bullet, now, &Filter::ALL)?;
            wounds.extend(reached.iter().map(|(hit, energy)| (hit.id, 90.0 * energy)));
        }
        self.bullets.retain(|bullet| bullet.energy > 0.0 && bullet.position.length() < 200.0);
        if let Some(command) = command {
            wounds.extend(self.resolve(command, POLICY.rewind_time(now, ROUND_TRIP, now - 10.0)?)?);
        }
        for (id, damage) in wounds.into_iter().filter(|(id, _)| (BEHIND_THE_BOARD..=WALKER).contains(id)) {
            println!("tick {tick}: player {id} takes {damage:.0}");
            *self.damage.entry(id).or_default() += damage;
        }
        Ok(())
    }

    /// The damage that a command does to each body, in the world that its client saw at `time`.
    fn resolve(&mut self, command: Command, time: f64) -> Result<Vec<(u64, f32)>> {
        let (tracker, view, all) = (&self.tracker, self.tracker.at(time)?, &Filter::ALL);
        Ok(match command {
            Command::Rifle(ray) => {
                bullets::penetrate(&view, ray, all).iter().map(|(hit, energy)| (hit.id, 40.0 * energy)).collect()
            }
            Command::Pistol(ray) => Vec::from_iter(
                rules::best_hit(&view, ray, all).map(|hit| (hit.id, if hit.part == 0 { 100.0 } else { 20.0 })),
            ),
            Command::Claim(ray, part) => {
                Vec::from_iter(rules::is_honest(&view, ray, part, 0.05)?.then_some((part.0, 20.0)))
            }
            Command::Shotgun(muzzle) => weapons::shotgun(tracker, time, muzzle, all)?
                .into_iter()
                .map(|(id, pellets)| (id, 10.0 * pellets as f32))
                .collect(),
            Command::Sword(shoulder) => {
                weapons::swing(tracker, shoulder, time, all)?.into_iter().map(|id| (id, 50.0)).collect()
            }
            Command::Grenade(center) => weapons::grenade(&view, center, 9.0)?
                .into_iter()
                .map(|(id, distance)| (id, 100.0 - 10.0 * distance))
                .collect(),
            Command::Sniper(position, velocity) => {
                self.bullets.push(Bullet { position, velocity, energy: 1.0, passed: Vec::new() });
                Vec::new()
            }
        })
    }
}

fn main() -> Result<()> {
    let ahead = |x: f32, y: f32| Ray::new([x, y, 0.0], [0.0, 0.0, 50.0]);
    let script = [
        (Command::Rifle(ahead(0.0, 1.0)), vec![BEHIND_THE_BOARD]),
        (Command::Rifle(ahead(10.0, 1.0)), vec![]),
        (Command::Pistol(ahead(20.0, 1.65)), vec![IN_THE_OPEN]),
        (Command::Claim(ahead(10.0, 1.0), (BEHIND_THE_WALL, 1)), vec![]),
        (Command::Sword(Pose::from_position([20.5, 1.0, 9.0])), vec![IN_THE_OPEN, WALKER]),
        (Command::Shotgun(Pose::from_position([20.0, 1.0, 5.0])), vec![IN_THE_OPEN]),
        (Command::Grenade(vec3(10.0, 0.0, 3.0)), vec![]),
        (Command::Grenade(vec3(5.0, 0.0, 12.0)), vec![BEHIND_THE_BOARD, BEHIND_THE_WALL]),
        (Command::Sniper(vec3(0.0, 1.2, -20.0), vec3(0.0, 0.0, 8.0)), vec![BEHIND_THE_BOARD]),
    ];
    let mut server = Server { tracker: arena::new_tracker()?, bullets: Vec::new(), damage: BTreeMap::new() };
    (0..72).try_for_each(|tick| server.tick(tick, None))?;
    for ((command, victims), first) in script.into_iter().zip((72..).step_by(10)) {
        println!("{command:?}");
        (first..first + 10).try_for_each(|tick| server.tick(tick, (tick == first).then_some(command)))?;
        assert!(std::mem::take(&mut server.damage).into_keys().eq(victims));
    }

    let now = server.tracker.now().unwrap_or_default();
    let seen = rules::visible(&server.tracker, now, vec3(10.0, 1.65, 0.0), &[BEHIND_THE_WALL, IN_THE_OPEN])?;
    println!("from before the wall, a client is told of the players {seen:?}");
    assert!(seen.into_iter().eq([IN_THE_OPEN]));
    Ok(())
}
