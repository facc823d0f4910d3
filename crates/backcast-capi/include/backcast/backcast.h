// backcast: lag-compensated hit detection. cbindgen writes this file from the library's source.
//
// - A call returns a status. A negative one is an error: nothing has changed, and backcast_last_error says why.
// - A pointer is null, which is an error unless its count is 0, or else valid for the whole call. None is kept but a
//   predicate and its context. A call that makes a handle stores null if it fails.
// - Any number of threads may share a handle in calls that take it as const. Other calls need it to themselves.
// - No struct, function or value here will change. Later releases add functions, flag bits and errors.

#ifndef BACKCAST_H
#define BACKCAST_H

#include <stdint.h>

// No query finds the part, but it keeps its number.
#define BACKCAST_PART_DISABLED 1

// A category needs all bits of the mask, and not just one.
#define BACKCAST_MASK_ALL 1

// Passes over bodies that have despawned since the rewound time.
#define BACKCAST_QUERY_LIVE_ONLY 1

// A query for all hits keeps only the first on each body.
#define BACKCAST_QUERY_ONE_PER_BODY 2

// Moves a time outside the window to the nearest one inside, where it would be an error.
#define BACKCAST_QUERY_CLAMP_TIME 4

// The life that was found has ended since.
#define BACKCAST_HIT_DESPAWNED 1

// There is a normal. A cast that starts inside has none, and nor have overlaps and distances.
#define BACKCAST_HIT_HAS_NORMAL 2

// Rises with each release that adds to this header.
#define BACKCAST_ABI_VERSION 1

// Stands for a body's root where a part is asked for.
#define BACKCAST_NO_PART 4294967295

// The time lay outside what is recorded, so the pose is the nearest one held.
#define BACKCAST_SAMPLE_CLAMPED 1

// How a call ended. Treat every negative value as an error, also one that is not listed.
enum BackcastStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Done, and a query for one result found it.
  BACKCAST_STATUS_OK = 0,
  // A query for one result found none, and wrote nothing.
  BACKCAST_STATUS_NOT_FOUND = 1,
  // The buffer holds the first results, but there are more.
  BACKCAST_STATUS_TRUNCATED = 2,
  BACKCAST_STATUS_NULL_POINTER = -1,
  // A number, rotation, shape, count or flag is not allowed.
  BACKCAST_STATUS_INVALID_ARGUMENT = -2,
  BACKCAST_STATUS_UNKNOWN_ID = -3,
  BACKCAST_STATUS_DUPLICATE_ID = -4,
  BACKCAST_STATUS_STATIC_BODY = -5,
  BACKCAST_STATUS_RETIRED = -6,
  BACKCAST_STATUS_TIME_WENT_BACKWARDS = -7,
  BACKCAST_STATUS_TOO_MANY_SAMPLES = -8,
  BACKCAST_STATUS_NO_TIME_YET = -9,
  BACKCAST_STATUS_TOO_OLD = -10,
  BACKCAST_STATUS_TOO_NEW = -11,
  BACKCAST_STATUS_IO = -12,
  // A callback tried to change or destroy what is being queried.
  BACKCAST_STATUS_IN_CALLBACK = -13,
  // A fault in backcast. Destroy any handle that the call was to change.
  BACKCAST_STATUS_INTERNAL = -14,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum BackcastStatus BackcastStatus;
#else
typedef int32_t BackcastStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The hitboxes of one tracked thing. It never changes, and a tracker keeps its own share. Give many ids the same one.
typedef struct BackcastBody BackcastBody;

// A copy of a tracker with some shots, which the backcast program opens. Another thread may save it.
typedef struct BackcastCapture BackcastCapture;

// When a query looks, and what it may find. Keep one for each thread, and begin it anew for each shot.
typedef struct BackcastQuery BackcastQuery;

// A solid in its own frame. Sizes are halves. It never changes, and whatever is made from it keeps its own share.
typedef struct BackcastShape BackcastShape;

// Records where bodies were over a window of time. Ids are your own, and time is in any unit.
typedef struct BackcastTracker BackcastTracker;

typedef struct {
  float x;
  float y;
  float z;
} BackcastVec3;

// A rotation, which is scaled to unit length. The identity is {0, 0, 0, 1}; all zeros are an error.
typedef struct {
  float x;
  float y;
  float z;
  float w;
} BackcastQuat;

typedef struct {
  BackcastVec3 position;
  BackcastQuat rotation;
} BackcastPose;

