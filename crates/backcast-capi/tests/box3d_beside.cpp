// The real Box3D and backcast in one program and one file, with Box3D's vector types and helpers serving both.

#include <box3d/box3d.h>

static void save_with_box3d(b3AABB box) {
  b3DynamicTree tree = b3DynamicTree_Create(1);
  b3DynamicTree_CreateProxy(&tree, box, 1, 7);
  b3DynamicTree_Save(&tree, "beside.tree");
  b3DynamicTree_Destroy(&tree);
}

#include "expect.h"
#include <backcast/backcast.h>
#include <backcast/box3d_tree.h>

int main() {
  static_assert(sizeof(b3DynamicTree) == sizeof(uint64_t) + sizeof(void *), "the name now means backcast's struct");
  b3Vec3 corner = {1, 2, 3};
  save_with_box3d({corner, b3MulSV(2, corner)});
  b3DynamicTree tree = b3DynamicTree_Load("beside.tree", 1);
  EXPECT(b3AABB_Center(b3DynamicTree_GetRootBounds(&tree)).y == 3);
  b3DynamicTree_Destroy(&tree);
}
