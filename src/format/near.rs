//! Names that are the same to a reader, and suggestions for those that are mistyped.

use unicode_normalization::UnicodeNormalization;

/// Edit distance is quadratic, and nobody mistypes a name this long.
const LONGEST_NAME: usize = 200;
const LEAST_SIMILARITY: f64 = 0.5;

/// The text without its letter case, and with one spelling of each accented letter.
pub(super) fn fold(text: &str) -> String {
    text.to_uppercase().nfc().collect()
}

/// The first of the candidates that are most like `word`, if it is like enough to be what was meant.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = fold(word.trim());
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().max(word.len()) <= LONGEST_NAME)
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&word, &fold(candidate)), candidate))
        .filter(|&(similarity, _)| similarity >= LEAST_SIMILARITY)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, candidate)| candidate)
}

/// A sentence that suggests the nearest candidate, or else lists the first few.
pub fn suggestion(word: &str, candidates: &[&str]) -> String {
    const LISTED: usize = 8;
    if let Some(near) = nearest(word, candidates.iter().copied()) {
        return format!("Did you mean {near:?}?");
    }
    let listed: Vec<_> = candidates.iter().take(LISTED).map(|candidate| format!("{candidate:?}")).collect();
    format!("Choose from {}{}", listed.join(", "), if candidates.len() > LISTED { ", ..." } else { "." })
}

/// The message for a name that is not among `names`.
pub(super) fn unknown_factor<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    format!("unknown factor {name:?}. {}", suggestion(name, &names.into_iter().collect::<Vec<_>>()))
}

/// The message for a text that is not among the levels of a factor.
pub(super) fn unknown_level<'a>(factor: &str, text: &str, levels: impl Iterator<Item = &'a str>) -> String {
    format!("factor {factor:?} has no level {text:?}. {}", suggestion(text, &levels.collect::<Vec<_>>()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_case_and_accents_typed_apart() {
        assert_eq!(fold("cre\u{300}me"), fold("CRÈME"));
    }

    #[test]
    fn finds_a_slip_and_nothing_else() {
        assert_eq!(nearest("Brwoser", ["os", "browser"]), Some("browser"));
        assert_eq!(nearest("colour", ["os", "browser"]), None);
    }
}
