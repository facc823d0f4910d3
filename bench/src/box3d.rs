//! Box3D's dynamic tree, the real C code, behind a safe interface that adds no work to a query.
//!
//! Each query hands C a closure as its context, with a callback that is compiled for that closure's type.

use backcast::{Aabb, Ray};
use boxddd_sys::ffi;
use std::ffi::{CString, c_void};
use std::path::Path;

/// A `b3DynamicTree`.
pub struct Box3dTree(ffi::b3DynamicTree);

// SAFETY: the tree owns its nodes, and the functions that take it by `const` pointer only read them.
unsafe impl Sync for Box3dTree {}

/// Box3D's `maskBits` and `requireAllBits`.
#[derive(Clone, Copy, Debug)]
pub struct Bits(pub u64, pub bool);

impl Bits {
    /// Every proxy that has a category.
    pub const ANY: Self = Self(u64::MAX, false);
}

/// A proxy as a query offers it.
#[derive(Clone, Copy)]
pub struct Leaf<'a> {
    /// Box3D's proxy id.
    pub id: i32,
    /// Its user data.
    pub data: u64,
    tree: &'a Box3dTree,
}

impl Leaf<'_> {
    /// The stored box, from the node that the query has just tested.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        // SAFETY: Box3D offered this id, and the tree is borrowed since.
        from_box3d(unsafe { (*self.tree.0.nodes.add(self.id as usize)).aabb })
    }
}

/// The context of a query.
struct Visitor<'a, F>(&'a Box3dTree, F);

impl<'a, R, F: FnMut(Leaf<'a>) -> R> Visitor<'a, F> {
    fn context(&mut self) -> *mut c_void {
        std::ptr::from_mut(self).cast()
    }

    /// `context` must come from [`Self::context`], on a visitor that is still alive.
    unsafe extern "C" fn call(id: i32, data: u64, context: *mut c_void) -> R {
        // SAFETY: as the caller promises.
        let Self(tree, visit) = unsafe { &mut *context.cast::<Self>() };
        visit(Leaf { id, data, tree })
    }

    /// [`Self::call`], for the callbacks that start with the query's state.
    unsafe extern "C" fn call_after<State>(_: State, id: i32, data: u64, context: *mut c_void) -> R {
        // SAFETY: as the caller promises.
        unsafe { Self::call(id, data, context) }
    }
}

impl Box3dTree {
    /// An empty tree with room for this many proxies.
    pub fn with_capacity(proxies: usize) -> Self {
        // SAFETY: any capacity is allowed.
        Self(unsafe { ffi::b3DynamicTree_Create(proxies as i32) })
    }

    /// `CreateProxy`.
    #[inline]
    pub fn insert(&mut self, bounds: Aabb, category: u64, data: u64) -> i32 {
        // SAFETY: the tree is valid.
        unsafe { ffi::b3DynamicTree_CreateProxy(&mut self.0, to_box3d(bounds), category, data) }
    }

    /// `DestroyProxy`.
    pub fn remove(&mut self, id: i32) {
        self.node(id);
        // SAFETY: `node` has checked the id.
        unsafe { ffi::b3DynamicTree_DestroyProxy(&mut self.0, id) }
    }

    /// `MoveProxy`.
    #[inline]
    pub fn reinsert(&mut self, id: i32, bounds: Aabb) {
        self.node(id);
        // SAFETY: `node` has checked the id.
        unsafe { ffi::b3DynamicTree_MoveProxy(&mut self.0, id, to_box3d(bounds)) }
    }

    /// `EnlargeProxy`.
    #[inline]
    pub fn enlarge(&mut self, id: i32, bounds: Aabb) {
        self.node(id);
        // SAFETY: `node` has checked the id.
        unsafe { ffi::b3DynamicTree_EnlargeProxy(&mut self.0, id, to_box3d(bounds)) }
    }