// One hitbox. Its pose in the world is root * local * offset.
typedef struct {
  // The bits that a query's mask tests.
  uint64_t category;
  BackcastPose offset;
  // BACKCAST_PART_ bits.
  uint32_t flags;
  const BackcastShape *shape;
} BackcastPart;

// The closed segment from origin to origin + translation.
typedef struct {
  BackcastVec3 origin;
  BackcastVec3 translation;
} BackcastRay;

// Returns 0 to pass over a part. It runs on the querying thread, in no set order, and must not throw or longjmp.
typedef uint32_t (*BackcastPredicate)(uint64_t id, uint32_t part, void *context);

// How far a server rewinds for a client.
typedef struct {
  // How far in the past clients draw the world.
  double interpolation_delay;
  // Keep it within the tracker's window.
  double max_rewind;
  // How far a claim may lie from now - round_trip - interpolation_delay. With 0, claims are ignored.
  double tolerance;
} BackcastLagPolicy;

// A part that a query found. What a query does not work out is 0. Ties go to the lower id, then the lower part.
typedef struct {
  uint64_t id;
  uint32_t part;
  // The child of a compound or the triangle of a mesh.
  uint32_t child;
  // How much of the translation lies before the hit, from 0 to 1.
  float fraction;
  float distance;
  // On the part.
  BackcastVec3 point;
  // The part's outward unit normal.
  BackcastVec3 normal;
  // The part's pose at the rewound time.
  BackcastPose pose;
  // BACKCAST_HIT_ bits.
  uint32_t flags;
} BackcastHit;

// One body in a frame.
typedef struct {
  uint64_t id;
  BackcastPose root;
  // How many of the frame's local poses are this body's: one for each part, or 0 for the identity.
  uint32_t local_count;
} BackcastSnapshot;

// A pose that was read back.
typedef struct {
  BackcastPose pose;
  // BACKCAST_SAMPLE_ bits.
  uint32_t flags;
} BackcastSample;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// A body of parts, which are numbered from 0. A tracker takes bodies of 1 to 4096.
BackcastStatus backcast_body_create(const BackcastPart *parts, uint32_t count, BackcastBody **out);

// A body of one part, with category 1 and no offset.
BackcastStatus backcast_body_from_shape(const BackcastShape *shape, BackcastBody **out);

void backcast_body_destroy(BackcastBody *body);

BackcastStatus backcast_capture_create(const BackcastTracker *tracker, BackcastCapture **out);

void backcast_capture_destroy(BackcastCapture *capture);

// Adds a ray, or with a radius above 0 a sphere cast, at the times that the query has on this tracker.
BackcastStatus backcast_capture_add_shot(BackcastCapture *capture,
                                         const BackcastTracker *tracker,
                                         const BackcastQuery *query,
                                         BackcastRay ray,
                                         float radius);

// Names a part, or with BACKCAST_NO_PART a body, in UTF-8.
BackcastStatus backcast_capture_set_name(BackcastCapture *capture, uint64_t id, uint32_t part, const char *name);

// Writes the capture to a file. The path is any bytes on Unix, and UTF-8 elsewhere.
BackcastStatus backcast_capture_save(const BackcastCapture *capture, const char *path);

BackcastStatus backcast_query_create(BackcastQuery **out);

void backcast_query_destroy(BackcastQuery *query);

// Starts afresh: every enabled part, at time. flags are BACKCAST_QUERY_ bits. Times are checked when the query is used.
BackcastStatus backcast_query_begin(BackcastQuery *query, double time, uint32_t flags);

// Blends the poses by alpha, from 0 to 1, towards those at a later time, as a client that lost snapshots drew them.
BackcastStatus backcast_query_blend_to(BackcastQuery *query, double time, float alpha);

// Sees the parts that match a mask at their own time. flags are BACKCAST_MASK_ bits. The last match wins.
BackcastStatus backcast_query_and_at(BackcastQuery *query, uint64_t mask, uint32_t flags, double time);

// Also passes over this body.
BackcastStatus backcast_query_exclude(BackcastQuery *query, uint64_t id);

// Accepts only the parts whose category matches a mask. flags are BACKCAST_MASK_ bits.
BackcastStatus backcast_query_set_mask(BackcastQuery *query, uint64_t mask, uint32_t flags);

// Accepts only the parts that predicate accepts. The context may be null.
BackcastStatus backcast_query_set_predicate(BackcastQuery *query, BackcastPredicate predicate, void *context);

// The time to rewind to for a client's claim, which may be anything: it is held to the policy, and is never an error.
BackcastStatus backcast_rewind_time(BackcastLagPolicy policy,
                                    double now,
                                    double round_trip,
                                    double claimed,
                                    double *time);

