//! The entities at the top level of a module.

use super::Printer;
use super::names::{Local, LocalNames};
use crate::{Alias, Function, GlobalProperties, Linkage, Module, Name, Text, Variable};
use std::fmt;

impl<'a> Printer<'a> {
    pub(super) fn module(mut self, module: &'a Module, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let globals = module.variables.keys().chain(module.aliases.keys()).chain(module.functions.keys());
        self.global_numbers = globals.filter(|name| name.number().is_some()).zip(0..).collect();
        self.groups = Some(Default::default());
        let mut output = Output { f, is_empty: true };

        let header = [
            ("source_filename = ", &module.source_filename),
            ("target datalayout = ", &module.data_layout),
            ("target triple = ", &module.triple),
        ];
        let header = header.into_iter().filter_map(|(key, text)| Some((key, text.as_ref()?)));
        let header = header.chain(module.inline_asm.iter().map(|line| ("module asm ", line)));
        output.section(&mut self, header, |printer, (key, text)| _ = printer.put(key).quoted(text).put("\n"))?;
        output.section(&mut self, &module.types, |printer, (name, body)| {
            printer.put("%").put(name.as_str()).put(" = type ");
            match body {
                Some(body) => printer.then_ty(body).put("\n"),
                None => printer.put("opaque\n"),
            };
        })?;
        output.section(&mut self, &module.comdats, |printer, (name, selection)| {
            printer.put("$").put(name.as_str()).put(" = comdat ").put(selection).put("\n");
        })?;
        output.section(&mut self, &module.variables, |printer, (name, variable)| printer.variable(name, variable))?;
        output.section(&mut self, &module.aliases, |printer, (name, alias)| printer.alias(name, alias))?;
        for function in module.functions.values() {
            output.section(&mut self, [function], Self::function)?;
        }
        let groups = self.groups.take().unwrap_or_default();
        output.section(&mut self, groups.iter().enumerate(), |printer, (number, attrs)| {
            printer.group_definition(number, attrs)
        })?;
        output.section(&mut self, &module.named_metadata, |printer, (name, entries)| {
            printer
                .put("!")
                .put(name)
                .put(" = !{")
                .list(entries, |printer, entry| printer.metadata(None, entry))
                .put("}\n");
        })?;
        output.section(&mut self, &module.metadata, |printer, (id, node)| {
            printer.put("!").number(id.0).put(" = ").node(None, node);
            printer.put("\n");
        })
    }

    fn leading_properties(&mut self, properties: &GlobalProperties) -> &mut Self {
        if properties.linkage != Linkage::External {
            self.put(" ").display(properties.linkage);
        }
        properties.keywords.iter().fold(self, |printer, keyword| printer.put(" ").put(keyword))
    }

    fn unnamed_addr(&mut self, properties: &GlobalProperties) -> &mut Self {
        properties.unnamed_addr.iter().fold(self, |printer, keyword| printer.put(" ").display(keyword))
    }

    fn given_address_space(&mut self, properties: &GlobalProperties) -> &mut Self {
        properties.address_space.into_iter().fold(self, Self::address_space)
    }

    fn trailing_properties(&mut self, properties: &GlobalProperties, separator: &str) -> &mut Self {
        self.text_clause(separator, "section ", &properties.section);
        self.text_clause(separator, "partition ", &properties.partition);
        if let Some(comdat) = &properties.comdat {
            self.put(separator).put("comdat($").put(comdat.as_str()).put(")");
        }
        properties.align.into_iter().fold(self, |printer, align| printer.put(separator).put("align ").number(align))
    }

    fn text_clause(&mut self, separator: &str, keyword: &str, text: &Option<Text>) {
        if let Some(text) = text {
            self.put(separator).put(keyword).quoted(text);
        }
    }

