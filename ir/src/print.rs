//! The printer of LLVM's text form.
//!
//! Each construct is printed as it was read, so a module stays in its dialect.

mod attributes;
mod constants;
mod globals;
mod instructions;
mod names;

use crate::{Attrs, BlockId, Constant, DataLayout, Function, InstId, Module, Name, Type, Value};
use indexmap::IndexSet;
use names::{Local, LocalNames};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::fmt;

/// One function, with its attributes written in place.
pub fn print_function(module: &Module, function: &Function) -> String {
    Printer::render(Some(module), |printer| printer.function(function))
}

/// Prints parts of one function under the names that [`print_function`] gives them.
pub struct FunctionPrinter<'a> {
    module: &'a Module,
    names: LocalNames<'a>,
}

impl<'a> FunctionPrinter<'a> {
    pub fn new(module: &'a Module, function: &'a Function) -> Self {
        Self { module, names: LocalNames::new(function) }
    }

    /// An instruction, such as `%sum = add i32 %x, 1`, without indentation or debug records.
    pub fn inst(&self, id: InstId) -> String {
        Printer::render(Some(self.module), |printer| printer.inst(&self.names, id))
    }

    /// An operand without its type, such as `%sum` or `1`.
    pub fn value(&self, value: &Value) -> String {
        Printer::render(Some(self.module), |printer| printer.value(Some(&self.names), value))
    }

    /// A block as an operand, such as `%entry`.
    pub fn block(&self, block: BlockId) -> String {
        Printer::render(None, |printer| printer.block_name(&self.names, block))
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printer::new(Some(self)).module(self, f)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Printer::render(None, |printer| printer.ty(self)))
    }
}

/// The constant without its type.
impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Printer::render(None, |printer| printer.constant(self)))
    }
}

struct Printer<'a> {
    out: String,
    module: Option<&'a Module>,
    program_space: u32,
    /// The attribute groups so far; none where attributes are written in place.
    groups: Option<IndexSet<Attrs, FxBuildHasher>>,
    /// LLVM 18 and earlier need numbered globals to count up from 0.
    global_numbers: FxHashMap<&'a Name, usize>,
    /// What each label has become, in the functions whose numbered blocks have their address taken.
    addressed: FxHashMap<&'a Name, FxHashMap<&'a Name, Local<'a>>>,
}

impl<'a> Printer<'a> {
    fn new(module: Option<&'a Module>) -> Self {
        let mentions_space =
            |module: &&Module| module.data_layout.as_ref().is_some_and(|text| text.as_str().contains('P'));
        let layout = module.filter(mentions_space).and_then(|module| DataLayout::of(module).ok());
        Self {
            out: String::new(),
            module,
            program_space: layout.map_or(0, |layout| layout.program_space),
            groups: None,
            global_numbers: FxHashMap::default(),
            addressed: FxHashMap::default(),
        }
    }

    fn render(module: Option<&'a Module>, print: impl FnOnce(&mut Self)) -> String {
        let mut printer = Self::new(module);
        print(&mut printer);
        printer.out
    }

    fn put(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
    }

    fn display(&mut self, value: impl fmt::Display) -> &mut Self {
        _ = fmt::Write::write_fmt(&mut self.out, format_args!("{value}"));
        self
    }

    fn quoted(&mut self, text: &crate::Text) -> &mut Self {
        self.put("\"").put(text.as_str()).put("\"")
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.put(", ");
            }
            print(self, item);
        }
        self
    }
}
