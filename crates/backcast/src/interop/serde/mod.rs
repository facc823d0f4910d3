//! `Serialize` and `Deserialize`. Each type goes through a plain twin, whose fields and their order are the promised
//! format, and comes back through the constructors that check it.

mod results;
mod shape;
mod values;

/// Implements both traits for `$type`, given functions to and from its twin.
macro_rules! through {
    ($type:ty, $twin:ty, $to_twin:expr, $from_twin:expr) => {
        impl ::serde::Serialize for $type {
            fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                let to_twin: fn(&Self) -> $twin = $to_twin;
                ::serde::Serialize::serialize(&to_twin(self), serializer)
            }
        }

        impl<'de> ::serde::Deserialize<'de> for $type {
            fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                let from_twin: fn($twin) -> crate::Result<Self> = $from_twin;
                from_twin(::serde::Deserialize::deserialize(deserializer)?).map_err(::serde::de::Error::custom)
            }
        }
    };
}

use through;
