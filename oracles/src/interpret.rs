//! Runs one function on given arguments and shows what it computes.

use crate::judge::{FIRST_LANES, replay_settings, unsupported};
use crate::machine::{Choices, Computed, Ending, OPAQUE_CALLEE, Run, Span, Stage, Stop};
use crate::prover::{Budget, Decision, Search};
use crate::scene::Scene;
use crate::show::{Printer, recording_graph};
use crate::term::{FALSE, TRUE};
use crate::world::{Palette, World};
use crate::{Options, OracleError, Row, Subject};
use lockstep_ir::{Constant, FunctionPrinter, read_constant};
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::rc::Rc;
use std::time::Instant;

const MOST_STEPS: u32 = 100_000;
const MOST_SHOWN_STORES: usize = 256;

/// The argument that leaves a value to the interpreter: a small number, or a pointer into a buffer of them.
const ANY: &str = "any";

/// One run of a function.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trace {
    /// The lanes of the wave; empty without convergent operations.
    pub lanes: Vec<u32>,
    pub inputs: Vec<Row>,
    /// Each value in the order computed. Where the function has a choice, this shows one.
    pub values: Vec<Row>,
    /// The groups of convergent calls, the effects, the bytes stored, and last the result or the UB.
    pub outcome: Vec<Row>,
    pub undefined: bool,
}

pub fn interpret(
    subject: Subject,
    args: &[String],
    options: &Options,
    search: &mut Search,
) -> Result<Trace, OracleError> {
    let scene = Scene::new(subject, subject, options)?;
    let arguments = read_arguments(subject, args)?;
    let given = arguments.iter().map(Vec::len).max().unwrap_or(1) as u32;
    let lanes = match options.lanes {
        _ if !scene.is_wave && given > 1 => {
            return Err(OracleError::BadInput(
                "the function has no convergent operation, so it takes one value for each argument".into(),
            ));
        }
        _ if !scene.is_wave => 1,
        Some(lanes) => lanes,
        None if given > 1 => given,
        None => FIRST_LANES,
    };
    if !(1..=64).contains(&lanes) || arguments.iter().any(|values| values.len() != 1 && values.len() != lanes as usize)
    {
        return Err(OracleError::BadInput(format!(
            "each argument needs one value, or one for each of the {lanes} lanes, of which there may be 64"
        )));
    }
    let (g, answers) = recording_graph(&World::new(&Rc::new(Palette::of(&scene)), 0));
    let mut stage = Stage::new(&g, &scene, replay_settings(&scene, lanes, MOST_STEPS), Choices::default());
    let run = match stage.run(None, None, &arguments) {
        Ok(run) => run,
        Err(Stop::Unsupported(unsupported)) => return Err(unsupported.into()),
        Err(_) => return Err(OracleError::BadInput("the run is too large to interpret".into())),
    };
    // If some choice leads to UB, the function is UB, so show that choice.
    let picks = match search.falsify(
        &g,
        g.not(run.is_undefined(&g)),
        Budget { deadline: Instant::now() + options.timeout, is_patient: true, shuns_heavy: false },
    ) {
        Decision::Fails(chosen) => {
            chosen.iter().map(|(&variable, value)| (variable, g.constant(g.width(variable), value))).collect()
        }
        _ => FxHashMap::default(),
    };
    let printer = Printer::new(&stage, &run, picks);
    if let Some(&cause) =
        run.doubts.iter().find(|cause| cause.reason == OPAQUE_CALLEE && printer.settle(cause.condition) == TRUE)
    {
        return Err(unsupported(&scene, cause).into());
    }
    let undefined = run.undefined.iter().find(|cause| printer.settle(cause.condition) == TRUE);
    let mut outcome = printer.gatherings(None, &run);
    outcome.extend(effects(&stage, &run, &printer));
    outcome.push(match undefined {
        Some(cause) => {
            Row { label: "undefined behaviour".into(), cells: vec![format!("line {}: {}", cause.line, cause.reason)] }
        }
        None if printer.settle(run.exceeded) == TRUE => {
            return Err(OracleError::BadInput(format!("the run did not end within {MOST_STEPS} steps")));
        }
        None => Row {
            label: "returns".into(),
            cells: printer.cells(|lane| match printer.settle(run.lanes[lane].ending) == Ending::Returns.term(&g) {
                true if run.result_kinds.is_empty() => "void".into(),
                true => printer.value(&subject.function.result, &run.result_kinds, &run.lanes[lane].result),
                false => "never".into(),
            }),
        },
    });
    let values = values(subject, &run, &printer);
    Ok(Trace {
        lanes: printer.lane_numbers(),
        inputs: printer.inputs(&answers, undefined.is_some()),
        values,
        outcome,
        undefined: undefined.is_some(),
    })
}

