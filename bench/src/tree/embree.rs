//! Embree 4 in the `tree` suite: user geometry on one thread, loaded at run time from `EMBREE_DIR`.
//!
//! The structs follow `rtcore_common.h`, `rtcore_geometry.h` and `rtcore_ray.h`, as far as their fields are used.

use super::contender::{Build, Cast, Exact, Nearest};
use crate::bounds::{Bounds, Slabs};
use backcast::Ray;
use glam::Vec3A;
use libloading::Library;
use std::ffi::{c_char, c_void};
use std::path::PathBuf;
use std::ptr::{from_mut, null_mut};
use std::sync::LazyLock;

type Handle = *mut c_void;

const USER_GEOMETRY: u32 = 120;
const HIGH_QUALITY: u32 = 2;
const ALL_FEATURES: u32 = u32::MAX;
const NO_ID: u32 = u32::MAX;

#[repr(C)]
struct BoundsArguments {
    boxes: *const Bounds,
    index: u32,
    time_step: u32,
    /// `RTCBounds`: each corner padded to four floats.
    out: *mut [Vec3A; 2],
}

#[repr(C)]
struct IntersectArguments {
    valid: *const i32,
    boxes: *const Bounds,
    index: u32,
    context: *const RayContext,
    ray: *mut RayHit,
}

#[repr(C, align(16))]
struct RayHit {
    origin: [f32; 3],
    near: f32,
    direction: [f32; 3],
    time: f32,
    far: f32,
    mask: u32,
    id: u32,
    flags: u32,
    hit: [u32; 12],
}

/// `RTCRayQueryContext`, extended with what the exact test needs.
#[repr(C)]
struct RayContext {
    instance: [u32; 2],
    slabs: Slabs,
}

/// `RTCIntersectArguments`.
#[repr(C)]
struct RayOptions {
    flags: u32,
    features: u32,
    context: *const RayContext,
    unused: [usize; 3],
}

#[repr(C, align(16))]
struct PointQuery {
    point: [f32; 3],
    time: f32,
    radius: f32,
}

/// `RTCPointQueryContext`, with room to spare. All zeros means that no instance has been entered.
#[repr(C, align(16))]
struct PointContext([u32; 40]);

#[repr(C)]
struct PointArguments<'a> {
    query: *mut PointQuery,
    search: *mut Search<'a>,
    index: u32,
}

struct Search<'a> {
    boxes: &'a [Bounds],
    point: Vec3A,
    least: f32,
}

