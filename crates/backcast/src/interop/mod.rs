//! Other crates' traits and types, each behind a feature.

#[cfg(feature = "mint")]
mod mint;
#[cfg(feature = "serde")]
mod serde;
