// A server records a runner, and rewinds it for a client whose shot arrives 100 ms late.

#include "check.h"

enum { SHOOTER = 1, RUNNER = 7 };

int main(void) {
  BackcastTracker *tracker;
  BackcastShape *capsule;
  BackcastBody *player;
  BackcastQuery *query;
  check(backcast_tracker_create(0.25, 60.0, 0, &tracker));
  check(backcast_shape_capsule(0.3f, 0.6f, &capsule));
  check(backcast_body_from_shape(capsule, &player));
  check(backcast_tracker_track(tracker, RUNNER, player));
  check(backcast_query_create(&query));
  backcast_body_destroy(player);
  backcast_shape_destroy(capsule);

  for (int tick = 0; tick <= 60; tick++) {
    BackcastPose pose = {{0.1f * (float)tick, 0, 10}, {0, 0, 0, 1}};
    check(backcast_tracker_snapshot(tracker, RUNNER, pose, tick / 60.0));
  }

  BackcastRay shot = {{5.4f, 0, 0}, {0, 0, 100}};
  BackcastHit hit;
  check(backcast_query_begin(query, 0.9, 0));
  check(backcast_query_exclude(query, SHOOTER));
  BackcastStatus status = check(backcast_cast_ray(tracker, query, shot, &hit));
  if (status == BACKCAST_STATUS_OK) printf("rewound: hit body %d at %.2f m\n", (int)hit.id, hit.distance);

  char why[200];
  uint32_t size;
  check(backcast_query_begin(query, 1.0, 0));
  check(backcast_explain(tracker, query, shot, 0, why, sizeof why, &size));
  printf("without rewinding: %s\n", why);

  backcast_query_destroy(query);
  backcast_tracker_destroy(tracker);
  return status == BACKCAST_STATUS_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
