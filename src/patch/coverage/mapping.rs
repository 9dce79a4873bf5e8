//! Reads clang's coverage mapping from a linked program, as LLVM's "Code Coverage Mapping Format" describes it.
//!
//! `llvm-cov` answers the same question, but takes several times as long as the run that it reports on. With the
//! mapping in memory, a search can afford to ask after every run.

use anyhow::{Context, Result};
use object::{Object, ObjectSection};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

/// A line and a column, both counted from 1.
pub type Position = (u32, u32);

/// How often some code ran, as a signed sum of counters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Count(Vec<(usize, i64)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionKind {
    Code,
    /// The space between two statements.
    Gap,
    /// Comments, and code that the preprocessor dropped.
    Skipped,
    /// One outcome of a condition.
    Branch,
}

#[derive(Clone, Debug)]
pub struct Region {
    pub kind: RegionKind,
    pub start: Position,
    pub end: Position,
    pub count: Count,
}

#[derive(Clone, Debug)]
pub struct MappedFunction {
    /// A hash of the mangled name.
    pub name: u64,
    /// An index into the files that were asked for.
    pub file: usize,
    /// The first is the function's body. Regions inside macros are left out.
    pub regions: Vec<Region>,
}

impl Count {
    pub fn is_positive(&self, counters: &[u64]) -> bool {
        let term = |&(index, factor): &(usize, i64)| {
            i128::from(counters.get(index).copied().unwrap_or(0)) * i128::from(factor)
        };
        self.0.iter().map(term).sum::<i128>() > 0
    }

    fn plus(&self, other: &Self, sign: i64) -> Self {
        let mut terms = self.0.clone();
        for &(index, factor) in &other.0 {
            match terms.binary_search_by_key(&index, |term| term.0) {
                Ok(at) => terms[at].1 += sign * factor,
                Err(at) => terms.insert(at, (index, sign * factor)),
            }
        }
        terms.retain(|term| term.1 != 0);
        Self(terms)
    }
}

/// The functions of `program` that are defined in a file whose path ends with one of `files`.
pub fn read(program: &Path, files: &[&str]) -> Result<Vec<MappedFunction>> {
    let contents = object::ReadCache::new(std::fs::File::open(program)?);
    let elf = object::File::parse(&contents)?;
    let section = |name| elf.section_by_name(name).and_then(|section| Some((section.address(), section.data().ok()?)));
    let [units, functions, records, counters] =
        ["__llvm_covmap", "__llvm_covfun", "__llvm_prf_data", "__llvm_prf_cnts"]
            .map(|name| section(name).unwrap_or_default());
    file_tables(Bytes(units.1), files)
        .and_then(|tables| read_functions(Bytes(functions.1), &tables, &first_counters(records, counters.0)))
        .with_context(|| format!("{} has a coverage mapping of an unknown format", program.display()))
}

/// For each translation unit, by the hash of its table of file names: which wanted file each name is.
fn file_tables(mut section: Bytes, wanted: &[&str]) -> Option<HashMap<u64, Vec<Option<usize>>>> {
    let mut tables = HashMap::new();
    while !section.0.is_empty() {
        let [_, size, _, _version] = [(); 4].map(|()| section.fixed::<4>());
        let mut table = Bytes(section.take_padded(size? as usize, 16)?);
        let hash = Bytes(&md5::compute(table.0).0).fixed::<8>()?;
        let (count, _size, compressed_size) = (table.number()?, table.number()?, table.number()?);
        (compressed_size == 0).then_some(())?;
        let names = (0..count).map(|_| {
            let length = table.number()?;
            let name = table.take(length)?;
            Some(wanted.iter().position(|file| name.ends_with(file.as_bytes())))
        });
        tables.insert(hash, names.collect::<Option<_>>()?);
    }
    Some(tables)
}

/// The index of each function's first counter, by the hashes of its name and structure. The size of a record varies
/// with the version, but each starts with those two words and the distance from the record to its counters.
fn first_counters((address, records): (u64, &[u8]), counters: u64) -> HashMap<(u64, u64), usize> {
    let words: Vec<u64> = records.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)).collect();
    let first = |record: u64, distance: u64| (record.wrapping_add(distance).wrapping_sub(counters) / 8) as usize;
    let starts = words.windows(3).zip((address..).step_by(8));
    starts.map(|(words, record)| ((words[0], words[1]), first(record, words[2]))).collect()
}

