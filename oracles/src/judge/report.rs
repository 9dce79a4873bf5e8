//! Writes a replay up as a witness.

use super::obligations::{About, Obligation};
use super::replay::Replay;
use super::samples::Samples;
use crate::machine::{Computed, Ending, Run};
use crate::prover::{Budget, guess_choices};
use crate::show::Printer;
use crate::term::{FALSE, Graph, TRUE, Term};
use crate::world::World;
use crate::{Mismatch, Row, Side, Witness};
use lockstep_ir::FunctionPrinter;
use rustc_hash::FxHashMap;

const MOST_BYTE_RUNS: usize = 4;

/// The world with as few of the solver's answers as keep the condition true, the others being ordinary values.
pub fn simplified(g: &Graph, condition: Term, mut world: World, budget: Budget) -> World {
    if !Samples::of(vec![world.clone()]).ever_holds(g, condition) {
        return world;
    }
    let mut questions: Vec<_> = world.answers.keys().cloned().collect();
    questions.sort_by_cached_key(|question| crate::world::Dice::new(0).with_hash(question).word());
    let mut length = questions.len().next_power_of_two();
    while length > 0 {
        for dropped in questions.chunks(length).take_while(|_| !budget.is_spent()) {
            let kept = world.answers.iter().filter(|(question, _)| !dropped.contains(question));
            let plainer = world.with_answers(kept.map(|(question, answer)| (question.clone(), answer.clone())));
            if plainer.answers.len() < world.answers.len()
                && Samples::of(vec![plainer.clone()]).ever_holds(g, condition)
            {
                world = plainer;
            }
        }
        length /= 2;
    }
    world
}

pub fn witness(replay: &Replay) -> Witness {
    let (g, choices) = (replay.stage.g, &replay.stage.choices);
    // The source is shown making the choices that come closest to the target.
    let holds = g.all(replay.obligations.iter().map(|obligation| obligation.possibly_holds(g)));
    let mut picks = guess_choices(g, holds, |variable| choices.is_open(variable));
    let target_choice = |variable: Term| {
        replay
            .chosen
            .get(&variable)
            .map_or_else(|| g.zero(g.width(variable)), |value| g.constant(g.width(variable), value))
    };
    picks.values_mut().for_each(|pick| *pick = g.substitute(&[*pick], |variable| Some(target_choice(variable)))[0]);
    picks.extend(replay.chosen.keys().map(|&variable| (variable, target_choice(variable))));
    let printer = Printer::new(replay.stage, replay.source, picks);
    let mut broken: Vec<&Obligation> =
        replay.obligations.iter().filter(|obligation| printer.settle(obligation.possibly_holds(g)) == FALSE).collect();
    let is_chosen = |obligation: &&Obligation| {
        g.variables(&[obligation.possibly_holds(g)]).iter().any(|&variable| choices.is_open(variable))
    };
    if !broken.iter().all(is_chosen) {
        broken.retain(|obligation| !is_chosen(obligation));
    }
    let mut differences = first_differing_value(replay, &printer);
    if replay.source.gatherings.iter().map(|call| call.group).ne(replay.target.gatherings.iter().map(|call| call.group))
    {
        differences.extend(
            [(Side::Source, replay.source), (Side::Target, replay.target)]
                .into_iter()
                .flat_map(|(side, run)| printer.gatherings(Some(side), run)),
        );
    }
    let kind =
        broken.first().map_or(Mismatch::Value, |first| describe(replay, &printer, first, &broken, &mut differences));
    Witness {
        kind,
        lanes: printer.lane_numbers(),
        inputs: printer.inputs(replay.answers, kind == Mismatch::UndefinedBehaviour),
        differences,
    }
}

fn pair(label: &str, [source, target]: [Vec<String>; 2]) -> [Row; 2] {
    [Row { label: format!("source {label}"), cells: source }, Row { label: format!("target {label}"), cells: target }]
}

