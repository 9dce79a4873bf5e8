//! Finds the functions that two builds of `opt` printed differently, without parsing either output.

use lockstep_ir::Name;
use rustc_hash::FxHashMap;

/// A module as LLVM prints it.
pub struct Printed<'a> {
    /// The text of each definition, by its name without the `@`.
    pub functions: FxHashMap<&'a str, &'a str>,
    /// The text of each attribute group and metadata node, by `#N` or `!N`.
    numbered: FxHashMap<&'a str, &'a str>,
}

impl<'a> Printed<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut printed = Self { functions: FxHashMap::default(), numbered: FxHashMap::default() };
        let (mut at, mut open) = (0, None);
        for line in text.split_inclusive('\n') {
            if line.starts_with("define ") {
                open = defined_name(line).map(|name| (name, at));
            } else if line.starts_with('}') {
                printed.functions.extend(open.take().map(|(name, start)| (name, &text[start..=at])));
            } else if line.starts_with(['!', 'a']) {
                printed.numbered.extend(line.trim_start_matches("attributes ").split_once(" = "));
            }
            at += line.len();
        }
        printed
    }

    /// Whether the function reads the same in `other`. One change renumbers the attribute groups and metadata of all
    /// later functions, so those are compared by their text.
    fn agrees_on(&self, other: &Self, name: &str) -> bool {
        match (self.functions.get(name), other.functions.get(name)) {
            (Some(ours), Some(theirs)) => self.spelled_out(ours) == other.spelled_out(theirs),
            (ours, theirs) => ours == theirs,
        }
    }

    fn spelled_out(&self, function: &str) -> String {
        let definition =
            |reference: &str| replace_references(self.numbered.get(reference).unwrap_or(&""), |_| String::new());
        replace_references(function, definition)
    }
}

/// Whether the stock and the patched build printed this function differently.
pub fn differ_on([stock, patched]: &[Printed; 2], name: &Name) -> bool {
    !stock.agrees_on(patched, name.as_str())
}

fn defined_name(line: &str) -> Option<&str> {
    let rest = line.split_once('@')?.1;
    let end = if rest.starts_with('"') { rest.find("\"(")? + 1 } else { rest.find('(')? };
    Some(&rest[..end])
}

fn replace_references(mut text: &str, replacement: impl Fn(&str) -> String) -> String {
    let mut result = String::with_capacity(text.len());
    while let Some(at) = text.find(['#', '!']) {
        let end = at + 1 + text[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
        result.push_str(&text[..=at]);
        if end > at + 1 {
            result.push_str(&replacement(&text[at..end]));
        }
        text = &text[end..];
    }
    result + text
}

#[cfg(test)]
mod tests {
    use super::Printed;

    #[test]
    fn renumbering_is_no_difference_but_a_changed_group_is() {
        let stock = "define void @a() #0 {\n  ret void\n}\ndefine void @\"b(\"() #0 {\n  ret void, !x !0\n}\n\
                     attributes #0 = { cold }\n!0 = !{i32 1}\n";
        let patched = "define void @a() #0 {\n  ret void\n}\ndefine void @\"b(\"() #1 {\n  ret void, !x !7\n}\n\
                       attributes #0 = { hot }\nattributes #1 = { cold }\n!7 = !{i32 1}\n";
        let agree =
            |patched: &str| ["a", "\"b(\""].map(|name| Printed::new(stock).agrees_on(&Printed::new(patched), name));
        assert_eq!(agree(patched), [false, true]);
        assert_eq!(agree(&patched.replace("i32 1", "i32 2")), [false, false]);
        assert_eq!(agree(""), [false, false]);
    }
}