    fn variable(&mut self, name: &Name, variable: &Variable) {
        let properties = &variable.properties;
        let is_external = variable.initializer.is_none() && properties.linkage == Linkage::External;
        self.global_name(name).put(if is_external { " = external" } else { " =" });
        self.leading_properties(properties).unnamed_addr(properties).given_address_space(properties);
        self.put(if variable.externally_initialized { " externally_initialized" } else { "" });
        self.put(if variable.constant { " constant " } else { " global " }).ty(&variable.ty);
        if let Some(initializer) = &variable.initializer {
            self.put(" ").constant(initializer);
        }
        self.trailing_properties(properties, ", ");
        variable.clauses.iter().for_each(|clause| _ = self.put(", ").put(clause));
        self.attachments(&variable.metadata, ", ");
        self.attrs_or_group(&variable.attrs).put("\n");
    }

    fn alias(&mut self, name: &Name, alias: &Alias) {
        self.global_name(name).put(" =").leading_properties(&alias.properties).unnamed_addr(&alias.properties);
        self.put(if alias.ifunc { " ifunc " } else { " alias " })
            .then_ty(&alias.ty)
            .put(", ")
            .typed_constant(&alias.target);
        self.trailing_properties(&alias.properties, ", ").attachments(&alias.metadata, ", ");
        self.put("\n");
    }

    pub(super) fn function(&mut self, function: &Function) {
        let names = LocalNames::new(function);
        self.function_header(&names);
        if function.is_declaration() {
            self.put("\n");
            return;
        }
        self.attachments(&function.metadata, " ");
        self.put(" {\n");
        for (position, &block) in function.order.iter().enumerate() {
            self.put(if position > 0 { "\n" } else { "" });
            if position > 0 || !matches!(names.blocks[block], Local::Number(_)) {
                self.local(&names.blocks[block]).put(":\n");
            }
            for &id in &function.blocks[block].insts {
                for record in &function.insts[id].debug_records {
                    self.put("    #").put(&record.kind).put("(");
                    self.list(&record.operands, |printer, operand| printer.metadata(Some(&names), operand)).put(")\n");
                }
                self.put("  ").inst(&names, id);
                self.put("\n");
            }
        }
        self.put("}\n");
    }

    fn function_header(&mut self, names: &LocalNames) {
        let function = names.function;
        let properties = &function.properties;
        if function.is_declaration() {
            self.put("declare").attachments(&function.metadata, " ");
        } else {
            self.put("define");
        }
        self.leading_properties(properties)
            .calling_convention(&function.calling_convention)
            .attrs(&function.result_attrs);
        self.put(" ").then_ty(&function.result).put(" ").global_name(&function.name).put("(");
        self.list(function.params.iter().zip(&names.params), |printer, (param, name)| {
            printer.then_ty(&param.ty).attrs(&param.attrs);
            if !(function.is_declaration() && matches!(name, Local::Number(_))) {
                printer.put(" %").local(name);
            }
        });
        self.close_parameters(function.variadic, function.params.len());
        self.unnamed_addr(properties).given_address_space(properties).attrs_or_group(&function.attrs);
        self.trailing_properties(properties, " ").text_clause(" ", "gc ", &function.gc);
        for (keyword, constant) in [
            (" prefix ", &function.prefix),
            (" prologue ", &function.prologue),
            (" personality ", &function.personality),
        ] {
            constant.iter().for_each(|constant| self.put(keyword).typed_constant(constant));
        }
    }
}

/// Passes text on entity by entity, so that a large module is never held as one string.
struct Output<'a, 'b> {
    f: &'a mut fmt::Formatter<'b>,
    is_empty: bool,
}

impl Output<'_, '_> {
    /// Prints the entities, after a blank line if any came before.
    fn section<'a, T>(
        &mut self,
        printer: &mut Printer<'a>,
        entities: impl IntoIterator<Item = T>,
        print: impl Fn(&mut Printer<'a>, T),
    ) -> fmt::Result {
        for (position, entity) in entities.into_iter().enumerate() {
            if position == 0 && !std::mem::take(&mut self.is_empty) {
                printer.put("\n");
            }
            print(printer, entity);
            self.f.write_str(&printer.out)?;
            printer.out.clear();
        }
        Ok(())
    }
}