/// Adds the rows that show the first broken obligation, and says what kind it is.
fn describe(
    replay: &Replay,
    printer: &Printer,
    first: &Obligation,
    broken: &[&Obligation],
    rows: &mut Vec<Row>,
) -> Mismatch {
    let runs = [replay.source, replay.target];
    let by_lane = |cell: &dyn Fn(&Run, usize) -> String| runs.map(|run| printer.cells(|lane| cell(run, lane)));
    let in_lane = if printer.lane_numbers().is_empty() { String::new() } else { format!(" in lane {}", first.lane) };
    match first.about {
        About::Undefined(cause) => {
            rows.push(Row {
                label: "target is undefined".into(),
                cells: vec![format!("line {}{in_lane}: {}", cause.line, cause.reason)],
            });
            Mismatch::UndefinedBehaviour
        }
        About::Result => {
            let ty = &replay.stage.scene.program(Side::Source).function.result;
            let shown = |result: fn(&crate::machine::LaneRun) -> &crate::machine::Value| {
                by_lane(&|run, lane| printer.value(ty, &run.result_kinds, result(&run.lanes[lane])))
            };
            let (once, again) = (shown(|lane| &lane.result), shown(|lane| &lane.result_again));
            let is_undef = once[1] != again[1];
            rows.extend(pair("returns", once));
            rows.extend(pair("result at a second use", again).into_iter().filter(|_| is_undef));
            if printer.settle(first.target[0].poison) == TRUE { Mismatch::Poison } else { Mismatch::Value }
        }
        About::Memory(..) | About::Footprint => {
            let runs = broken.iter().filter_map(|obligation| {
                if let About::Memory(span, event) = obligation.about { Some((obligation, span, event)) } else { None }
            });
            let mut shown = rustc_hash::FxHashSet::default();
            for (obligation, span, event) in
                runs.filter(|(obligation, span, _)| shown.insert((obligation.lane, *span))).take(MOST_BYTE_RUNS)
            {
                let when = event.map_or("leaves".into(), |event| {
                    format!("shows {}", replay.source.lanes[obligation.lane].events[event].call.name)
                });
                let lane = if in_lane.is_empty() { String::new() } else { format!(" (lane {})", obligation.lane) };
                let label = format!("{when} at {}{lane}", printer.place(span.block, span.offset));
                rows.extend(pair(
                    &label,
                    [&obligation.source, &obligation.target].map(|word| vec![printer.word_bytes(word[0])]),
                ));
            }
            Mismatch::Memory
        }
        About::Ending => {
            let endings =
                [(Ending::Returns, "returns"), (Ending::Unwinds, "unwinds"), (Ending::Never, "never returns")];
            let name = |run: &Run, lane: usize| {
                endings
                    .iter()
                    .find(|(ending, _)| printer.settle(run.lanes[lane].ending) == ending.term(replay.stage.g))
                    .map_or("", |row| row.1)
                    .into()
            };
            rows.extend(pair("ends", by_lane(&name)));
            Mismatch::Effects
        }
        About::EventCount | About::Call(..) | About::Argument(..) => {
            let position = match first.about {
                About::Call(position) | About::Argument(position) => {
                    printer.number(replay.source.lanes[first.lane].events[position].index)
                }
                _ => runs.iter().map(|run| printer.number(run.lanes[first.lane].history.events)).min().unwrap_or(0),
            };
            rows.extend(pair(
                &format!("effect {}", position + 1),
                by_lane(&|run, lane| printer.event(&run.lanes[lane], position)),
            ));
            Mismatch::Effects
        }
    }
}

/// Values are matched by name, which passes keep for those that keep their meaning.
fn first_differing_value(replay: &Replay, printer: &Printer) -> Vec<Row> {
    let scene = replay.stage.scene;
    let name = |side: Side, computed: &Computed| {
        let inst = &computed.function.insts[computed.inst];
        let is_shown =
            std::ptr::eq(computed.function, scene.program(side).function) && inst.ty.address_space().is_none();
        inst.name
            .clone()
            .filter(|_| is_shown && printer.settle(computed.guard) == TRUE)
            .map(|name| (name, inst.ty.clone()))
    };
    let first_values = |side: Side, run: &'_ Run| {
        let mut values: FxHashMap<_, usize> = FxHashMap::default();
        for (position, computed) in run.values.iter().enumerate().take(2000) {
            if let Some(name) = name(side, computed) {
                values.entry((name, computed.lane)).or_insert(position);
            }
        }
        values
    };
    let (ours, theirs) = (first_values(Side::Source, replay.source), first_values(Side::Target, replay.target));
    let differs = |&(key, &position): &(_, &usize)| {
        let pairs = ours
            .get(key)
            .into_iter()
            .flat_map(|&own| replay.source.values[own].value.iter().zip(&replay.target.values[position].value));
        let g = replay.stage.g;
        let is_open = |term: Term| g.has_variable(term);
        pairs.into_iter().any(|(a, b)| {
            !is_open(a.bits)
                && a.poison == FALSE
                && (printer.settle(b.poison) == TRUE || printer.settle(b.bits) != a.bits)
        })
    };
    let Some((((name, ty), _), &position)) = theirs.iter().filter(differs).min_by_key(|(_, position)| **position)
    else {
        return Vec::new();
    };
    let cells = |values: &FxHashMap<_, usize>, run: &Run| {
        printer.cells(|lane| {
            values
                .get(&((name.clone(), ty.clone()), lane))
                .map_or("-".into(), |&at| printer.value(ty, &run.values[at].kinds, &run.values[at].value))
        })
    };
    let computed = &replay.target.values[position];
    let label =
        FunctionPrinter::new(scene.program(Side::Target).module, computed.function).value(&computed.inst.into());
    pair(&label, [cells(&ours, replay.source), cells(&theirs, replay.target)]).into()
}
