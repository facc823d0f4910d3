//! One static body. The commonest kind holds all that a ray needs of it, and nothing else.

use crate::math::Pose;
use crate::memory::ByteCounter;
use crate::narrow::CullingFrame;
use crate::shape::Shape;
use crate::surface::{Mesh, Triangles};
use crate::temporal::body::{Part, TrackedBody};
use std::borrow::Cow;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) enum Static {
    Plain(PlainStatic),
    General(Box<GeneralStatic>),
}

/// A static body with several parts or a disabled one, or one that has been changed.
#[derive(Clone)]
pub(crate) struct GeneralStatic {
    body: TrackedBody,
    /// Its plain form, once the window has passed its changes.
    plain: Option<PlainStatic>,
}

const _: () = assert!(size_of::<Static>() == 128);

/// A static body of one enabled part that is the same throughout the window.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct PlainStatic {
    pub id: u64,
    /// The part's mesh, if it has no margin. Through the shape it would be one more dependent load away.
    pub mesh: Option<Arc<Mesh>>,
    pub root: Pose,
    pub frame: CullingFrame,
    pub part: Part,
}

impl PlainStatic {
    fn new(id: u64, part: Part, root: Pose) -> Self {
        let mesh = match part.shape.bare_surface().map(|surface| &surface.triangles) {
            Some(Triangles::Mesh(mesh)) => Some(mesh.clone()),
            _ => None,
        };
        Self { id, mesh, root, frame: CullingFrame::new(&part.shape, part.on(root)), part }
    }

    /// The part's pose in the world.
    #[inline(always)]
    pub fn pose(&self) -> Pose {
        self.part.on(self.root)
    }

    /// [`Part::categories`], without the dependent load of its shape.
    #[inline(always)]
    pub fn categories(&self) -> u64 {
        match &self.mesh {
            Some(mesh) => mesh.categories.as_ref().map_or(self.part.category, |own| own.union),
            None => self.part.categories(),
        }
    }
}

impl Default for Static {
    /// The filler for unused entries of a page.
    fn default() -> Self {
        Self::Plain(PlainStatic::new(0, Part::new(Shape::POINT), Pose::IDENTITY))
    }
}

impl Static {
    pub(super) fn new(body: TrackedBody) -> Self {
        match plain_form(&body) {
            Some(plain) if body.life.latest() == f64::NEG_INFINITY => Self::Plain(plain),
            plain => Self::General(Box::new(GeneralStatic { body, plain })),
        }
    }

    /// Its plain form, or else the body.
    #[inline(always)]
    pub fn plain(&self) -> Result<&PlainStatic, &TrackedBody> {
        match self {
            Self::Plain(plain) => Ok(plain),
            Self::General(general) => general.plain.as_ref().ok_or(&general.body),
        }
    }

    #[inline]
    pub fn id(&self) -> u64 {
        self.plain().map_or_else(|body| body.id, |plain| plain.id)
    }

    pub fn part_count(&self) -> usize {
        self.plain().map_or_else(TrackedBody::part_count, |_| 1)
    }

    /// The union of its parts' categories over the window.
    pub fn categories(&self) -> u64 {
        self.plain().map_or_else(|body| body.timeline.categories(), |plain| plain.part.categories())
    }

    /// The body with its timeline and its history, unless it has never needed them.
    pub fn general(&self) -> Option<&TrackedBody> {
        if let Self::General(general) = self { Some(&general.body) } else { None }
    }

    /// The same for any, which may allocate.
    pub fn tracked(&self) -> Cow<'_, TrackedBody> {
        match self {
            Self::Plain(plain) => Cow::Owned(TrackedBody::new_static(plain.id, plain.part.clone().into(), plain.root)),
            Self::General(general) => Cow::Borrowed(&general.body),
        }
    }

    /// Changes its timeline, and gives what `change` does.
    pub(super) fn edit<T>(&mut self, change: impl FnOnce(&mut TrackedBody) -> T) -> T {
        let Self::General(general) = self else {
            let mut body = self.tracked().into_owned();
            let result = change(&mut body);
            *self = Self::new(body);
            return result;
        };
        let result = change(&mut general.body);
        general.plain = plain_form(&general.body);
        if let Some(plain) = general.plain.take_if(|_| general.body.life.latest() == f64::NEG_INFINITY) {
            *self = Self::Plain(plain);
        }
        result
    }

    /// Counts the heap memory that it owns.
    pub(super) fn count_bytes(&self, counter: &mut ByteCounter) {
        if let Ok(plain) = self.plain() {
            plain.part.shape.count_bytes(counter);
            counter.bytes += plain.mesh.as_ref().and_then(|mesh| counter.claim(mesh)).map_or(0, Mesh::heap_bytes);
        }
        if let Some(body) = self.general() {
            counter.bytes += size_of::<GeneralStatic>();
            body.count_bytes(counter);
        }
    }
}

/// `None` unless the body is one enabled part throughout the window.
fn plain_form(body: &TrackedBody) -> Option<PlainStatic> {
    let [part] = &*body.timeline.current().0.parts else { return None };
    (part.enabled && body.timeline.expiry().is_none())
        .then(|| PlainStatic::new(body.id, part.clone(), body.history.root(0).pose))
}
