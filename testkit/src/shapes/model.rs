//! A convex shape as plain data, with a support function in `f64` that shares no code with the library's.

use super::Vector;
use backcast::{Pose, Shape};

/// The arguments of the `Shape` constructor of the same name.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Form {
    Sphere(f32),
    Capsule(f32, f32),
    Cuboid([f32; 3]),
    Cylinder(f32, f32),
    Ellipsoid([f32; 3]),
    Wedge([f32; 3]),
    CornerWedge([f32; 3]),
    Hull(Vec<[f32; 3]>),
}

/// A convex shape.
#[derive(Clone, Debug)]
pub struct Model {
    /// The bare shape.
    pub form: Form,
    /// How far it is rounded outward.
    pub margin: f32,
}

/// A convex shape at a pose.
#[derive(Clone, Debug)]
pub struct Placed {
    /// The shape.
    pub model: Model,
    /// Where it stands.
    pub pose: Pose,
}

/// A point in `f64`.
pub fn widened(point: [f32; 3]) -> Vector {
    Vector::from_array(point.map(f64::from))
}

/// The nearest point in `f32`.
pub fn narrowed(point: Vector) -> [f32; 3] {
    point.as_vec3().to_array()
}

impl From<Form> for Model {
    fn from(form: Form) -> Self {
        Self { form, margin: 0.0 }
    }
}

impl Model {
    /// The library's shape.
    pub fn shape(&self) -> Shape {
        let bare = match self.form {
            Form::Sphere(radius) => Shape::sphere(radius),
            Form::Capsule(radius, half_height) => Shape::capsule(radius, half_height),
            Form::Cuboid(half_extents) => Shape::cuboid(half_extents),
            Form::Cylinder(radius, half_height) => Shape::cylinder(radius, half_height),
            Form::Ellipsoid(radii) => Shape::ellipsoid(radii),
            Form::Wedge(half_extents) => Shape::wedge(half_extents),
            Form::CornerWedge(half_extents) => Shape::corner_wedge(half_extents),
            Form::Hull(ref points) => Shape::hull(points.iter().copied()),
        };
        bare.and_then(|bare| bare.with_margin(self.margin)).expect("a model has legal sizes")
    }

    /// This shape at `pose`.
    pub fn at(self, pose: Pose) -> Placed {
        Placed { model: self, pose }
    }

    /// A point that lies farthest along a unit direction.
    pub fn support(&self, direction: Vector) -> Vector {
        let up = Vector::Y * direction.y.signum();
        let on_floor = |half: [f32; 3]| widened(half) * direction.signum().with_y(-1.0);
        let on_top = |half: [f32; 3], x: f64, z: f64| widened(half) * Vector::new(x, 1.0, z);
        let farther = |a: Vector, b: Vector| if b.dot(direction) > a.dot(direction) { b } else { a };
        let bare = match self.form {
            Form::Sphere(radius) => direction * f64::from(radius),
            Form::Capsule(radius, half_height) => direction * f64::from(radius) + up * f64::from(half_height),
            Form::Cuboid(half) => widened(half) * direction.signum(),
            Form::Cylinder(radius, half_height) => {
                direction.with_y(0.0).normalize_or_zero() * f64::from(radius) + up * f64::from(half_height)
            }
            Form::Ellipsoid(radii) => widened(radii) * (widened(radii) * direction).normalize_or_zero(),
            Form::Wedge(half) => farther(on_floor(half), on_top(half, direction.x.signum(), 1.0)),
            Form::CornerWedge(half) => farther(on_floor(half), on_top(half, 1.0, -1.0)),
            Form::Hull(ref points) => points.iter().copied().map(widened).reduce(farther).unwrap_or_default(),
        };
        bare + direction * f64::from(self.margin)
    }

    /// Half the diagonal of the shape's own box.
    pub fn size(&self) -> f64 {
        Vector::from_array(Vector::AXES.map(|axis| (self.support(axis) - self.support(-axis)).dot(axis))).length() / 2.0
    }
}

impl Placed {
    /// A single point.
    pub fn point(position: [f32; 3]) -> Self {
        Model::from(Form::Sphere(0.0)).at(Pose::from_position(position))
    }

    /// The pose's position.
    pub fn position(&self) -> Vector {
        widened(self.pose.position())
    }

    /// The pose's rotation.
    pub fn rotation(&self) -> glam::DQuat {
        glam::DQuat::from_array(self.pose.rotation().map(f64::from)).normalize()
    }

    /// The offset from the position to a point that lies farthest along a unit direction.
    pub fn arm(&self, direction: Vector) -> Vector {
        let rotation = self.rotation();
        rotation * self.model.support(rotation.inverse() * direction)
    }
}
