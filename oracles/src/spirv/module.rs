//! Lifts a whole module, and links it to the source's globals.
//!
//! SPIR-V says nothing about an imported function or variable beyond its type, nor about calling conventions. Both
//! sides run in one environment, so the lifted module takes those facts from the source.

use super::annotations::Annotations;
use super::binary::{Binary, Definition, Id, Instruction};
use super::emit::{Emitter, Reading};
use super::function::Body;
use super::memory::alignment;
use super::problem::{Lifted, Problem, ill_formed, unsupported, unsupported_kind};
use super::scope::{Entry, Scope};
use lockstep_ir::{
    Access, Attr, Attrs, Constant, ConstantKind, Function, GlobalProperties, Linkage, MemoryEffects, Module, Name,
    Param, Type, Variable,
};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, FunctionControl, FunctionParameterAttribute, LinkageType, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

const CONSTANT_SPACE: u32 = 2;

#[derive(Debug, Default)]
pub(super) struct LiftedModule {
    pub module: Module,
    /// The functions that could not be lifted. Those with a signature are declared.
    pub problems: FxHashMap<Name, Problem>,
    /// For each function, the operations that were given LLVM's result where SPIR-V allows others too.
    pub assumed: FxHashMap<Name, BTreeSet<String>>,
    pub imports: FxHashSet<Name>,
}

/// Fails if something affects every function.
pub(super) fn lift(binary: &Binary, source: &Module, reading: Reading) -> Lifted<LiftedModule> {
    if let Some(opcode) = binary.unknown_opcode {
        return Err(unsupported(format_args!("the opcode {opcode}")));
    }
    let pointer_bits = binary.pointer_bits();
    let pointer_bits = pointer_bits.ok_or_else(|| unsupported(format_args!("{:?} addressing", binary.addressing)))?;
    let undefined = if reading == Reading::Poison { ConstantKind::Poison } else { ConstantKind::Undef };
    let mut scope = Scope::new(Annotations::of(binary)?, pointer_bits, undefined);
    let module = Module {
        data_layout: source.data_layout.clone(),
        triple: source.triple.clone(),
        types: source.types.clone(),
        ..Module::default()
    };
    let mut lifted = LiftedModule { module, ..LiftedModule::default() };

    for inst in &binary.preamble {
        if inst.op == Op::Variable {
            let entry = lifted.variable(&scope, inst, source);
            scope.insert(inst.id, entry.map_err(|problem| problem.at(inst.number)));
        } else {
            scope.define(inst);
        }
    }
    for inst in binary.preamble.iter().filter(|inst| matches!(inst.op, Op::ExecutionMode | Op::ExecutionModeId)) {
        check_execution_mode(&scope, inst).map_err(|problem| problem.at(inst.number))?;
    }
    for definition in &binary.functions {
        let Instruction { id, ty, number, .. } = definition.header;
        let name = scope.annotations.symbols[&id].clone();
        let declared = declare(&scope, definition, &name, source).map_err(|problem| problem.at(number));
        let address = Entry::Constant { value: Constant::global(name.clone(), 0), ty };
        scope.insert(id, declared.as_ref().map(|_| address).map_err(Clone::clone));
        if definition.body.is_empty() {
            lifted.imports.insert(name.clone());
        }
        match declared {
            Ok(function) => lifted.module.add_function(function),
            Err(problem) => _ = lifted.problems.insert(name, problem),
        }
    }
    for definition in binary.functions.iter().filter(|definition| !definition.body.is_empty()) {
        lifted.define(&scope, definition, reading);
    }
    Ok(lifted)
}

impl LiftedModule {
    fn variable(&mut self, scope: &Scope, inst: &Instruction, source: &Module) -> Lifted<Entry> {
        use Decoration::{Alignment, LinkageAttributes};
        let annotations = &scope.annotations;
        annotations.expect_only(inst.id, &[LinkageAttributes, Decoration::Constant, Alignment, Decoration::BuiltIn])?;
        let name = annotations.symbols[&inst.id].clone();
        let original = source.variables.get(&name);
        // A source that names the variable itself reads it as any other.
        if let Some(number) = annotations.literal(inst.id, Decoration::BuiltIn).filter(|_| original.is_none()) {
            let kind =
                BuiltIn::from_u32(number).ok_or_else(|| unsupported_kind::<BuiltIn>("built-in", None, number))?;
            return Ok(Entry::BuiltIn(kind, inst.ty));
        }
        let (ty, space) = (scope.pointee(inst.ty)?, scope.ty(inst.ty)?.address_space().unwrap_or(0));
        let constant = annotations.has(inst.id, Decoration::Constant) || space == CONSTANT_SPACE;
        let initializer = match inst.operands.get(1) {
            Some(&id) => Some(scope.constant(id)?.0),
            None if is_import(annotations, inst.id) => None,
            None => {
                let was_poison = |variable: &Variable| variable.initializer == Some(Constant::poison(ty.clone()));
                let kind = if original.is_some_and(was_poison) { ConstantKind::Poison } else { ConstantKind::Undef };
                Some(Constant::new(ty.clone(), kind))
            }
        };
        let mut properties = match original {
            Some(original) => GlobalProperties { comdat: None, ..original.properties.clone() },
            None if constant && initializer.is_some() => {
                GlobalProperties { linkage: Linkage::Private, ..GlobalProperties::default() }
            }
            None => return Err(unsupported(format_args!("a variable (%{}) that the source has no name for", inst.id))),
        };
        properties.address_space = Some(space);
        properties.align = annotations.literal(inst.id, Alignment).map(alignment).transpose()?.or(properties.align);
        if initializer.is_none() {
            properties.linkage = Linkage::External;
        }
        let variable = Variable {
            properties,
            ty,
            constant: original
                .map_or(constant, |original| original.constant || annotations.has(inst.id, Decoration::Constant)),
            externally_initialized: original.is_some_and(|original| original.externally_initialized),
            initializer,
            clauses: Vec::new(),
            attrs: Attrs::default(),
            metadata: Vec::new(),
            line: inst.number,
        };
        self.module.variables.insert(name.clone(), variable);
        Ok(Entry::Constant { value: Constant::global(name, space), ty: inst.ty })
    }

