//! The operating system's random numbers.

/// A number from the operating system's generator, for seeds and secrets.
pub(crate) fn random() -> u64 {
    use rand::TryRng;
    rand::rngs::SysRng.try_next_u64().expect("the operating system has a random generator")
}
