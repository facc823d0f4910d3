// A program that uses Box3D's tree. TREE_HEADER chooses the library, and both must print the same.
//
// `box3d_same save FILE` plays a seeded script and saves its tree. `box3d_same load FILE` queries a saved one.
// Proxies are named by their user data, and sets are printed in that order, because ids and visit order may differ.

#include TREE_HEADER
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PROXIES = 600, FRAMES = 12, QUERIES = 25 };

static uint64_t state = 1;

static uint32_t below(uint32_t count) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 33) % count;
}

// Boxes lie on a grid of halves, so that many touch, and some are flat or points.
static b3AABB grid_box(uint32_t steps) {
  float low[3], high[3];
  for (int axis = 0; axis < 3; axis++) {
    low[axis] = 0.5f * (float)below(60) - 15;
    high[axis] = low[axis] + 0.5f * (float)below(steps);
  }
  return (b3AABB){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

// Rays do not, because Box3D loses some that graze a face.
static b3Vec3 any_point(float reach) {
  float c[3];
  for (int axis = 0; axis < 3; axis++) c[axis] = reach * ((float)below(2000001) / 1e6f - 1);
  return (b3Vec3){c[0], c[1], c[2]};
}

static void print_box(b3AABB box) {
  b3Vec3 low = box.lowerBound, high = box.upperBound;
  printf(" [%g %g %g, %g %g %g]", low.x, low.y, low.z, high.x, high.y, high.z);
}

typedef struct Probe {
  const b3DynamicTree *tree;
  int calls, seen[PROXIES];
  // A cast's callback returns this, unless it looks for the closest hit.
  float answer, closest;
  bool clips, goes_on;
  b3Vec3 point;
} Probe;

static void print_probe(const char *name, const Probe *probe, b3TreeStats stats) {
  printf("%s: counted %d", name, stats.leafVisits == probe->calls && (stats.nodeVisits > 0 || probe->calls == 0));
  for (int index = 0; index < PROXIES; index++) {
    if (probe->seen[index]) printf(" %dx%d", index, probe->seen[index]);
  }
  printf("\n");
}

static bool on_overlap(int id, uint64_t data, void *context) {
  Probe *probe = context;
  probe->calls++;
  probe->seen[data] += probe->goes_on && b3DynamicTree_GetUserData(probe->tree, id) == data;
  return probe->goes_on;
}

static float on_closest(float least, int id, uint64_t data, void *context) {
  Probe *probe = context;
  b3AABB box = b3DynamicTree_GetAABB(probe->tree, id);
  float x = box.lowerBound.x - probe->point.x, y = box.lowerBound.y - probe->point.y;
  float z = box.upperBound.z - probe->point.z, squared = x * x + y * y + z * z;
  probe->calls++;
  probe->seen[data] += least != probe->closest;
  probe->closest = fminf(least, squared);
  return squared;
}

// Where a moving box enters a target, or infinity. Either library may offer near misses, so this decides.
static double entry(b3BoxCastInput cast, b3AABB target) {
  float low[3], high[3], from[3], to[3], step[3];
  memcpy(low, &target.lowerBound, sizeof low);
  memcpy(high, &target.upperBound, sizeof high);
  memcpy(from, &cast.box.lowerBound, sizeof from);
  memcpy(to, &cast.box.upperBound, sizeof to);
  memcpy(step, &cast.translation, sizeof step);
  double enter = 0, leave = cast.maxFraction;
  for (int axis = 0; axis < 3; axis++) {
    double near = ((double)low[axis] - to[axis]) / step[axis], far = ((double)high[axis] - from[axis]) / step[axis];
    enter = fmax(enter, fmin(near, far));
    leave = fmin(leave, fmax(near, far));
  }
  return enter <= leave ? enter : INFINITY;
}

static float on_box(const b3BoxCastInput *input, int id, uint64_t data, void *context) {
  Probe *probe = context;
  float fraction = (float)entry(*input, b3DynamicTree_GetAABB(probe->tree, id));
  probe->calls++;
  if (input->maxFraction != probe->closest) printf("the callback got a stale maxFraction\n");
  if (isinf(fraction)) return -1;
  if (probe->clips) return probe->closest = fraction;
  // Which proxy a stopped cast saw first is not promised, only that it saw one.
  probe->seen[probe->answer == 0 ? 0 : data]++;
  return probe->answer;
}

static float on_ray(const b3RayCastInput *input, int id, uint64_t data, void *context) {
  b3BoxCastInput point = {{input->origin, input->origin}, input->translation, input->maxFraction};
  return on_box(&point, id, data, context);
}

static void print_casts(const b3DynamicTree *tree, uint64_t mask, bool needs_all) {
  b3RayCastInput ray;
  ray.origin = any_point(15);
  ray.translation = any_point(25);
  ray.maxFraction = (float[]){0, 0.5f, 1, 1, 3}[below(5)];
  b3BoxCastInput box = {grid_box(5), ray.translation, ray.maxFraction};
  box.box.lowerBound = (b3Vec3){box.box.lowerBound.x - 0.1f, box.box.lowerBound.y - 0.1f, box.box.lowerBound.z - 0.1f};
  box.box.upperBound = (b3Vec3){box.box.upperBound.x + 0.1f, box.box.upperBound.y + 0.1f, box.box.upperBound.z + 0.1f};

  const float answers[] = {0, -1, NAN, 9, ray.maxFraction};
  for (int mode = 0; mode <= 5; mode++) {
    for (int is_box = 0; is_box <= 1; is_box++) {
      Probe probe = {.tree = tree, .answer = answers[mode % 5], .closest = ray.maxFraction, .clips = mode == 5};
      b3TreeStats stats = is_box ? b3DynamicTree_BoxCast(tree, &box, mask, needs_all, on_box, &probe)
                                 : b3DynamicTree_RayCast(tree, &ray, mask, needs_all, on_ray, &probe);
      printf("%.9g ", probe.closest);
      print_probe(is_box ? "box cast" : "ray cast", &probe, stats);
    }
  }
}

static void print_queries(const b3DynamicTree *tree) {
  b3DynamicTree_Validate(tree);
  printf("%d proxies\n", b3DynamicTree_GetProxyCount(tree));
  for (int round = 0; round < QUERIES; round++) {
    uint64_t mask = (uint64_t[]){B3_DEFAULT_MASK_BITS, 0, 1, 3, 6, 1ull << 63}[below(6)];
    bool needs_all = below(3) == 0;
    b3AABB box = grid_box(20);
    for (int goes_on = 0; goes_on <= 1; goes_on++) {
      Probe probe = {.tree = tree, .goes_on = goes_on};
      b3TreeStats stats = b3DynamicTree_Query(tree, box, mask, needs_all, on_overlap, &probe);
      printf("%d ", probe.calls);
      print_probe("overlap", &probe, stats);
    }

    float least = (float[]){0, 4, FLT_MAX}[below(3)];
    Probe probe = {.tree = tree, .closest = least, .point = any_point(20)};
    b3TreeStats stats = b3DynamicTree_QueryClosest(tree, probe.point, mask, needs_all, on_closest, &probe, &least);
    printf("%.9g ", least);
    print_probe("closest", &probe, stats);
    print_casts(tree, mask, needs_all);
  }
}

static void print_empty(b3DynamicTree *tree) {
  printf("empty: height %d, ratio %g,", b3DynamicTree_GetHeight(tree), b3DynamicTree_GetAreaRatio(tree));
  printf(" rebuilt %d,", b3DynamicTree_Rebuild(tree, true));
  print_box(b3DynamicTree_GetRootBounds(tree));
  print_queries(tree);
}

static uint64_t any_category(void) {
  uint64_t low = below(8);
  return low | (uint64_t)below(2) << 63;
}

static void edit(b3DynamicTree *tree, int *id, uint64_t data) {
  b3AABB box = grid_box(8);
  if (*id == B3_NULL_INDEX) {
    *id = b3DynamicTree_CreateProxy(tree, box, any_category(), data);
    return;
  }
  switch (below(8)) {
  case 0:
    b3DynamicTree_DestroyProxy(tree, *id);
    *id = B3_NULL_INDEX;
    break;
  case 1:
    b3DynamicTree_MoveProxy(tree, *id, box);
    break;
  case 2:
    box = b3DynamicTree_GetAABB(tree, *id);
    box.lowerBound.x += 1;
    box.upperBound.x += 1;
    b3DynamicTree_EnlargeProxy(tree, *id, box);
    break;
  case 3:
    b3DynamicTree_SetCategoryBits(tree, *id, any_category());
    break;
  }
}

static void play_and_save(const char *path) {
  b3DynamicTree tree = b3DynamicTree_Create(16);
  printf("version %d\n", tree.version == B3_DYNAMIC_TREE_VERSION);
  print_empty(&tree);

  int ids[PROXIES];
  for (int index = 0; index < PROXIES; index++) ids[index] = B3_NULL_INDEX;
  for (int frame = 0; frame < FRAMES; frame++) {
    for (int index = 0; index < PROXIES; index++) edit(&tree, &ids[index], (uint64_t)index);
    print_queries(&tree);
    if (frame % 3 == 2) {
      printf("rebuilt %d,", b3DynamicTree_Rebuild(&tree, true));
      print_box(b3DynamicTree_GetRootBounds(&tree));
    } else {
      b3DynamicTree_Rebuild(&tree, false);
    }
    b3DynamicTree_ValidateNoEnlarged(&tree);
    printf(" measured %d %d %d\n", b3DynamicTree_GetHeight(&tree) > 1, b3DynamicTree_GetAreaRatio(&tree) > 1,
           b3DynamicTree_GetByteCount(&tree) > PROXIES * (int)sizeof(b3AABB));
  }

  b3DynamicTree_Save(&tree, path);
  for (int index = 0; index < PROXIES; index++) {
    if (ids[index] == B3_NULL_INDEX) continue;
    printf("%" PRIu64 " %" PRIx64, b3DynamicTree_GetUserData(&tree, ids[index]),
           b3DynamicTree_GetCategoryBits(&tree, ids[index]));
    print_box(b3DynamicTree_GetAABB(&tree, ids[index]));
    printf("\n");
    b3DynamicTree_DestroyProxy(&tree, ids[index]);
  }
  print_empty(&tree);
  b3DynamicTree_Destroy(&tree);
  printf("destroyed: version %" PRIu64 "\n", tree.version);
}

static bool note_id(int id, uint64_t data, void *ids) {
  ((int *)ids)[data] = id;
  return true;
}

static void load_and_query(const char *path) {
  b3DynamicTree tree = b3DynamicTree_Load("missing.tree", 1);
  printf("missing: version %" PRIu64 ", %d proxies\n", tree.version, b3DynamicTree_GetProxyCount(&tree));

  tree = b3DynamicTree_Load(path, 0.5f);
  int ids[PROXIES] = {0};
  b3DynamicTree_Query(&tree, b3DynamicTree_GetRootBounds(&tree), 0, true, note_id, ids);
  for (int index = 0; index < PROXIES; index++) printf("%d ", ids[index]);
  b3DynamicTree_CreateProxy(&tree, grid_box(8), B3_DEFAULT_CATEGORY_BITS, 0);
  print_queries(&tree);
  b3DynamicTree_Destroy(&tree);
}

int main(int count, char **arguments) {
  if (count != 3) return 2;
  (strcmp(arguments[1], "save") == 0 ? play_and_save : load_and_query)(arguments[2]);
  return 0;
}
