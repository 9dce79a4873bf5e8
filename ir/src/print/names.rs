use crate::{BlockId, Function, InstId, Name, SecondaryMap, Type};
use rustc_hash::{FxHashMap, FxHashSet};

/// The distinct name or the number of each parameter, block and result in a function.
pub(super) struct LocalNames<'a> {
    pub function: &'a Function,
    pub params: Vec<Local<'a>>,
    pub blocks: SecondaryMap<BlockId, Local<'a>>,
    pub insts: SecondaryMap<InstId, Local<'a>>,
}

#[derive(Clone, Default)]
pub(super) enum Local<'a> {
    /// It has no result, or is no longer part of the function.
    #[default]
    Absent,
    Number(u32),
    Own(&'a Name),
    Renamed(Box<Name>),
}

impl<'a> LocalNames<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut namer = Namer { function, next_number: 0, used: FxHashSet::default(), clashes: None };
        let params = function.params.iter().map(|param| namer.assign(param.name.as_ref())).collect();
        let mut blocks = SecondaryMap::with_capacity(function.blocks.len());
        let mut insts = SecondaryMap::with_capacity(function.insts.len());
        for &block in &function.order {
            blocks[block] = namer.assign(function.blocks[block].name.as_ref());
            for &id in function.blocks[block].insts.iter().filter(|&&id| function.insts[id].ty != Type::Void) {
                insts[id] = namer.assign(function.insts[id].name.as_ref());
            }
        }
        Self { function, params, blocks, insts }
    }
}

struct Namer<'a> {
    function: &'a Function,
    next_number: u32,
    used: FxHashSet<&'a Name>,
    /// Every name in the function with the last suffix tried on it, once two are equal.
    clashes: Option<FxHashMap<&'a Name, u32>>,
}

impl<'a> Namer<'a> {
    fn assign(&mut self, name: Option<&'a Name>) -> Local<'a> {
        match name.filter(|name| name.number().is_none() && name.as_str() != "\"\"") {
            Some(name) if self.used.is_empty() => {
                self.used.reserve(self.function.insts.len());
                self.used.insert(name);
                Local::Own(name)
            }
            Some(name) if self.used.insert(name) => Local::Own(name),
            Some(name) => Local::Renamed(Box::new(self.rename(name))),
            None => {
                self.next_number += 1;
                Local::Number(self.next_number - 1)
            }
        }
    }

    fn rename(&mut self, name: &'a Name) -> Name {
        let function = self.function;
        let suffixes = self.clashes.get_or_insert_with(|| {
            let params = function.params.iter().map(|param| &param.name);
            let blocks = function.order.iter().map(|&block| &function.blocks[block].name);
            let results = function.instructions().map(|(_, inst)| &inst.name);
            params.chain(blocks).chain(results).flatten().map(|name| (name, 0)).collect()
        });
        loop {
            let suffix = suffixes.entry(name).or_default();
            *suffix += 1;
            let candidate = name.with_suffix(format_args!(".{suffix}"));
            if !suffixes.contains_key(&candidate) {
                return candidate;
            }
        }
    }
}
