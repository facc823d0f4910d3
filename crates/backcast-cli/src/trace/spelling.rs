//! When a word is a known name, and when it only looks meant for one.

/// `Half Height` is `half_height`.
pub fn is_name(word: &str, name: &str) -> bool {
    letters(word) == letters(name)
}

/// Whether a word is the name with a typo, cut short, or with more around it: `rewnd`, `rew` or `shot_rewind_ms`.
pub fn resembles(word: &str, name: &str) -> bool {
    let (word, name) = (letters(word), letters(name));
    let most_typos = match name.len() {
        // Any short word is within one edit of `x` or `hx`.
        ..=2 => return word.starts_with(&name),
        3..=5 => 1,
        _ => 2,
    };
    let is_abbreviation = word.len() >= 3 && name.starts_with(&word);
    is_abbreviation || word.contains(&name) || strsim::osa_distance(&word, &name) <= most_typos
}

fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).map(|letter| letter.to_ascii_lowercase()).collect()
}