// The first part that a ray touches, or NOT_FOUND.
BackcastStatus backcast_cast_ray(const BackcastTracker *tracker,
                                 const BackcastQuery *query,
                                 BackcastRay ray,
                                 BackcastHit *hit);

// OK if a ray touches any part, and else NOT_FOUND: the fast test for line of sight.
BackcastStatus backcast_cast_ray_any(const BackcastTracker *tracker, const BackcastQuery *query, BackcastRay ray);

// All that a ray touches, nearest first. count gets the number of all hits, even if they do not fit.
BackcastStatus backcast_cast_ray_all(const BackcastTracker *tracker,
                                     const BackcastQuery *query,
                                     BackcastRay ray,
                                     BackcastHit *hits,
                                     uint32_t capacity,
                                     uint32_t *count);

// The first part that a shape touches as it moves from pose without turning, or NOT_FOUND.
BackcastStatus backcast_cast_shape(const BackcastTracker *tracker,
                                   const BackcastQuery *query,
                                   const BackcastShape *shape,
                                   BackcastPose pose,
                                   BackcastVec3 translation,
                                   BackcastHit *hit);

// Like backcast_cast_ray_all, for a moving shape.
BackcastStatus backcast_cast_shape_all(const BackcastTracker *tracker,
                                       const BackcastQuery *query,
                                       const BackcastShape *shape,
                                       BackcastPose pose,
                                       BackcastVec3 translation,
                                       BackcastHit *hits,
                                       uint32_t capacity,
                                       uint32_t *count);

// The id, part, pose and flags of all that touches a shape, by id and then part. count is as for a cast.
BackcastStatus backcast_overlap(const BackcastTracker *tracker,
                                const BackcastQuery *query,
                                const BackcastShape *shape,
                                BackcastPose pose,
                                BackcastHit *hits,
                                uint32_t capacity,
                                uint32_t *count);

// The part nearest to a point, with its distance and nearest point, or NOT_FOUND. max_distance may be infinite.
BackcastStatus backcast_nearest(const BackcastTracker *tracker,
                                const BackcastQuery *query,
                                BackcastVec3 point,
                                float max_distance,
                                BackcastHit *hit);

// A projectile's first impact, or NOT_FOUND. It flies from the query's time to end_time while the targets move on.
BackcastStatus backcast_sweep(const BackcastTracker *tracker,
                              const BackcastQuery *query,
                              const BackcastShape *shape,
                              BackcastPose pose,
                              BackcastVec3 translation,
                              double end_time,
                              BackcastHit *hit,
                              double *impact_time);

// Says in a sentence why a ray, or a sphere of radius above 0, hits or misses. It is slow: for disputes, not every shot.
// text gets as much as fits, and a zero. size gets the bytes that all of it needs, the zero included.
BackcastStatus backcast_explain(const BackcastTracker *tracker,
                                const BackcastQuery *query,
                                BackcastRay ray,
                                float radius,
                                char *text,
                                uint32_t capacity,
                                uint32_t *size);

// A ball. A radius of 0 makes a point.
BackcastStatus backcast_shape_sphere(float radius, BackcastShape **out);

// The points within radius of the segment from -half_height to half_height along Y.
BackcastStatus backcast_shape_capsule(float radius, float half_height, BackcastShape **out);

// A box.
BackcastStatus backcast_shape_cuboid(BackcastVec3 half_extents, BackcastShape **out);

// A cylinder along Y.
BackcastStatus backcast_shape_cylinder(float radius, float half_height, BackcastShape **out);

// A ball with its own radius on each axis.
BackcastStatus backcast_shape_ellipsoid(BackcastVec3 radii, BackcastShape **out);

// Half a box: a ramp that rises towards +Z.
BackcastStatus backcast_shape_wedge(BackcastVec3 half_extents, BackcastShape **out);

// A third of a box: a pyramid with its tip at the top corner towards +X and -Z.
BackcastStatus backcast_shape_corner_wedge(BackcastVec3 half_extents, BackcastShape **out);

// The convex hull of one or more points.
BackcastStatus backcast_shape_hull(const BackcastVec3 *points, uint32_t count, BackcastShape **out);

// The union of one or more convex shapes, each at its pose. A hit's child is an index into them.
BackcastStatus backcast_shape_compound(const BackcastShape *const *children,
                                       const BackcastPose *poses,
                                       uint32_t count,
                                       BackcastShape **out);

