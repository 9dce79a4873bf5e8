use super::operations::{alignment, pointer, same};
use super::types::is_value_type;
use super::{Check, Verifier, VerifyError, at};
use crate::{Alias, Constant, DataLayout, Function, GlobalProperties, Linkage, Name, Type, Variable};
use rustc_hash::FxHashMap;

impl<'a> Verifier<'a> {
    /// Everything but the functions.
    pub(super) fn globals(&mut self) -> Result<(), VerifyError> {
        let module = self.module;
        self.definitions().map_err(|message| VerifyError { global: None, line: 0, message })?;
        for (name, variable) in &module.variables {
            self.variable(name, variable).map_err(at(name, variable.line))?;
        }
        let mut origins = FxHashMap::default();
        for (name, alias) in &module.aliases {
            self.alias(name, alias, &mut origins).map_err(at(name, alias.line))?;
        }
        Ok(())
    }

    fn definitions(&mut self) -> Check {
        let module = self.module;
        DataLayout::of(module).map_err(|error| error.to_string())?;
        for name in module.types.keys() {
            self.ty(&Type::Named(name.clone())).map_err(|message| format!("in %{name}: {message}"))?;
        }
        for (id, node) in &module.metadata {
            self.node(node, None).map_err(|message| format!("in !{}: {message}", id.0))?;
        }
        for (name, function) in &module.functions {
            require!(*name == function.name, "@{} is listed as @{name}", function.name);
        }
        module.named_metadata.iter().flat_map(|(_, entries)| entries).try_for_each(|entry| self.metadata(entry, None))
    }

    fn properties(&self, properties: &GlobalProperties, is_declaration: bool) -> Check {
        let linkage = properties.linkage;
        match is_declaration {
            true => require!(
                matches!(linkage, Linkage::External | Linkage::ExternWeak),
                "a declaration cannot be `{linkage}`"
            ),
            false => require!(linkage != Linkage::ExternWeak, "a definition cannot be `{linkage}`"),
        }
        if let Some(comdat) = &properties.comdat {
            require!(self.module.comdats.contains_key(comdat), "the comdat ${comdat} is not defined");
            require!(!is_declaration, "a declaration cannot be in a comdat");
        }
        let is_restricted = properties.keywords.iter().any(|keyword| keyword == "hidden" || keyword == "protected");
        require!(!(linkage.is_local() && is_restricted), "a `{linkage}` symbol must have default visibility");
        alignment(properties.align)
    }

    fn variable(&mut self, name: &Name, variable: &Variable) -> Check {
        let ty = &variable.ty;
        require!(!self.module.functions.contains_key(name), "a function has the same name");
        require!(is_value_type(ty) && *ty != Type::Token, "a variable cannot have type {ty}");
        self.ty(ty)?;
        self.properties(&variable.properties, variable.initializer.is_none())?;
        if let Some(initializer) = &variable.initializer {
            self.constant(initializer).and(same(initializer.ty(), ty, "the initializer"))?;
        }
        self.attachments(&variable.metadata)
    }

    /// `origins` holds, for each alias passed so far, the one from which it was reached.
    fn alias(&mut self, name: &'a Name, alias: &'a Alias, origins: &mut FxHashMap<&'a Name, &'a Name>) -> Check {
        let module = self.module;
        require!(
            !module.functions.contains_key(name) && !module.variables.contains_key(name),
            "another global has the same name"
        );
        self.ty(&alias.ty).and(self.constant(&alias.target)).and(pointer(alias.target.ty()))?;
        self.properties(&alias.properties, false).and(self.attachments(&alias.metadata))?;
        let mut next = Some(name);
        while let Some((link, alias)) = next.and_then(|link| module.aliases.get_key_value(link)) {
            if let Some(origin) = origins.insert(link, name) {
                require!(origin != name, "the alias leads into a cycle");
                break;
            }
            next = base_symbol(&alias.target).filter(|_| !alias.ifunc);
        }
        Ok(())
    }

    pub(super) fn function_header(&mut self, function: &Function) -> Check {
        let Function { result, params, properties, .. } = function;
        self.properties(properties, function.is_declaration())?;
        require!(
            !matches!(properties.linkage, Linkage::Common | Linkage::Appending),
            "a function cannot be `{}`",
            properties.linkage
        );
        let is_intrinsic = function.name.is_intrinsic();
        require!(!is_intrinsic || function.is_declaration(), "an intrinsic cannot be defined");
        let is_passable = |ty: &Type| is_value_type(ty) && (is_intrinsic || *ty != Type::Token);
        require!(*result == Type::Void || is_passable(result), "a function cannot return {result}");
        self.ty(result)?;
        for ty in params.iter().map(|param| &param.ty) {
            let is_allowed = is_passable(ty) || *ty == Type::Label || *ty == Type::Metadata && is_intrinsic;
            require!(is_allowed, "a parameter cannot have type {ty}");
            self.ty(ty)?;
        }
        if let Some(convention @ ("spir_kernel" | "amdgpu_kernel")) = function.calling_convention.as_deref() {
            require!(
                *result == Type::Void && !function.variadic,
                "a `{convention}` function must return void and not be variadic"
            );
        }
        self.signature_attrs(
            &function.attrs,
            (result, &function.result_attrs),
            params.iter().map(|param| (&param.ty, &param.attrs)),
        )?;
        require!(!function.attrs.has("optnone") || function.attrs.has("noinline"), "`optnone` needs `noinline`");
        [&function.prefix, &function.prologue, &function.personality]
            .into_iter()
            .flatten()
            .try_for_each(|constant| self.constant(constant))?;
        self.attachments(&function.metadata)
    }
}

fn base_symbol(address: &Constant) -> Option<&Name> {
    address.symbol().or_else(|| address.parts().iter().find_map(base_symbol))
}