    fn define(&mut self, scope: &Scope, definition: &Definition, reading: Reading) {
        let name = scope.annotations.symbols[&definition.header.id].clone();
        let Some(declaration) = self.module.functions.get(&name).cloned() else { return };
        match Body::lift(scope, definition, Emitter::new(&mut self.module, declaration, reading, scope.pointer_bits)) {
            Ok(Emitter { function, assumed, .. }) => {
                self.module.add_function(function);
                self.assumed.insert(name, assumed);
            }
            Err(problem) => _ = self.problems.insert(name, problem),
        }
    }
}

fn is_import(annotations: &Annotations, id: Id) -> bool {
    annotations
        .all(id, Decoration::LinkageAttributes)
        .any(|operands| operands.last() == Some(&(LinkageType::Import as u32)))
}

/// Refuses the modes that change what an instruction computes.
fn check_execution_mode(scope: &Scope, inst: &Instruction) -> Lifted<()> {
    use ExecutionMode::*;
    match ExecutionMode::from_u32(inst.word(1)?) {
        Some(
            ContractionOff | DenormPreserve | SignedZeroInfNanPreserve | RoundingModeRTE | MaximallyReconvergesKHR,
        )
        | Some(LocalSize | LocalSizeId | LocalSizeHint | LocalSizeHintId | VecTypeHint | Initializer | Finalizer)
        | Some(SubgroupSize | SubgroupsPerWorkgroup | SubgroupsPerWorkgroupId | MaxWorkgroupSizeINTEL) => Ok(()),
        Some(FPFastMathDefault) if scope.integer(inst.word(3)?)? == 0 => Ok(()),
        other => Err(unsupported_kind("execution mode", other, inst.word(1)?)),
    }
}

fn declare(scope: &Scope, definition: &Definition, name: &Name, source: &Module) -> Lifted<Function> {
    let header = &definition.header;
    scope.annotations.expect_only(header.id, &[Decoration::LinkageAttributes, Decoration::FuncParamAttr])?;
    let mut function = Function::new(name.clone(), scope.ty(header.ty)?, []);
    function.line = header.number;
    function.params = definition.params.iter().map(|param| parameter(scope, param)).collect::<Lifted<_>>()?;
    let original = source.functions.get(name);
    let convention = if scope.annotations.kernels.contains(&header.id) { "spir_kernel" } else { "spir_func" };
    function.calling_convention =
        original.map_or(Some(convention.into()), |original| original.calling_convention.clone());
    if definition.body.is_empty() {
        if let Some(original) = original.filter(|original| original.params.len() == function.params.len()) {
            (function.attrs, function.result_attrs) = (original.attrs.clone(), original.result_attrs.clone());
            function.params.iter_mut().zip(&original.params).for_each(|(own, theirs)| own.attrs = theirs.attrs.clone());
        }
        return Ok(function);
    }
    function.properties.linkage = original.map_or(Linkage::External, |original| original.properties.linkage);
    let control = FunctionControl::from_bits_retain(header.word(0)?);
    let promises = [(FunctionControl::CONST, Access::empty()), (FunctionControl::PURE, Access::READ)];
    let effects = promises.into_iter().find(|(bit, _)| control.contains(*bit));
    let effects = effects.map(|(_, access)| Attr::Memory(MemoryEffects::everywhere(access)));
    // String attributes describe the environment, such as its treatment of denormals.
    let inherited = original.iter().flat_map(|original| original.attrs.iter()).filter(|attr| match attr {
        Attr::Word(word) => word == "convergent" || word == "null_pointer_is_valid",
        other => matches!(other, Attr::String(..)),
    });
    function.attrs = inherited.cloned().chain(effects).collect();
    Ok(function)
}

fn parameter(scope: &Scope, inst: &Instruction) -> Lifted<Param> {
    use FunctionParameterAttribute::*;
    let annotations = &scope.annotations;
    // `Volatile` repeats a qualifier of the OpenCL source, whose accesses say so themselves.
    let handled = [Decoration::FuncParamAttr, Decoration::Alignment, Decoration::Restrict, Decoration::Volatile];
    annotations.expect_only(inst.id, &handled)?;
    let ty = scope.ty(inst.ty)?;
    if ty == Type::Void {
        return Err(ill_formed("a parameter is void"));
    }
    let word = |word: &str| Attr::Word(word.into());
    let mut attrs = Vec::new();
    for &number in annotations.all(inst.id, Decoration::FuncParamAttr).flatten() {
        attrs.push(match FunctionParameterAttribute::from_u32(number) {
            Some(Zext | Sext | Sret) => continue,
            Some(ByVal) => Attr::Typed("byval".into(), scope.pointee(inst.ty)?),
            Some(NoAlias) => word("noalias"),
            Some(NoCapture) => word("nocapture"),
            Some(NoWrite) => word("readonly"),
            Some(NoReadWrite) => word("readnone"),
            other => return Err(unsupported_kind("parameter attribute", other, number)),
        });
    }
    attrs.extend(annotations.has(inst.id, Decoration::Restrict).then(|| word("noalias")));
    attrs.extend(annotations.literal(inst.id, Decoration::Alignment).map(alignment).transpose()?.map(Attr::Align));
    Ok(Param { ty, attrs: attrs.into_iter().collect(), name: annotations.debug_names.get(&inst.id).cloned() })
}
