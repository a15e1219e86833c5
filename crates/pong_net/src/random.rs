//! Random numbers from the operating system.

/// A number from the operating system's generator, for seeds and secrets.
pub fn random() -> u64 {
    u64::from_le_bytes(random_bytes())
}

pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    use rand::TryRng;
    let mut bytes = [0; N];
    rand::rngs::SysRng.try_fill_bytes(&mut bytes).expect("the operating system has a random generator");
    bytes
}
