//! `opt`'s pipeline text, as a list of passes that each know the adaptors around them.

use itertools::Itertools;

/// A pass with its options, such as `licm<allowspeculation>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Leaf {
    pub text: String,
    /// Outermost first. The number tells apart adaptors that are spelled alike.
    adaptors: Vec<(usize, String)>,
}

/// The passes of a pipeline, in order.
pub fn parse(pipeline: &str) -> Vec<Leaf> {
    let (mut leaves, mut adaptors) = (Vec::new(), Vec::new());
    let (mut start, mut options) = (0, 0u32);
    for (at, c) in pipeline.char_indices().chain([(pipeline.len(), ',')]) {
        match c {
            '<' => options += 1,
            '>' => options = options.saturating_sub(1),
            '(' | ')' | ',' if options == 0 => {
                let text = pipeline[start..at].trim().to_owned();
                start = at + 1;
                if c == '(' {
                    adaptors.push((at, text));
                } else if !text.is_empty() {
                    leaves.push(Leaf { text, adaptors: adaptors.clone() });
                }
                if c == ')' {
                    adaptors.pop();
                }
            }
            _ => {}
        }
    }
    leaves
}

/// The pipeline that runs `leaves`, each within its adaptors.
pub fn print<'a>(leaves: impl IntoIterator<Item = &'a Leaf>) -> String {
    let (mut text, mut open) = (String::new(), &[][..]);
    for leaf in leaves {
        let shared = open.iter().zip(&leaf.adaptors).take_while(|(a, b)| a == b).count();
        text += &")".repeat(open.len() - shared);
        text += if text.is_empty() { "" } else { "," };
        text.extend(leaf.adaptors[shared..].iter().map(|(_, adaptor)| format!("{adaptor}(")));
        text += &leaf.text;
        open = &leaf.adaptors;
    }
    text + &")".repeat(open.len())
}

fn without_options(text: &str) -> &str {
    text.split_once('<').map_or(text, |(name, _)| name)
}

impl Leaf {
    pub fn name(&self) -> &str {
        without_options(&self.text)
    }

    /// Whether this stands for a whole pipeline, as `default<O2>` does.
    pub fn is_alias(&self) -> bool {
        ["default", "lto", "thinlto"].contains(&self.name()) || self.name().ends_with("-pre-link")
    }

    /// Whether this leaves the IR alone.
    pub fn is_analysis(&self) -> bool {
        ["require", "invalidate", "verify", "print"].contains(&self.name())
    }

    /// Pipelines that run only this pass, plainest first.
    pub fn alone(&self) -> Vec<String> {
        let in_loop = self.adaptors.last().filter(|(_, adaptor)| adaptor.starts_with("loop"));
        let wrap = |pass: &str| in_loop.map_or(pass.to_owned(), |(_, adaptor)| format!("{adaptor}({pass})"));
        [wrap(self.name()), wrap(&self.text)].into_iter().dedup().collect()
    }
}

/// The passes among `leaves`, those first whose name is most like the C++ class that LLVM's log gave.
///
/// `opt` has no option that prints which class a name stands for, so the caller must confirm the match.
pub fn resembling<'a>(leaves: &'a [Leaf], class: &str) -> Vec<&'a Leaf> {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let class = letters(without_options(class).trim_end_matches("Pass"));
    let likeness = |leaf: &Leaf| strsim::jaro_winkler(&letters(leaf.name()), &class);
    let passes = leaves.iter().filter(|leaf| !leaf.is_analysis()).unique_by(|leaf| leaf.alone());
    passes.sorted_by(|a, b| likeness(b).total_cmp(&likeness(a))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NESTED: &str = "require<aa>,cgscc(devirt<4>(inline,function<eager-inv>(gvn<>,loop-mssa(licm<a;b>)),coro-split)),\
                          function(early-cse<memssa>),function(correlated-propagation)";

    #[test]
    fn a_pipeline_prints_as_it_was_read() {
        assert_eq!(print(&parse(NESTED)), NESTED);
    }

    #[test]
    fn a_part_of_a_pipeline_keeps_its_adaptors() {
        let leaves = parse(NESTED);
        let part = print([&leaves[3], &leaves[5]]);
        assert_eq!(part, "cgscc(devirt<4>(function<eager-inv>(loop-mssa(licm<a;b>)))),function(early-cse<memssa>)");
        assert_eq!(leaves[3].alone(), ["loop-mssa(licm)", "loop-mssa(licm<a;b>)"]);
    }

    #[test]
    fn a_class_finds_its_name() {
        let leaves = parse(NESTED);
        for (class, name) in [("CorrelatedValuePropagationPass", "correlated-propagation"), ("InlinerPass", "inline")] {
            assert_eq!(resembling(&leaves, class)[0].name(), name);
        }
    }
}
