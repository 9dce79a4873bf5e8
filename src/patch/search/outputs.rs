//! Finds the functions that two builds of `opt` printed differently, without parsing either output.

use lockstep_ir::Name;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// What the stock and the patched build printed.
pub struct Outputs<'a> {
    sides: [Printed<'a>; 2],
    /// The globals that read differently, and those that refer to one however indirectly.
    affected: FxHashSet<&'a str>,
}

/// A module as LLVM prints it.
struct Printed<'a> {
    /// The text of each function and variable, by its name without the `@`.
    globals: FxHashMap<&'a str, &'a str>,
    /// The text of each attribute group and metadata node, by `#N` or `!N`.
    numbered: FxHashMap<&'a str, &'a str>,
}

impl<'a> Outputs<'a> {
    pub fn new(texts: [&'a str; 2]) -> Self {
        let sides = texts.map(Printed::new);
        let [stock, patched] = &sides;
        let names =
            stock.globals.keys().chain(patched.globals.keys().filter(|name| !stock.globals.contains_key(*name)));
        let (mut pending, alike): (Vec<&str>, Vec<&str>) = names.partition(|name| !stock.agrees_on(patched, name));
        let mut users: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for user in alike {
            globals_in(stock.globals[user]).for_each(|used| users.entry(used).or_default().push(user));
        }
        let mut affected = FxHashSet::default();
        while let Some(name) = pending.pop() {
            affected.insert(name);
            pending.extend(users.remove(name).unwrap_or_default());
        }
        Self { sides, affected }
    }

    /// Whether the function differs, or a callee or a variable that it depends on.
    pub fn differ_on(&self, name: &Name) -> bool {
        self.affected.contains(name.as_str())
    }

    /// Whether a variable that other modules can read differs. No function need show that.
    pub fn change_a_visible_variable(&self) -> bool {
        let [stock, patched] = &self.sides;
        let is_visible =
            |text: &str| text.starts_with('@') && !text.contains(" = internal ") && !text.contains(" = private ");
        stock.globals.iter().any(|(name, text)| is_visible(text) && !stock.agrees_on(patched, name))
    }

    /// The function on each side, if the difference shows in its own text.
    pub fn own_difference(&self, name: &Name) -> Option<[&'a str; 2]> {
        let [stock, patched] = self.sides.each_ref().map(|side| side.globals.get(name.as_str()).copied());
        let texts = [stock?, patched?];
        (!self.sides[0].agrees_on(&self.sides[1], name.as_str())).then_some(texts)
    }
}

impl<'a> Printed<'a> {
    fn new(text: &'a str) -> Self {
        let mut printed = Self { globals: FxHashMap::default(), numbered: FxHashMap::default() };
        let (mut at, mut open) = (0, None);
        for line in text.split_inclusive('\n') {
            if line.starts_with("define ") {
                open = globals_in(line).next().map(|name| (name, at));
            } else if line.starts_with('}') {
                printed.globals.extend(open.take().map(|(name, start)| (name, &text[start..=at])));
            } else if line.starts_with("declare ") || line.starts_with('@') {
                printed.globals.extend(globals_in(line).next().map(|name| (name, line)));
            } else if line.starts_with(['!', 'a']) {
                printed.numbered.extend(line.trim_start_matches("attributes ").split_once(" = "));
            }
            at += line.len();
        }
        printed
    }

    /// Whether the global reads the same in `other`. One change renumbers the attribute groups and metadata of all
    /// later functions, so those are compared by their text.
    fn agrees_on(&self, other: &Self, name: &str) -> bool {
        match (self.globals.get(name), other.globals.get(name)) {
            (Some(ours), Some(theirs)) => self.spelled_out(ours) == other.spelled_out(theirs),
            (ours, theirs) => ours == theirs,
        }
    }

    fn spelled_out(&self, global: &str) -> String {
        let definition =
            |reference: &str| replace_references(self.numbered.get(reference).unwrap_or(&""), |_| String::new());
        replace_references(global, definition)
    }
}

/// The names that follow an `@`.
fn globals_in(text: &str) -> impl Iterator<Item = &str> {
    static GLOBAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"@(?:"[^"]*"|[-a-zA-Z$._0-9]+)"#).expect("the pattern is valid"));
    GLOBAL.find_iter(text).map(|found| &found.as_str()[1..])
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
    use super::*;

    fn differing<const N: usize>(stock: &str, patched: &str, names: [&str; N]) -> [bool; N] {
        names.map(|name| Outputs::new([stock, patched]).differ_on(&Name::new(name)))
    }

    #[test]
    fn renumbering_is_no_difference_but_a_changed_group_is() {
        let stock = "define void @a() #0 {\n  ret void\n}\ndefine void @\"b(\"() #0 {\n  ret void, !x !0\n}\n\
                     attributes #0 = { cold }\n!0 = !{i32 1}\n";
        let patched = "define void @a() #0 {\n  ret void\n}\ndefine void @\"b(\"() #1 {\n  ret void, !x !7\n}\n\
                       attributes #0 = { hot }\nattributes #1 = { cold }\n!7 = !{i32 1}\n";
        let differ = |patched: &str| differing(stock, patched, ["a", "b("]);
        assert_eq!(differ(patched), [true, false]);
        assert_eq!(differ(&patched.replace("i32 1", "i32 2")), [true, true]);
        assert_eq!(differ(""), [true, true]);
    }

    #[test]
    fn a_function_differs_with_what_it_refers_to() {
        let stock = "@g = constant i8 1\ndeclare void @unknown() nounwind\n\
                     define void @a() {\n  call void @inner()\n}\n\
                     define internal void @inner() {\n  load i8, ptr @g\n  call void @a()\n}\n\
                     define void @b() {\n  call void @unknown()\n}\n";
        let differ = |old: &str, new: &str| differing(stock, &stock.replace(old, new), ["a", "b"]);
        assert_eq!(differ("load i8", "load i1"), [true, false]);
        assert_eq!(differ("i8 1", "i8 2"), [true, false]);
        assert_eq!(differ("nounwind", "noreturn"), [false, true]);
    }
}