fn read_functions(
    mut section: Bytes,
    tables: &HashMap<u64, Vec<Option<usize>>>,
    first_counters: &HashMap<(u64, u64), usize>,
) -> Option<Vec<MappedFunction>> {
    let mut functions = Vec::new();
    while !section.0.is_empty() {
        let (name, size) = (section.fixed::<8>()?, section.fixed::<4>()?);
        let (structure, table) = (section.fixed::<8>()?, section.fixed::<8>()?);
        let mut mapping = Bytes(section.take_padded(size as usize, 28)?);
        let files: Vec<usize> = (0..mapping.number()?).map(|_| mapping.number()).collect::<Option<_>>()?;
        if let Some(&Some(file)) = files.first().and_then(|first| tables.get(&table)?.get(*first)) {
            let regions = regions(mapping, first_counters.get(&(name, structure)).copied())?;
            functions.extend((!regions.is_empty()).then_some(MappedFunction { name, file, regions }));
        }
    }
    Some(functions)
}

/// Reads the regions of a function's own file. A function that was never emitted has no counters.
fn regions(mut mapping: Bytes, first_counter: Option<usize>) -> Option<Vec<Region>> {
    const GAP_BIT: u32 = 1 << 31;
    let operands =
        (0..mapping.number()?).map(|_| Some([mapping.number()?, mapping.number()?])).collect::<Option<_>>()?;
    let mut counts = Counts { operands, first_counter, known: HashMap::new() };
    let (mut regions, mut line) = (Vec::new(), 0);
    for _ in 0..mapping.number()? {
        let header = mapping.number()?;
        let (kind, encoded) = match (header & 3, header & 4, header >> 3) {
            (1.., ..) | (0, 0, 0) => (RegionKind::Code, vec![header]),
            // A macro's expansion, which runs when the code around it does.
            (0, 4, _) => (RegionKind::Code, vec![]),
            (0, 0, 2) => (RegionKind::Skipped, vec![0]),
            (0, 0, 4) => (RegionKind::Branch, vec![mapping.number()?, mapping.number()?]),
            _ => return None,
        };
        let [down, column, lines, end_column] = [(); 4].map(|()| mapping.number().map(|number| number as u32));
        line += down?;
        let kind = if end_column? & GAP_BIT == 0 { kind } else { RegionKind::Gap };
        // Two zeros stand for whole lines.
        let end_column = if (column?, end_column?) == (0, 0) { u32::MAX } else { end_column? & !GAP_BIT };
        for count in encoded {
            let count = Count::clone(&*counts.decode(count)?);
            regions.push(Region { kind, start: (line, column?), end: (line + lines?, end_column), count });
        }
    }
    Some(regions)
}

/// Expands a function's expressions over counters.
struct Counts {
    operands: Vec<[usize; 2]>,
    first_counter: Option<usize>,
    known: HashMap<usize, Rc<Count>>,
}

impl Counts {
    fn decode(&mut self, encoded: usize) -> Option<Rc<Count>> {
        if let Some(count) = self.known.get(&encoded) {
            return Some(count.clone());
        }
        let count = Rc::new(match (encoded & 3, self.first_counter) {
            (0, _) | (_, None) => Count::default(),
            (1, Some(first)) => Count(vec![(first + (encoded >> 2), 1)]),
            (tag, _) => {
                let [left, right] = *self.operands.get(encoded >> 2)?;
                self.decode(left)?.plus(&*self.decode(right)?, if tag == 2 { -1 } else { 1 })
            }
        });
        self.known.insert(encoded, count.clone());
        Some(count)
    }
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    /// Takes the rest of a record with a header of this size, and skips to the next multiple of 8.
    fn take_padded(&mut self, length: usize, header: usize) -> Option<&'a [u8]> {
        let bytes = self.take(length)?;
        self.take(((header + length).wrapping_neg() % 8).min(self.0.len()))?;
        Some(bytes)
    }

    fn fixed<const SIZE: usize>(&mut self) -> Option<u64> {
        Some(self.take(SIZE)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    /// An unsigned LEB128 number.
    fn number(&mut self) -> Option<usize> {
        let bytes = self.take(self.0.iter().position(|byte| byte & 0x80 == 0)? + 1)?;
        Some(bytes.iter().rev().fold(0, |value, &byte| value << 7 | usize::from(byte & 0x7f)))
    }
}
