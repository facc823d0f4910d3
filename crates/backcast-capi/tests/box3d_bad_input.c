// What box3d_tree.h promises where Box3D asserts or crashes. It writes bad.tree in the working directory.

#include "expect.h"
#include <backcast/box3d_tree.h>

static const b3AABB CUBE = {{0, 0, 0}, {1, 1, 1}};

static bool goes_on(int id, uint64_t data, void *context) {
  (void)id, (void)data, (void)context;
  return true;
}

static int found_in(const b3DynamicTree *tree, b3AABB box) {
  return b3DynamicTree_Query(tree, box, 1, false, goes_on, NULL).leafVisits;
}

static void zeros_are_an_empty_tree(void) {
  b3DynamicTree tree = {0};
  EXPECT(found_in(&tree, CUBE) == 0 && b3DynamicTree_Rebuild(&tree, true) == 0 && b3DynamicTree_GetHeight(&tree) == 0);
  b3DynamicTree_Destroy(&tree);
  EXPECT(b3DynamicTree_CreateProxy(&tree, CUBE, 1, 7) >= 0 && tree.version == B3_DYNAMIC_TREE_VERSION);
  EXPECT(found_in(&tree, CUBE) == 1);
  b3DynamicTree_Destroy(&tree);
  b3DynamicTree_Destroy(&tree);
  EXPECT(!*backcast_last_error());
}

static void bad_boxes_and_ids_change_nothing(b3DynamicTree *tree, int id) {
  const b3AABB bad[] = {{{NAN, 0, 0}, {1, 1, 1}}, {{0, 0, 0}, {1, INFINITY, 1}}, {{0, 0, 2}, {1, 1, 1}}};
  for (int index = 0; index < 3; index++) {
    EXPECT_MESSAGE(EXPECT(b3DynamicTree_CreateProxy(tree, bad[index], 1, 0) == -1), "box");
    EXPECT_MESSAGE(b3DynamicTree_MoveProxy(tree, id, bad[index]), "box");
    EXPECT_MESSAGE(b3DynamicTree_EnlargeProxy(tree, id, bad[index]), "box");
  }
  EXPECT(found_in(tree, bad[0]) == 0 && found_in(tree, bad[1]) == 1);

  int gone = b3DynamicTree_CreateProxy(tree, CUBE, 1, 8);
  b3DynamicTree_DestroyProxy(tree, gone);
  const int unknown[] = {gone, -1, INT32_MAX};
  for (int index = 0; index < 3; index++) {
    EXPECT_MESSAGE(b3DynamicTree_DestroyProxy(tree, unknown[index]), "no proxy");
    EXPECT_MESSAGE(b3DynamicTree_MoveProxy(tree, unknown[index], CUBE), "no proxy");
    EXPECT_MESSAGE(b3DynamicTree_SetCategoryBits(tree, unknown[index], 2), "no proxy");
    EXPECT_MESSAGE(EXPECT(b3DynamicTree_GetUserData(tree, unknown[index]) == 0), "no proxy");
  }
}

static void null_pointers_are_refused(b3DynamicTree *tree) {
  EXPECT_MESSAGE(EXPECT(b3DynamicTree_CreateProxy(NULL, CUBE, 1, 0) == -1), "tree is null");
  EXPECT_MESSAGE(EXPECT(found_in(NULL, CUBE) == 0), "tree is null");
  EXPECT_MESSAGE(b3DynamicTree_Destroy(NULL), "tree is null");
  EXPECT_MESSAGE(b3DynamicTree_Query(tree, CUBE, 1, false, NULL, NULL), "callback is null");
  EXPECT_MESSAGE(b3DynamicTree_QueryClosest(tree, CUBE.lowerBound, 1, false, NULL, NULL, NULL), "is null");
  EXPECT_MESSAGE(b3DynamicTree_RayCast(tree, NULL, 1, false, NULL, NULL), "input is null");
  EXPECT_MESSAGE(b3DynamicTree_BoxCast(tree, NULL, 1, false, NULL, NULL), "input is null");
  EXPECT_MESSAGE(b3DynamicTree_Save(tree, NULL), "fileName is null");
}

static void bad_files_load_as_zeros(b3DynamicTree *tree) {
  EXPECT_MESSAGE(b3DynamicTree_Save(tree, "missing/bad.tree"), "missing/bad.tree");
  b3DynamicTree_Save(tree, "bad.tree");
  EXPECT_MESSAGE(EXPECT(b3DynamicTree_Load("bad.tree", NAN).version == 0), "scale");
  FILE *file = fopen("bad.tree", "wb");
  EXPECT(file && fwrite(tree, sizeof tree->version, 1, file) == 1 && fclose(file) == 0);
  EXPECT_MESSAGE(EXPECT(b3DynamicTree_Load("bad.tree", 1).version == 0), "invalid file");
}

static bool meddles(int id, uint64_t data, void *tree) {
  EXPECT(data == 7 && found_in(tree, CUBE) == 1);
  EXPECT_MESSAGE(b3DynamicTree_DestroyProxy(tree, id), "callback");
  EXPECT_MESSAGE(b3DynamicTree_Destroy(tree), "callback");
  b3DynamicTree other = b3DynamicTree_Create(-1);
  EXPECT(b3DynamicTree_CreateProxy(&other, CUBE, 1, 0) >= 0);
  b3DynamicTree_Destroy(&other);
  return true;
}

static void an_enlarged_mark_is_reported(b3DynamicTree *tree, int id) {
  for (int index = 0; index < 100; index++) b3DynamicTree_CreateProxy(tree, CUBE, 1, 0);
  b3DynamicTree_EnlargeProxy(tree, id, (b3AABB){{0, 0, 0}, {9, 9, 9}});
  EXPECT_MESSAGE(b3DynamicTree_ValidateNoEnlarged(tree), "enlarged");
  b3DynamicTree_Rebuild(tree, false);
  backcast_clear_last_error();
  b3DynamicTree_ValidateNoEnlarged(tree);
  EXPECT(!*backcast_last_error());
}

int main(void) {
  zeros_are_an_empty_tree();

  b3DynamicTree tree = b3DynamicTree_Create(0);
  int id = b3DynamicTree_CreateProxy(&tree, CUBE, 1, 7);
  bad_boxes_and_ids_change_nothing(&tree, id);
  null_pointers_are_refused(&tree);
  bad_files_load_as_zeros(&tree);
  EXPECT(b3DynamicTree_Query(&tree, CUBE, 1, false, meddles, &tree).leafVisits == 1);
  b3AABB stored = b3DynamicTree_GetAABB(&tree, id);
  EXPECT(b3DynamicTree_GetProxyCount(&tree) == 1 && memcmp(&stored, &CUBE, sizeof CUBE) == 0);

  an_enlarged_mark_is_reported(&tree, id);
  b3DynamicTree_Destroy(&tree);
  return EXIT_SUCCESS;
}