macro_rules! api {
    ($($field:ident = $symbol:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        struct Api {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: Library,
        }

        impl Api {
            fn load(path: PathBuf) -> Result<Self, libloading::Error> {
                // SAFETY: the library is Embree 4, whose headers declare these signatures, and it stays loaded.
                unsafe {
                    let library = Library::new(path)?;
                    Ok(Self { $($field: *library.get(stringify!($symbol).as_bytes())?,)* _library: library })
                }
            }
        }
    };
}

api! {
    new_device = rtcNewDevice(*const c_char) -> Handle;
    device_error = rtcGetDeviceError(Handle) -> u32;
    release_device = rtcReleaseDevice(Handle);
    new_scene = rtcNewScene(Handle) -> Handle;
    set_quality = rtcSetSceneBuildQuality(Handle, u32);
    commit_scene = rtcCommitScene(Handle);
    release_scene = rtcReleaseScene(Handle);
    new_geometry = rtcNewGeometry(Handle, u32) -> Handle;
    set_count = rtcSetGeometryUserPrimitiveCount(Handle, u32);
    set_data = rtcSetGeometryUserData(Handle, *const Bounds);
    set_bounds = rtcSetGeometryBoundsFunction(Handle, unsafe extern "C" fn(&BoundsArguments), Handle);
    set_intersect = rtcSetGeometryIntersectFunction(Handle, unsafe extern "C" fn(&IntersectArguments));
    commit_geometry = rtcCommitGeometry(Handle);
    attach = rtcAttachGeometry(Handle, Handle) -> u32;
    release_geometry = rtcReleaseGeometry(Handle);
    intersect = rtcIntersect1(Handle, *mut RayHit, *const RayOptions);
    point_query = rtcPointQuery(
        Handle, *mut PointQuery, *mut PointContext, unsafe extern "C" fn(&PointArguments) -> bool, Handle
    ) -> bool;
}

static API: LazyLock<Option<Api>> = LazyLock::new(|| {
    let Some(prefix) = std::env::var_os("EMBREE_DIR") else {
        eprintln!("skipping embree: EMBREE_DIR is not set");
        return None;
    };
    let folder = PathBuf::from(prefix).join(if cfg!(windows) { "bin" } else { "lib" });
    let loaded = Api::load(folder.join(libloading::library_filename("embree4")));
    Some(loaded.unwrap_or_else(|error| {
        eprintln!("error: EMBREE_DIR does not name a prefix of Embree 4: {error}");
        std::process::exit(1)
    }))
});

pub(super) struct Embree {
    api: &'static Api,
    device: Handle,
    scene: Handle,
    geometry: Handle,
    boxes: Box<[Bounds]>,
}

impl Embree {
    pub fn is_installed() -> bool {
        API.is_some()
    }
}

unsafe extern "C" fn write_bounds(arguments: &BoundsArguments) {
    // SAFETY: Embree passes the geometry's boxes, the index of one, and room for the answer.
    unsafe {
        let bounds = *arguments.boxes.add(arguments.index as usize);
        *arguments.out = [bounds.min, bounds.max];
    }
}

unsafe extern "C" fn intersect(arguments: &IntersectArguments) {
    // SAFETY: Embree passes the geometry's boxes, the index of one, and the context and the ray that `cast` gave it.
    let (fraction, ray) = unsafe {
        ((*arguments.context).slabs.entry(*arguments.boxes.add(arguments.index as usize)), &mut *arguments.ray)
    };
    ray.far = if fraction < ray.far { fraction } else { ray.far };
}

unsafe extern "C" fn measure(arguments: &PointArguments) -> bool {
    // SAFETY: these are the query and the search that `nearest` gave to Embree.
    let (query, search) = unsafe { (&mut *arguments.query, &mut *arguments.search) };
    let squared = search.boxes[arguments.index as usize].distance_squared(search.point);
    let nearer = squared < search.least;
    if nearer {
        (search.least, query.radius) = (squared, squared.sqrt());
    }
    nearer
}

impl Cast for Embree {
    #[inline]
    fn cast(&self, ray: Ray, _: Exact) -> f32 {
        let mut query = RayHit {
            origin: ray.origin(),
            near: 0.0,
            direction: ray.translation(),
            time: 0.0,
            far: 1.0,
            mask: u32::MAX,
            id: 0,
            flags: 0,
            hit: [NO_ID; 12],
        };
        let context = RayContext { instance: [NO_ID; 2], slabs: Slabs::new(ray) };
        let options = RayOptions { flags: 0, features: ALL_FEATURES, context: &context, unused: [0; 3] };
        // SAFETY: the scene is committed, and everything that is passed outlives the call.
        unsafe { (self.api.intersect)(self.scene, &mut query, &options) };
        query.far
    }
}

impl Build for Embree {
    fn build(boxes: &[Bounds]) -> Self {
        let api = API.as_ref().expect("Embree is installed");
        // SAFETY: each handle is used after its creation, and the boxes stay where they are until `drop`.
        let mut built = unsafe {
            let device = (api.new_device)(c"threads=1".as_ptr());
            assert!(!device.is_null(), "Embree cannot make a device");
            let (scene, geometry) = ((api.new_scene)(device), (api.new_geometry)(device, USER_GEOMETRY));
            let built = Self { api, device, scene, geometry, boxes: boxes.into() };
            (api.set_quality)(scene, HIGH_QUALITY);
            (api.set_count)(geometry, boxes.len() as u32);
            (api.set_data)(geometry, built.boxes.as_ptr());
            (api.set_bounds)(geometry, write_bounds, null_mut());
            (api.set_intersect)(geometry, intersect);
            (api.attach)(scene, geometry);
            built
        };
        built.rebuild(boxes);
        built
    }

    fn rebuild(&mut self, _: &[Bounds]) {
        // SAFETY: the handles are alive. Committing the geometry marks it as changed, so the scene is built anew.
        let error = unsafe {
            (self.api.commit_geometry)(self.geometry);
            (self.api.commit_scene)(self.scene);
            (self.api.device_error)(self.device)
        };
        assert_eq!(error, 0, "Embree reports an error");
    }
}

impl Nearest for Embree {
    #[inline]
    fn nearest(&self, point: Vec3A) -> f32 {
        let mut query = PointQuery { point: point.into(), time: 0.0, radius: f32::INFINITY };
        let mut search = Search { boxes: &self.boxes, point, least: f32::INFINITY };
        let mut context = PointContext([0; 40]);
        // SAFETY: the scene is committed, and everything that is passed outlives the call.
        unsafe { (self.api.point_query)(self.scene, &mut query, &mut context, measure, from_mut(&mut search).cast()) };
        search.least
    }
}

impl Drop for Embree {
    fn drop(&mut self) {
        // SAFETY: each handle is released once, and is not used again.
        unsafe {
            (self.api.release_geometry)(self.geometry);
            (self.api.release_scene)(self.scene);
            (self.api.release_device)(self.device);
        }
    }
}
