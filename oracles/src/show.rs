//! Turns the terms of an interpreted run into text.

use crate::machine::block::{self, Block};
use crate::machine::{Kind, LaneRun, Run, Scalar, Stage};
use crate::term::float::Format;
use crate::term::{Behaviour, Bits, FALSE, Graph, Part, Source, TRUE, Term};
use crate::world::{Question, World};
use crate::{Row, Side};
use lockstep_ir::{FunctionPrinter, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

const MOST_ROWS: usize = 24;
const BYTES_IN_ROW: usize = 16;

/// What a run has asked of its world, in order.
pub type Answers = Rc<RefCell<indexmap::IndexMap<Question, Bits, FxBuildHasher>>>;

/// A graph that interprets in this world, and its record of the answers that a reader needs.
pub fn recording_graph(world: &World) -> (Graph, Answers) {
    let (world, answers) = (world.clone(), Answers::default());
    let record = answers.clone();
    let graph = Graph::with_answers(Box::new(move |symbol, width, operands| {
        let answer = world.answer(symbol, width, operands);
        if matches!(symbol.source, Source::Memory | Source::Id { .. } | Source::Does(_) | Source::LaneId) {
            record.borrow_mut().insert(Question { symbol, width, operands: operands.into() }, answer.clone());
        }
        answer
    }));
    (graph, answers)
}

pub struct Printer<'p, 'a> {
    g: &'a Graph,
    stage: &'p Stage<'a>,
    source: &'p Run<'a>,
    /// The choices to show; any other is zero.
    picks: FxHashMap<Term, Term>,
    lanes: Vec<usize>,
}

impl<'p, 'a> Printer<'p, 'a> {
    pub fn new(stage: &'p Stage<'a>, source: &'p Run<'a>, picks: FxHashMap<Term, Term>) -> Self {
        let lanes = (0..source.lanes.len()).filter(|&lane| source.lanes[lane].enters != FALSE).collect();
        Self { g: stage.g, stage, source, picks, lanes }
    }

    /// The constant that a term is under the choices shown.
    pub fn settle(&self, term: Term) -> Term {
        let g = self.g;
        if !g.has_variable(term) {
            return term;
        }
        g.substitute(&[term], |variable| {
            Some(self.picks.get(&variable).copied().unwrap_or_else(|| g.zero(g.width(variable))))
        })[0]
    }

    pub fn number(&self, term: Term) -> u64 {
        self.g.small(self.settle(term)).unwrap_or(0)
    }

    pub fn lane_numbers(&self) -> Vec<u32> {
        self.lanes.iter().filter(|_| self.stage.scene.is_wave).map(|&lane| lane as u32).collect()
    }

    pub fn cells(&self, cell: impl Fn(usize) -> String) -> Vec<String> {
        self.lanes.iter().map(|&lane| cell(lane)).collect()
    }

    pub fn value(&self, ty: &Type, kinds: &[Kind], value: &[Scalar]) -> String {
        let scalars =
            kinds.iter().zip(value).map(|(&kind, &scalar)| self.scalar(kind, scalar)).collect::<Vec<_>>().join(", ");
        match ty {
            Type::Vector(..) => format!("<{scalars}>"),
            Type::Array(..) | Type::Struct(_) | Type::Named(_) => format!("{{{scalars}}}"),
            _ => scalars,
        }
    }

    fn scalar(&self, kind: Kind, scalar: Scalar) -> String {
        let bits = self.g.value(self.settle(scalar.bits)).unwrap_or(Bits::ZERO);
        let text = match kind {
            _ if self.settle(scalar.poison) == TRUE => return "poison".into(),
            Kind::Int(1) => (bits != Bits::ZERO).to_string(),
            Kind::Int(width) => match bits.signed(width) {
                small if small.bits() < 8 => small.to_string(),
                large => format!("{large} ({:#x})", bits.unsigned()),
            },
            Kind::Float(format) => float(format, bits.low_word()),
            Kind::Pointer(_) => self.pointer(scalar),
        };
        if self.g.has_undef(scalar.bits) { format!("undef, here {text}") } else { text }
    }

    fn pointer(&self, pointer: Scalar) -> String {
        let (id, address) = (self.number(pointer.block) as u32, self.number(pointer.bits));
        let memory = &self.stage.memory;
        let block = self.g.int(32, id.into());
        let offset = address.wrapping_sub(self.number(memory.start(block))) as i64;
        match Block::of(id) {
            Block::Null if address == 0 => "null".into(),
            Block::Null => format!("{address:#x}"),
            Block::Stack(index) if memory.is_stack(block) => format!("stack object {index}{offset:+}"),
            Block::Global(index) if let Some((name, _)) = self.stage.scene.globals.get_index(index) => {
                format!("@{name}{offset:+}")
            }
            _ => format!("{address:#x} (byte {offset} of {})", self.number(memory.size(block))),
        }
    }

    /// A place in memory, relative to an argument that points into the same object if there is one.
    pub fn place(&self, block: Term, offset: Term) -> String {
        let (block, offset) = (self.settle(block), self.settle(offset));
        let arguments = self.lanes.iter().flat_map(|&lane| {
            self.source.lanes[lane].arguments.iter().enumerate().map(move |(position, value)| (lane, position, value))
        });
        let nearby = arguments
            .filter(|(.., value)| value.len() == 1 && value[0].block == block)
            .map(|(lane, position, value)| (self.number(self.g.sub(offset, value[0].bits)) as i64, lane, position));
        match nearby.min_by_key(|(distance, ..)| distance.unsigned_abs()) {
            Some((distance, lane, position)) if lane != self.lanes[0] => {
                format!("{}{distance:+} of lane {lane}", self.parameter(position))
            }
            Some((distance, _, position)) => format!("{}{distance:+}", self.parameter(position)),
            None => self.pointer(Scalar { block, ..Scalar::defined(offset) }),
        }
    }

    fn parameter(&self, position: usize) -> String {
        let program = self.stage.scene.program(Side::Source);
        FunctionPrinter::new(program.module, program.function).value(&Value::Param(position as u32))
    }

    /// A word as its bytes, lowest address first.
    pub fn word_bytes(&self, word: Scalar) -> String {
        let byte = |index: u32| {
            if self.settle(word.poison) == TRUE {
                "poison".into()
            } else {
                format!("{:02x}", self.number(self.g.extract(word.bits, 8 * index, 8)))
            }
        };
        let bytes = (0..self.g.width(word.bits) / 8).map(byte).collect::<Vec<String>>().join(" ");
        if self.g.has_undef(word.bits) { format!("undef, here {bytes}") } else { bytes }
    }

    /// The event at this position in a lane's order.
    pub fn event(&self, lane: &LaneRun, position: u64) -> String {
        let Some(event) =
            lane.events.iter().find(|event| self.settle(event.guard) == TRUE && self.number(event.index) == position)
        else {
            return "none".into();
        };
        let inputs =
            event.call.inputs.iter().zip(&event.repeated).map(|(input, &again)| {
                self.scalar(input.kind, if again.has_undef(self.g) { again } else { input.scalar })
            });
        let group = if self.number(event.call.group) == 0 {
            String::new()
        } else {
            format!(" with {}", lane_set(self.number(event.call.group)))
        };
        format!("{}({}){group} at line {}", event.call.name, inputs.collect::<Vec<_>>().join(", "), event.line)
    }

    /// For each convergent call, the lanes that each lane made it with.
    pub fn gatherings(&self, side: Option<Side>, run: &Run) -> Vec<Row> {
        let side = side.map_or(String::new(), |side| format!("{side} "));
        let rows = run.gatherings.iter().take(MOST_ROWS / 2).map(|gathering| {
            let group = self.number(gathering.group);
            let cells = self.cells(|lane| if group >> lane & 1 != 0 { lane_set(group) } else { "-".into() });
            Row {
                label: format!("{side}lanes together at line {}", gathering.function.insts[gathering.call].line),
                cells,
            }
        });
        rows.collect()
    }

    /// The arguments, and what else the run was told. What callees touch matters only where an attribute is at stake.
    pub fn inputs(&self, answers: &Answers, shows_all: bool) -> Vec<Row> {
        let program = self.stage.scene.program(Side::Source);
        let argument = |(position, param): (usize, &lockstep_ir::Param)| {
            let kinds = Kind::of(program.module, &program.layout, &param.ty).unwrap_or_default();
            Row {
                label: format!("{} {}", param.ty, self.parameter(position)),
                cells: self.cells(|lane| self.value(&param.ty, &kinds, &self.source.lanes[lane].arguments[position])),
            }
        };
        let answers = answers.borrow().clone();
        let mut rows: Vec<Row> = program.function.params.iter().enumerate().map(argument).collect();
        rows.extend(self.ids(&answers));
        rows.extend(self.memory(&answers).into_iter().take(MOST_ROWS));
        rows.extend(self.unknown_results().into_iter().take(MOST_ROWS));
        let behaviours = answers.iter().filter_map(|(question, answer)| match question.symbol.source {
            Source::Does(behaviour)
                if *answer != Bits::ZERO
                    && (shows_all || matches!(behaviour, Behaviour::Unwinds | Behaviour::Hangs)) =>
            {
                Some(behaviour.to_string())
            }
            _ => None,
        });
        let behaviours: indexmap::IndexSet<String> = behaviours.collect();
        rows.extend(
            (!behaviours.is_empty())
                .then(|| Row { label: "an unknown callee".into(), cells: vec![Vec::from_iter(behaviours).join(", ")] }),
        );
        rows
    }

    fn ids(&self, answers: &indexmap::IndexMap<Question, Bits, FxBuildHasher>) -> Vec<Row> {
        let is_lane = |question: &Question| question.symbol.source == Source::LaneId;
        let lane_id = answers
            .iter()
            .filter(|(question, _)| is_lane(question))
            .map(|(_, id)| Row { label: "lane, modulo the wave size".into(), cells: vec![id.low_word().to_string()] });
        let is_id = |inst: &lockstep_ir::Inst| {
            inst.callee()
                .and_then(|name| lockstep_ir::lane_ops::LaneCall::from_name(name.as_str()))
                .is_some_and(|row| matches!(row.op, lockstep_ir::lane_ops::LaneOp::Id(_)))
        };
        let mut rows = self.call_results(is_id);
        rows.extend(lane_id);
        rows
    }

    fn unknown_results(&self) -> Vec<Row> {
        let module = self.stage.scene.program(Side::Source).module;
        let is_known = |inst: &lockstep_ir::Inst| {
            inst.intrinsic().is_some()
                || inst.callee().is_some_and(|name| lockstep_ir::lane_ops::LaneCall::from_name(name.as_str()).is_some())
        };
        self.call_results(|inst| {
            inst.call().is_some() && !is_known(inst) && crate::scene::followed_callee(module, inst).is_none()
        })
    }

    /// The first result of each of the source's calls that `is_shown` accepts.
    fn call_results(&self, is_shown: impl Fn(&lockstep_ir::Inst) -> bool) -> Vec<Row> {
        let mut calls: indexmap::IndexMap<_, FxHashMap<usize, String>> = Default::default();
        for computed in self.source.values.iter().filter(|computed| is_shown(&computed.function.insts[computed.inst])) {
            let inst = &computed.function.insts[computed.inst];
            let label =
                format!("{} at line {}", inst.callee().map_or("a call".into(), |name| format!("@{name}")), inst.line);
            calls
                .entry(label)
                .or_default()
                .entry(computed.lane)
                .or_insert_with(|| self.value(&inst.ty, &computed.kinds, &computed.value));
        }
        calls
            .into_iter()
            .map(|(label, results)| Row {
                label,
                cells: self.cells(|lane| results.get(&lane).cloned().unwrap_or("-".into())),
            })
            .collect()
    }

    /// The bytes that were read, as runs.
    fn memory(&self, answers: &indexmap::IndexMap<Question, Bits, FxBuildHasher>) -> Vec<Row> {
        let mut bytes: BTreeMap<[u64; 3], String> = BTreeMap::new();
        for (question, answer) in answers.iter().filter(|(question, _)| question.symbol.source == Source::Memory) {
            let place = [0, 1, 2].map(|index| question.operands[index].low_word());
            match question.symbol.part {
                Part::IsPoison if *answer == Bits::ZERO => {}
                Part::IsPoison => drop(bytes.insert(place, "poison".into())),
                _ if bytes.contains_key(&place) => {}
                _ => drop(bytes.insert(place, format!("{:02x}", answer.low_word()))),
            }
        }
        let bytes: Vec<_> = bytes.into_iter().collect();
        let runs = bytes
            .chunk_by(|(a, _), (b, _)| a[..2] == b[..2] && a[2] + 1 == b[2])
            .flat_map(|run| run.chunks(BYTES_IN_ROW));
        let row = |run: &[([u64; 3], String)]| {
            let [writer, id, offset] = run[0].0;
            let is_stack =
                writer != 0 && matches!(Block::of(id as u32), Block::Stack(_)) && block::is_private(id as u32);
            let place = if is_stack {
                format!("byte {offset} of a stack object")
            } else {
                self.place(self.g.int(32, id), self.g.int(64, offset))
            };
            let label = format!("memory at {place}{}", if writer == 0 { "" } else { " after a call" });
            Row { label, cells: vec![run.iter().map(|(_, byte)| byte.as_str()).collect::<Vec<_>>().join(" ")] }
        };
        runs.map(row).collect()
    }
}

/// A float as a number and as its bits.
fn float(format: Format, bits: u64) -> String {
    let value = format.decode(bits);
    let number = match format {
        _ if value.is_nan() => format!(
            "{}{}NaN",
            if bits & format.sign_bit() == 0 { "" } else { "-" },
            if bits & format.quiet_bit() == 0 { "signalling " } else { "" }
        ),
        Format::Double => format!("{value:?}"),
        _ => format!("{:?}", value as f32),
    };
    format!("{number} (0x{bits:0digits$X})", digits = format.width() as usize / 4)
}

/// Lanes as runs, such as `{0-2,5}`.
fn lane_set(lanes: u64) -> String {
    let members: Vec<u32> = (0..64).filter(|lane| lanes >> lane & 1 != 0).collect();
    let runs = members.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(u32::to_string).collect::<Vec<_>>().join(","),
    });
    format!("{{{}}}", runs.collect::<Vec<_>>().join(","))
}
