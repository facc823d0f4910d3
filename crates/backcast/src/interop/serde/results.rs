//! What rewound queries return. Their fields are public, so there is nothing to check but their poses.

use super::through;
use crate::{Crossing, Hit, Impact, Nearest, Overlap, Pose, Sample, Span};

macro_rules! record {
    ($type:ident $name:literal { $($field:ident: $Field:ty),* } $(, $private:ident: $value:expr)?) => {
        const _: () = {
            #[derive(serde::Serialize, serde::Deserialize)]
            #[serde(rename = $name, deny_unknown_fields)]
            struct Twin {
                $($field: $Field),*
            }

            through!($type, Twin, |own| Twin { $($field: own.$field),* }, |twin| Ok($type { $($field: twin.$field,)* $($private: $value)? }));
        };
    };
}

record!(Hit "Hit" {
    id: u64, part: u32, child: u32, fraction: f32, distance: f32, point: [f32; 3], normal: Option<[f32; 3]>, pose: Pose,
    despawned: bool
});
record!(Overlap "Overlap" { id: u64, part: u32, pose: Pose, despawned: bool });
record!(Nearest "Nearest" { id: u64, part: u32, child: u32, distance: f32, point: [f32; 3], pose: Pose, despawned: bool });
record!(Impact "Impact" { time: f64, hit: Hit });
record!(Crossing "Crossing" { hit: Hit, entering: bool }, turn: 0);
record!(Span "Span" { hit: Hit, length: f32 });
record!(Sample "Sample" { pose: Pose, in_range: bool });