    /// `Rebuild`, of everything or only of what was enlarged.
    pub fn rebuild(&mut self, full: bool) {
        // SAFETY: the tree is valid.
        unsafe { ffi::b3DynamicTree_Rebuild(&mut self.0, full) };
    }

    /// A proxy's stored box.
    #[inline]
    pub fn bounds(&self, id: i32) -> Aabb {
        from_box3d(self.node(id).aabb)
    }

    /// Every proxy's id, box, category and data, by id.
    pub fn proxies(&self) -> Vec<(u32, Aabb, u64, u64)> {
        let leaves = self.nodes().iter().zip(0..).filter(|(node, _)| is_proxy(node));
        // SAFETY: in a leaf, the union holds the user data.
        let data = |node: &ffi::b3TreeNode| unsafe { node.__bindgen_anon_1.userData };
        leaves.map(|(node, id)| (id, from_box3d(node.aabb), node.categoryBits, data(node))).collect()
    }

    /// `GetProxyCount`.
    pub fn proxy_count(&self) -> usize {
        self.0.proxyCount as usize
    }

    /// `GetHeight`.
    pub fn height(&self) -> usize {
        // SAFETY: the tree is valid.
        unsafe { ffi::b3DynamicTree_GetHeight(&self.0) as usize }
    }

    /// `GetByteCount`.
    pub fn byte_count(&self) -> usize {
        // SAFETY: the tree is valid.
        unsafe { ffi::b3DynamicTree_GetByteCount(&self.0) as usize }
    }

    /// `Validate`, which aborts on a fault. It does nothing in the benchmark's build of Box3D, only in the tests'.
    pub fn validate(&self) {
        // SAFETY: it only reads the tree.
        unsafe { ffi::b3DynamicTree_Validate(&self.0) }
    }

    /// `Save`.
    pub fn save(&self, path: &Path) {
        // SAFETY: the tree is valid, and the name outlives the call.
        unsafe { ffi::b3DynamicTree_Save(&self.0, c_path(path).as_ptr()) }
    }

    /// `Load`, or `None` if Box3D refuses the file.
    ///
    /// # Safety
    ///
    /// Box3D trusts the indices in the file, so it must hold a sound tree.
    pub unsafe fn load(path: &Path) -> Option<Self> {
        // SAFETY: the name outlives the call.
        let tree = unsafe { ffi::b3DynamicTree_Load(c_path(path).as_ptr(), 1.0) };
        (tree.version != 0).then(|| Self(tree))
    }

