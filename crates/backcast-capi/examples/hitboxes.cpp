// Two-part players in C++: handles that free themselves, a frame in one call, and a shot that passes through a friend.

#include <backcast/backcast.h>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>

template <class T> using Handle = std::unique_ptr<T, void (*)(T *)>;

static BackcastStatus check(BackcastStatus status) {
  if (status < 0) throw std::runtime_error(backcast_last_error());
  return status;
}

template <class T, class Create, class... Args> Handle<T> make(void (*destroy)(T *), Create create, Args... args) {
  T *handle;
  check(create(args..., &handle));
  return {handle, destroy};
}

static BackcastPose at(float x, float y, float z) { return {{x, y, z}, {0, 0, 0, 1}}; }

int main() {
  enum : uint32_t { TORSO, HEAD };
  auto torso = make(backcast_shape_destroy, backcast_shape_capsule, 0.3f, 0.45f);
  auto head = make(backcast_shape_destroy, backcast_shape_sphere, 0.15f);
  const BackcastPart parts[] = {{1, at(0, 0, 0), 0, torso.get()}, {1, at(0, 0, 0), 0, head.get()}};
  auto player = make(backcast_body_destroy, backcast_body_create, parts, 2u);
  auto tracker = make(backcast_tracker_destroy, backcast_tracker_create, 16.0, 1.0, 0u);

  std::vector<int> teams = {0, 0, 1};
  for (uint64_t id = 0; id < teams.size(); id++) check(backcast_tracker_track(tracker.get(), id, player.get()));

  // The players stand in a row, and all duck at tick 15.
  for (int tick = 0; tick <= 20; tick++) {
    std::vector<BackcastSnapshot> frame;
    std::vector<BackcastPose> bones;
    float duck = tick < 15 ? 0.0f : 0.6f;
    for (uint64_t id = 0; id < teams.size(); id++) {
      frame.push_back({id, at(0, 0, 10.0f * id), 2});
      bones.insert(bones.end(), {at(0, 0.75f - duck, 0), at(0, 1.65f - duck, 0)});
    }
    check(backcast_tracker_snapshot_many(tracker.get(), frame.data(), frame.size(), bones.data(), bones.size(), tick));
  }

  const BackcastLagPolicy policy = {6.0, 15.0, 2.0};
  double seen;
  check(backcast_rewind_time(policy, 20.0, 4.0, 10.5, &seen));

  auto is_enemy = [](uint64_t id, uint32_t, void *teams) -> uint32_t {
    return (*static_cast<std::vector<int> *>(teams))[id] != 0;
  };
  auto query = make(backcast_query_destroy, backcast_query_create);
  check(backcast_query_begin(query.get(), seen, 0));
  check(backcast_query_set_predicate(query.get(), is_enemy, &teams));

  BackcastHit hit;
  if (check(backcast_cast_ray(tracker.get(), query.get(), {{0, 1.65f, 0}, {0, 0, 100}}, &hit)) != BACKCAST_STATUS_OK) {
    return 1;
  }
  std::printf("at tick %.1f: %s of player %d\n", seen, hit.part == HEAD ? "head" : "torso", static_cast<int>(hit.id));
  return hit.id == 2 && hit.part == HEAD ? 0 : 1;
}