/// For each parameter, a value for each lane or one for all; none where the interpreter picks.
fn read_arguments(
    Subject { module, function }: Subject,
    args: &[String],
) -> Result<Vec<Vec<Option<Constant>>>, OracleError> {
    if args.len() != function.params.len() {
        return Err(OracleError::BadInput(format!(
            "@{} takes {} arguments, not {}",
            function.name,
            function.params.len(),
            args.len()
        )));
    }
    let read = |(position, (param, text)): (usize, (&lockstep_ir::Param, &String))| {
        let constant = |text: &str| match text.trim() {
            ANY => Ok(None),
            text => read_constant(&param.ty, text, module).map(Some).map_err(|error| {
                OracleError::BadInput(format!("argument {}, `{text}`, is no {}: {error}", position + 1, param.ty))
            }),
        };
        text.split(';').map(constant).collect()
    };
    function.params.iter().zip(args).enumerate().map(read).collect()
}

fn values<'a>(subject: Subject<'a>, run: &Run<'a>, printer: &Printer) -> Vec<Row> {
    let executed: Vec<&Computed> =
        run.values.iter().filter(|computed| printer.settle(computed.guard) == TRUE).collect();
    let mut texts: FxHashMap<&str, FunctionPrinter> = FxHashMap::default();
    let row = |lanes: &[&Computed<'a>]| {
        let &Computed { function, inst, .. } = lanes[0];
        let label = texts
            .entry(function.name.as_str())
            .or_insert_with(|| FunctionPrinter::new(subject.module, function))
            .inst(inst)
            .trim()
            .into();
        let cell = |lane| {
            lanes.iter().find(|computed| computed.lane == lane).map_or("-".into(), |computed| {
                printer.value(&function.insts[inst].ty, &computed.kinds, &computed.value)
            })
        };
        Row { label, cells: printer.cells(cell) }
    };
    executed
        .chunk_by(|a, b| std::ptr::eq(a.function, b.function) && a.inst == b.inst && a.lane < b.lane)
        .map(row)
        .collect()
}

fn effects(stage: &Stage, run: &Run, printer: &Printer) -> Vec<Row> {
    let g = stage.g;
    let events = run
        .lanes
        .iter()
        .map(|lane| lane.events.iter().filter(|event| printer.settle(event.guard) == TRUE).count())
        .max()
        .unwrap_or(0);
    let mut rows: Vec<Row> = (0..events as u64)
        .map(|position| Row {
            label: format!("effect {}", position + 1),
            cells: printer.cells(|lane| printer.event(&run.lanes[lane], position)),
        })
        .collect();
    let stores = run.lanes.iter().flat_map(|lane| lane.writes.iter().map(move |write| (lane, write)));
    let stores = stores.filter(|(_, write)| {
        !run.is_surely_undefined && !stage.memory.is_stack(write.block) && printer.settle(write.condition) != FALSE
    });
    let mut shown = indexmap::IndexMap::new();
    for (lane, write) in stores.take(MOST_SHOWN_STORES) {
        let size = write.length.map_or(0, |length| printer.number(length)).min(64) as u32;
        let bytes = stage.memory.read(
            lane.history.memory,
            Span { block: printer.settle(write.block), offset: printer.settle(write.offset), size, align: 1 },
        );
        let text = bytes
            .iter()
            .map(|&byte| printer.word_bytes(byte.with_bits(g.resize(byte.bits, 8))))
            .collect::<Vec<_>>()
            .join(" ");
        shown.insert(format!("leaves at {}", printer.place(write.block, write.offset)), text);
    }
    rows.extend(
        shown
            .into_iter()
            .filter(|(_, bytes)| !bytes.is_empty())
            .map(|(label, bytes)| Row { label, cells: vec![bytes] }),
    );
    rows
}
