//! What the words of a patch say about the programs that it matters to.

use crate::patch::diff::Edit;
use crate::patch::pipelines::changed_definitions;
use crate::patch::stack::Stack;
use lockstep_generators::Feature;
use std::collections::HashSet;
use strum::VariantArray;

/// The generators' features that a patch's message, changed lines or functions mention.
pub fn named_features(stack: &Stack, patch: usize) -> Vec<Feature> {
    let diff = &stack.patches[patch].diff;
    let lines = diff.files.iter().flat_map(|file| &file.hunks).flat_map(|hunk| &hunk.lines);
    let changed = lines.filter(|(edit, _)| *edit != Edit::Keep).map(|(_, text)| text);
    features_in(changed.chain([&diff.prose]).chain(&changed_definitions(stack, patch)).map(String::as_str))
}

/// A feature is named by its last word, or by all its words written as one.
fn features_in<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<Feature> {
    let mut words = HashSet::new();
    texts.for_each(|text| for_each_word(text, &mut |word| words.extend([word.to_owned()])));
    let is_named = |feature: &Feature| {
        let name = feature.to_string();
        words.contains(&name.replace('-', "")) || name.rsplit('-').next().is_some_and(|noun| words.contains(noun))
    };
    Feature::VARIANTS.iter().copied().filter(is_named).collect()
}

/// Splits at punctuation, between letters and digits, and inside `camelCase`. Gives words in lower case.
pub fn for_each_word(text: &str, visit: &mut impl FnMut(&str)) {
    let mut word = String::new();
    let mut last = b' ';
    for byte in text.bytes().chain(*b" ") {
        let continues = byte.is_ascii_alphanumeric()
            && byte.is_ascii_digit() == last.is_ascii_digit()
            && !(byte.is_ascii_uppercase() && last.is_ascii_lowercase());
        if !continues {
            if word.len() >= 3 {
                visit(&word);
            }
            word.clear();
        }
        if byte.is_ascii_alphanumeric() {
            word.push(char::from(byte.to_ascii_lowercase()));
        }
        last = byte;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn features_are_found_in_prose_and_in_identifiers() {
        let features = features_in(["Keep bitreverse", "if (isa<FreezeInst>(V))"].into_iter());
        assert_eq!(features, [Feature::BitReverse, Feature::Freeze]);
    }
}