    /// `Query`. The visitor returns whether to go on.
    #[inline]
    pub fn query<'a, F: FnMut(Leaf<'a>) -> bool>(&'a self, bounds: Aabb, Bits(mask, all): Bits, visit: F) {
        let (mut visitor, call) = (Visitor(self, visit), Visitor::<F>::call);
        // SAFETY: the callback is the one for this visitor, which outlives the call.
        unsafe { ffi::b3DynamicTree_Query(&self.0, to_box3d(bounds), mask, all, Some(call), visitor.context()) };
    }

    /// `RayCast`. The visitor returns a fraction to clip to; 0 stops, and one beyond the end changes nothing.
    #[inline]
    pub fn cast_ray<'a, F: FnMut(Leaf<'a>) -> f32>(&'a self, ray: Ray, Bits(mask, all): Bits, visit: F) {
        let (origin, translation) = (vector(ray.origin()), vector(ray.translation()));
        let input = ffi::b3RayCastInput { origin, translation, maxFraction: 1.0 };
        let (mut visitor, call) = (Visitor(self, visit), Visitor::<F>::call_after);
        // SAFETY: the callback is the one for this visitor, which outlives the call.
        unsafe { ffi::b3DynamicTree_RayCast(&self.0, &input, mask, all, Some(call), visitor.context()) };
    }

    /// `BoxCast`, with a visitor as for [`cast_ray`](Self::cast_ray).
    pub fn cast_box<'a, F: FnMut(Leaf<'a>) -> f32>(&'a self, bounds: Aabb, by: [f32; 3], bits: Bits, visit: F) {
        let input = ffi::b3BoxCastInput { box_: to_box3d(bounds), translation: vector(by), maxFraction: 1.0 };
        let (mut visitor, call) = (Visitor(self, visit), Visitor::<F>::call_after);
        // SAFETY: the callback is the one for this visitor, which outlives the call.
        unsafe { ffi::b3DynamicTree_BoxCast(&self.0, &input, bits.0, bits.1, Some(call), visitor.context()) };
    }

    /// `QueryClosest`: the least of the squared distances that the visitor returns.
    #[inline]
    pub fn nearest<'a, F: FnMut(Leaf<'a>) -> f32>(&'a self, point: [f32; 3], Bits(mask, all): Bits, visit: F) -> f32 {
        let (mut visitor, call) = (Visitor(self, visit), Visitor::<F>::call_after);
        let (point, context, mut least) = (vector(point), visitor.context(), f32::INFINITY);
        // SAFETY: the callback is the one for this visitor, which outlives the call.
        unsafe { ffi::b3DynamicTree_QueryClosest(&self.0, point, mask, all, Some(call), context, &mut least) };
        least
    }

    #[inline(always)]
    fn nodes(&self) -> &[ffi::b3TreeNode] {
        if self.0.nodes.is_null() {
            return &[];
        }
        // SAFETY: Box3D allocates and fills this many nodes.
        unsafe { std::slice::from_raw_parts(self.0.nodes, self.0.nodeCapacity as usize) }
    }

    /// Panics unless `id` is a proxy's.
    #[inline(always)]
    fn node(&self, id: i32) -> &ffi::b3TreeNode {
        let node = &self.nodes()[id as usize];
        assert!(is_proxy(node), "{id} is not a proxy");
        node
    }
}

impl Drop for Box3dTree {
    fn drop(&mut self) {
        // SAFETY: the tree is valid, and is not used again.
        unsafe { ffi::b3DynamicTree_Destroy(&mut self.0) }
    }
}

#[inline(always)]
fn is_proxy(node: &ffi::b3TreeNode) -> bool {
    const ALLOCATED_LEAF: u16 = (ffi::b3TreeNodeFlags_b3_allocatedNode | ffi::b3TreeNodeFlags_b3_leafNode) as u16;
    node.flags & ALLOCATED_LEAF == ALLOCATED_LEAF
}

fn c_path(path: &Path) -> CString {
    CString::new(path.as_os_str().as_encoded_bytes()).expect("a path holds no zero byte")
}

#[inline(always)]
fn vector([x, y, z]: [f32; 3]) -> ffi::b3Vec3 {
    ffi::b3Vec3 { x, y, z }
}

#[inline(always)]
fn to_box3d(bounds: Aabb) -> ffi::b3AABB {
    ffi::b3AABB { lowerBound: vector(bounds.min()), upperBound: vector(bounds.max()) }
}

#[inline(always)]
fn from_box3d(ffi::b3AABB { lowerBound: min, upperBound: max }: ffi::b3AABB) -> Aabb {
    Aabb::new([min.x, min.y, min.z], [max.x, max.y, max.z])
}

/// The two ways in which Box3D follows a box that moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Upkeep {
    /// `MoveProxy`.
    Move,
    /// `EnlargeProxy`, then `Rebuild(false)` once a frame, as Box3D's own broad phase does.
    Enlarge,
}

impl Upkeep {
    #[inline(always)]
    pub fn set_bounds(self, tree: &mut Box3dTree, id: i32, bounds: Aabb) {
        match self {
            Self::Move => tree.reinsert(id, bounds),
            Self::Enlarge => tree.enlarge(id, bounds),
        }
    }

    pub fn end_frame(self, tree: &mut Box3dTree) {
        if self == Self::Enlarge {
            tree.rebuild(false);
        }
    }
}
