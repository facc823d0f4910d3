// A program for the Box3D that keeps its proxies apart from its nodes. It takes the path of box3d_split.tree, and writes
// newer.tree in the working directory.

// What that Box3D's headers leave behind when they come first: another tree version, and a compound version made of it.
#define B3_DYNAMIC_TREE_VERSION 0x1D6F4C2A73B80E91ull
#define B3_COMPOUND_VERSION (0xF123456789ABCDEFull ^ B3_DYNAMIC_TREE_VERSION)

#include "expect.h"
#include <backcast/box3d_tree.h>

_Static_assert(B3_COMPOUND_VERSION == (0xF123456789ABCDEFull ^ 0x1D6F4C2A73B80E91ull), "compounds stay Box3D's");

static bool note_id(int id, uint64_t data, void *ids) {
  EXPECT(data == 1000 + (uint64_t)id);
  *(uint32_t *)ids |= 1u << id;
  return true;
}

// The sample has proxies 0 to 19, less 3, 7 and 11. Proxy 5 is enlarged by 1.
static void expect_the_sample(const b3DynamicTree *tree, float scale) {
  EXPECT(tree->version == B3_DYNAMIC_TREE_VERSION && b3DynamicTree_GetProxyCount(tree) == 17);
  uint32_t ids = 0;
  b3DynamicTree_Query(tree, b3DynamicTree_GetRootBounds(tree), B3_DEFAULT_MASK_BITS, false, note_id, &ids);
  EXPECT(ids == (0xFFFFFu & ~(1u << 3 | 1u << 7 | 1u << 11)));
  for (int id = 0; id < 20; id++) {
    if (!(ids >> id & 1)) continue;
    float x = (float)id, y = (float)(2 * (id % 3)), z = (float)(3 * (id % 5)), pad = id == 5;
    b3AABB expected = {{scale * (x - pad), scale * (y - pad), scale * (z - pad)},
                       {scale * (x + 0.5f + pad), scale * (y + 1 + pad), scale * (z + 0.25f + pad)}};
    b3AABB stored = b3DynamicTree_GetAABB(tree, id);
    EXPECT(memcmp(&stored, &expected, sizeof stored) == 0);
    EXPECT(b3DynamicTree_GetCategoryBits(tree, id) == 1u << id % 4);
  }
}

static void its_file_loads_and_saves_with_the_same_ids(const char *sample) {
  b3DynamicTree tree = b3DynamicTree_Load(sample, 2);
  expect_the_sample(&tree, 2);
  b3DynamicTree_Save(&tree, "newer.tree");
  b3DynamicTree_Destroy(&tree);
  tree = b3DynamicTree_Load("newer.tree", 0.5f);
  expect_the_sample(&tree, 1);
  b3DynamicTree_Destroy(&tree);
}

static void a_cut_file_loads_as_zeros(const char *sample) {
  char start[1000];
  FILE *file = fopen(sample, "rb");
  EXPECT(file && fread(start, sizeof start, 1, file) == 1 && fclose(file) == 0);
  file = fopen("newer.tree", "wb");
  EXPECT(file && fwrite(start, sizeof start, 1, file) == 1 && fclose(file) == 0);
  EXPECT_MESSAGE(EXPECT(b3DynamicTree_Load("newer.tree", 1).version == 0), "ends too early");
}

static bool has_moved(const b3DynamicTree *tree) {
  backcast_clear_last_error();
  b3DynamicTree_ValidateNoMoved(tree);
  return *backcast_last_error();
}

static void only_enlarging_marks_a_proxy_as_moved(const char *sample) {
  const b3AABB large = {{-9, -9, -9}, {30, 30, 30}};
  b3DynamicTree tree = b3DynamicTree_Load(sample, 1);
  b3AABB small = b3DynamicTree_GetAABB(&tree, 0);
  int id = b3DynamicTree_CreateProxy(&tree, small, 1, 0);
  b3DynamicTree_MoveProxy(&tree, 1, small);
  EXPECT(!has_moved(&tree));

  b3DynamicTree_EnlargeProxy(&tree, id, large);
  EXPECT(has_moved(&tree));
  b3DynamicTree_MoveProxy(&tree, id, small);
  EXPECT(!has_moved(&tree));

  b3DynamicTree_EnlargeProxy(&tree, id, large);
  b3DynamicTree_DestroyProxy(&tree, id);
  EXPECT(!has_moved(&tree));

  b3DynamicTree_EnlargeProxy(&tree, 0, large);
  b3DynamicTree_Rebuild(&tree, false);
  EXPECT(!has_moved(&tree));
  b3DynamicTree_Destroy(&tree);
}

int main(int count, char **arguments) {
  EXPECT(count == 2);
  its_file_loads_and_saves_with_the_same_ids(arguments[1]);
  a_cut_file_loads_as_zeros(arguments[1]);
  only_enlarging_marks_a_proxy_as_moved(arguments[1]);
  return EXIT_SUCCESS;
}
