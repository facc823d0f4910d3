//! `Pose::from_matrix` against the matrices that glam composes.

use backcast::{Error, Pose};
use backcast_testkit::Rng;
use glam::{Mat4, Quat, Vec3};

#[test]
fn a_pose_and_its_scale_make_the_matrix_again() {
    let rng = &mut Rng::new(1);
    let half_turns = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.6, -0.8, 0.0, 0.0]];
    for round in 0..2000 {
        let rotation =
            Quat::from_array(half_turns.get(round % 20).copied().unwrap_or_else(|| rng.rotation())).normalize();
        let scale = Vec3::from([0; 3].map(|_| rng.pick(&[1.0, 1.0, 0.01, -0.01, -1.0, 100.0, 1e-30, 1e30])));
        let matrix = Mat4::from_scale_rotation_translation(scale, rotation, rng.point(-1e3, 1e3).into());
        let (pose, found) = Pose::from_matrix(matrix.to_cols_array()).unwrap();
        let again = Mat4::from_scale_rotation_translation(
            found.into(),
            Quat::from_array(pose.rotation()),
            pose.position().into(),
        );
        for axis in 0..3 {
            let [given, made] = [matrix, again].map(|matrix| matrix.col(axis) / scale[axis].abs());
            assert!(given.abs_diff_eq(made, 2e-6), "{matrix} gives {pose:?} and {found:?}");
        }
        assert!(again.w_axis == matrix.w_axis && found[1] > 0.0 && found[2] > 0.0);
    }
}

#[test]
fn shear_projection_zero_scale_and_bad_numbers_are_refused_by_name() {
    let with = |index: usize, value: f32| {
        let mut columns = Mat4::from_scale(Vec3::splat(0.01)).to_cols_array();
        columns[index] = value;
        Pose::from_matrix(columns)
    };
    let cases = [
        (4, 1e-4, "shear"),
        (9, -1.0, "shear"),
        (11, -1.0, "projection"),
        (15, 0.0, "projection"),
        (5, 0.0, "scale"),
        (12, 1e20, "position"),
    ];
    for (index, value, word) in cases {
        assert!(
            matches!(with(index, value), Err(error @ Error::OutOfRange { .. }) if error.to_string().contains(word)),
            "{word}"
        );
    }
    for index in 0..16 {
        assert!(
            [f32::NAN, f32::INFINITY].into_iter().all(|bad| matches!(with(index, bad), Err(Error::NotFinite { .. })))
        );
    }
    assert!(with(4, 1e-7).is_ok() && with(15, 1.0f32.next_down()).is_ok());
}
