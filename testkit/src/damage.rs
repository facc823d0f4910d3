//! Damaged copies of a file, for testing the readers.

/// Every proper prefix.
pub fn truncations(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    (0..file.len()).map(|length| &file[..length])
}

/// For each byte, a copy with one of its bits flipped.
pub fn bit_flips(file: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..file.len()).map(|at| overwritten(file, at, &[file[at] ^ (1 << (at % 8))]))
}

/// For each offset, copies that hold an extreme there: zero, all ones (-1 or NaN), the largest `i32`, a count that
/// could just be allocated, and an infinity.
pub fn extremes(file: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    const WORDS: [u32; 5] = [0, u32::MAX, i32::MAX as u32, 1 << 26, f32::INFINITY.to_bits()];
    (0..file.len() - 3).flat_map(move |at| WORDS.map(|word| overwritten(file, at, &word.to_le_bytes())))
}

/// A copy with `bytes` written at `at`.
pub fn overwritten(file: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    let mut copy = file.to_vec();
    copy[at..at + bytes.len()].copy_from_slice(bytes);
    copy
}

/// One of backcast's own files with its checksum made right again, so that damage reaches the parser behind it.
pub fn resealed(mut file: Vec<u8>) -> Vec<u8> {
    let (covered, checksum) = file.split_last_chunk_mut().expect("a file ends in its checksum");
    *checksum = crc32fast::hash(covered).to_le_bytes();
    file
}

/// Where each block of a recording starts, and then where the last whole one ends.
pub fn block_starts(file: &[u8]) -> Vec<usize> {
    const FRAMING_BYTES: usize = 10;
    let next = |&start: &usize| {
        let length = file.get(start..start + 5)?.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
        Some(start + length + FRAMING_BYTES).filter(|&end| end <= file.len())
    };
    std::iter::successors(Some(12), next).collect()
}

/// Like [`resealed`], for a recording.
pub fn with_blocks_resealed(mut file: Vec<u8>) -> Vec<u8> {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&file[..12]);
    for &[start, end] in block_starts(&file).array_windows() {
        hasher.update(&file[start..end - 4]);
        file[end - 4..end].copy_from_slice(&hasher.clone().finalize().to_le_bytes());
    }
    file
}
