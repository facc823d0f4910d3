//! Hands a level to Embree. The constants are those of `rtcore_common.h`, `rtcore_geometry.h` and their neighbours.

use crate::embree::{Device, Handle};
use crate::level::geometry::{Level, Mesh, Prop};

const ROBUST_SCENE: u32 = 1 << 2;
const FILTER_IN_ARGUMENTS_SCENE: u32 = 1 << 3;

const TRIANGLE_GEOMETRY: u32 = 0;
const INSTANCE_GEOMETRY: u32 = 121;
const INSTANCE_ARRAY_GEOMETRY: u32 = 122;

const INDEX_BUFFER: u32 = 0;
const VERTEX_BUFFER: u32 = 1;
const TRANSFORM_BUFFER: u32 = 23;

const UINT: u32 = 0x5001;
const UINT3: u32 = 0x5003;
const FLOAT3: u32 = 0x9003;
const FLOAT3X4_COLUMN_MAJOR: u32 = 0x9234;

/// Embree's two ways to place copies of a mesh.
#[derive(Clone, Copy)]
pub(in crate::level) enum Instancing {
    /// A geometry for each prop, whose id is the prop's index.
    Separate,
    /// One instance array for all props.
    Array,
}

/// A committed scene, which the caller must release, and must not query once the level is gone.
pub(super) fn scene(device: &Device, level: &Level, instancing: Instancing) -> Handle {
    let models: Vec<Handle> =
        level.models.iter().map(|model| commit(device, ROBUST_SCENE, [triangles(device, model)])).collect();
    let instances = match instancing {
        Instancing::Separate => level.props.iter().map(|prop| instance(device, models[prop.model], prop)).collect(),
        Instancing::Array => vec![instance_array(device, &models, &level.props)],
    };
    let ground = level.ground.as_ref().map(|ground| triangles(device, ground));
    let scene = commit(device, ROBUST_SCENE, instances.into_iter().chain(ground));
    // SAFETY: each model is released once. The instances hold references of their own.
    models.into_iter().for_each(|model| unsafe { (device.api.release_scene)(model) });
    device.check();
    scene
}

/// Like [`scene`], for one mesh whose queries may bring a filter function.
pub(super) fn filtered_scene(device: &Device, mesh: &Mesh) -> Handle {
    let scene = commit(device, ROBUST_SCENE | FILTER_IN_ARGUMENTS_SCENE, [triangles(device, mesh)]);
    device.check();
    scene
}

/// Builds a scene that takes over these new geometries, and numbers them from 0.
fn commit(device: &Device, flags: u32, geometries: impl IntoIterator<Item = Handle>) -> Handle {
    let api = device.api;
    // SAFETY: the device and the geometries are alive, and the scene holds each geometry before it is released.
    unsafe {
        let scene = (api.new_scene)(device.handle);
        (api.set_flags)(scene, flags);
        for geometry in geometries {
            (api.commit_geometry)(geometry);
            (api.attach)(scene, geometry);
            (api.release_geometry)(geometry);
        }
        (api.commit_scene)(scene);
        scene
    }
}

fn triangles(device: &Device, mesh: &Mesh) -> Handle {
    let (api, vertices, indices) = (device.api, mesh.vertices(), &mesh.triangles);
    let stride = size_of::<[f32; 3]>();
    // SAFETY: the arrays have these formats and outlive the scene. `Mesh` checks its indices and pads its vertices.
    unsafe {
        let geometry = (api.new_geometry)(device.handle, TRIANGLE_GEOMETRY);
        (api.share_buffer)(geometry, VERTEX_BUFFER, 0, FLOAT3, vertices.as_ptr().cast(), 0, stride, vertices.len());
        (api.share_buffer)(geometry, INDEX_BUFFER, 0, UINT3, indices.as_ptr().cast(), 0, stride, indices.len());
        geometry
    }
}

fn instance(device: &Device, model: Handle, prop: &Prop) -> Handle {
    let (api, transform) = (device.api, prop.transform().to_cols_array());
    // SAFETY: the device and the model are alive, and Embree copies the twelve floats of the transform.
    unsafe {
        let geometry = (api.new_geometry)(device.handle, INSTANCE_GEOMETRY);
        (api.set_instanced_scene)(geometry, model);
        (api.set_transform)(geometry, 0, FLOAT3X4_COLUMN_MAJOR, transform.as_ptr());
        geometry
    }
}

fn instance_array(device: &Device, models: &[Handle], props: &[Prop]) -> Handle {
    let api = device.api;
    // SAFETY: the device and the models are alive, and each new buffer has room for an item for every prop.
    unsafe {
        let geometry = (api.new_geometry)(device.handle, INSTANCE_ARRAY_GEOMETRY);
        (api.set_instanced_scenes)(geometry, models.as_ptr(), models.len());
        let buffer = |kind, format, stride| (api.new_buffer)(geometry, kind, 0, format, stride, props.len());
        let indices = buffer(INDEX_BUFFER, UINT, size_of::<u32>()).cast::<u32>();
        let transforms = buffer(TRANSFORM_BUFFER, FLOAT3X4_COLUMN_MAJOR, size_of::<[f32; 12]>()).cast::<[f32; 12]>();
        device.check();
        for (index, prop) in props.iter().enumerate() {
            indices.add(index).write(prop.model as u32);
            transforms.add(index).write(prop.transform().to_cols_array());
        }
        geometry
    }
}
