//! Named, portable random streams, so that results depend on neither the machine nor the number of threads.

use rand::SeedableRng;

/// The generator behind every draw.
pub type Stream = rand_chacha::ChaCha8Rng;

/// The stream for one `purpose` (such as "split") and one `index` (such as the split's number).
pub fn stream(seed: u64, purpose: &str, index: u64) -> Stream {
    // FNV-1a: unlike the standard library's hasher, it will never change.
    let name = purpose.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |h, b| (h ^ u64::from(b)).wrapping_mul(0x100_0000_01b3));
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    key[8..16].copy_from_slice(&name.to_le_bytes());
    let mut stream = Stream::from_seed(key);
    stream.set_stream(index);
    stream
}