// A surface of two-sided triangles, with three indices for each. A hit's child is its triangle.
BackcastStatus backcast_shape_mesh(const BackcastVec3 *vertices,
                                   uint32_t vertex_count,
                                   const uint32_t *indices,
                                   uint32_t triangle_count,
                                   BackcastShape **out);

// A new shape: this one with its margin, which rounds it outward, set to margin.
BackcastStatus backcast_shape_with_margin(const BackcastShape *shape, float margin, BackcastShape **out);

// A new shape: this one stretched. A capsule or a margin needs equal factors, and a cylinder equal ones on X and Z.
BackcastStatus backcast_shape_scaled(const BackcastShape *shape, BackcastVec3 factors, BackcastShape **out);

// Frees a shape. Like every destroy call, it ignores null.
void backcast_shape_destroy(BackcastShape *shape);

// The BACKCAST_ABI_VERSION of the library, which must be at least that of the header.
uint32_t backcast_abi_version(void);

// Why this thread's last failed call failed, in UTF-8, or "". The thread owns the text; the next failure overwrites it.
const char *backcast_last_error(void);

// Sets this thread's message to "".
void backcast_clear_last_error(void);

// Rewinds reach back by window. rate, the snapshots expected per unit of time, only sizes the first allocation.
// buckets, up to 1024 or 0 for the default, trades memory for faster queries and changes no answer.
BackcastStatus backcast_tracker_create(double window, double rate, uint32_t buckets, BackcastTracker **out);

void backcast_tracker_destroy(BackcastTracker *tracker);

// Registers a body. No query finds it before its first snapshot.
BackcastStatus backcast_tracker_track(BackcastTracker *tracker, uint64_t id, const BackcastBody *body);

// Registers a body that is at this pose at every time, such as the level.
BackcastStatus backcast_tracker_track_static(BackcastTracker *tracker,
                                             uint64_t id,
                                             const BackcastBody *body,
                                             BackcastPose pose);

// Records where a body is. Its times must not go backwards; an equal time replaces the last sample.
BackcastStatus backcast_tracker_snapshot(BackcastTracker *tracker, uint64_t id, BackcastPose pose, double time);

// Records a body's root, and for each part a pose within the root's frame.
BackcastStatus backcast_tracker_snapshot_parts(BackcastTracker *tracker,
                                               uint64_t id,
                                               BackcastPose root,
                                               const BackcastPose *locals,
                                               uint32_t local_count,
                                               double time);

// Records a frame, or on an error none of it: the fastest way. locals holds each body's local poses in turn.
BackcastStatus backcast_tracker_snapshot_many(BackcastTracker *tracker,
                                              const BackcastSnapshot *snapshots,
                                              uint32_t snapshot_count,
                                              const BackcastPose *locals,
                                              uint32_t local_count,
                                              double time);

// Makes the body's next snapshot a jump. Its past is kept.
BackcastStatus backcast_tracker_mark_teleport(BackcastTracker *tracker, uint64_t id);

// Changes a body's parts, but not their number, from time on.
BackcastStatus backcast_tracker_set_body(BackcastTracker *tracker, uint64_t id, const BackcastBody *body, double time);

// Makes a body absent from time until its next snapshot. Earlier rewinds still hit it.
BackcastStatus backcast_tracker_despawn(BackcastTracker *tracker, uint64_t id, double time);

// Despawns a body for good, and untracks it once the window has passed time.
BackcastStatus backcast_tracker_retire(BackcastTracker *tracker, uint64_t id, double time);

// Forgets a body's history at once. It stays tracked.
BackcastStatus backcast_tracker_reset(BackcastTracker *tracker, uint64_t id);

// Forgets a body and its history at once.
BackcastStatus backcast_tracker_untrack(BackcastTracker *tracker, uint64_t id);

// Moves the clock on without recording.
BackcastStatus backcast_tracker_advance(BackcastTracker *tracker, double time);

// Forgets every body, and the time.
BackcastStatus backcast_tracker_clear(BackcastTracker *tracker);

// The latest time that a successful call was given.
BackcastStatus backcast_tracker_now(const BackcastTracker *tracker, double *now);

// OK if the id is tracked, and else NOT_FOUND.
BackcastStatus backcast_tracker_contains(const BackcastTracker *tracker, uint64_t id);

// A part's pose in the world, or with BACKCAST_NO_PART the root's. NOT_FOUND if it has none on record.
BackcastStatus backcast_tracker_pose_at(const BackcastTracker *tracker,
                                        uint64_t id,
                                        uint32_t part,
                                        double time,
                                        BackcastSample *sample);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BACKCAST_H */
