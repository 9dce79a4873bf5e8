//! The entities at the top level of a module.

use super::cursor::fail;
use super::finish::Holder;
use super::lexer::{Kind, Token};
use super::{Parsed, Reader};
use crate::{
    Alias, Constant, ConstantKind, DataLayout, Function, GlobalProperties, Linkage, Module, Name, Op, Param, Type,
    Variable,
};

impl<'a> Reader<'a> {
    pub(super) fn module(mut self) -> Parsed<Module> {
        while self.token.kind != Kind::End {
            self.entity()?;
        }
        self.finish()
    }

    fn entity(&mut self) -> Parsed<()> {
        match self.token.kind {
            Kind::Local | Kind::Global | Kind::Comdat => {
                let name = self.advance();
                self.require(b'=')?;
                match name.kind {
                    Kind::Local => self.type_definition(name),
                    Kind::Global => self.variable_or_alias(name),
                    _ => self.comdat_definition(name),
                }
            }
            Kind::Punctuation(b'!') => self.metadata_definition(),
            Kind::MetadataName => self.named_metadata(),
            Kind::Punctuation(b'^') => self.skip_summary_entry(),
            _ => match self.word() {
                "define" | "declare" => self.function(),
                "uselistorder" | "uselistorder_bb" => self.skip_use_list_order(),
                _ if self.eat_word("attributes") => self.attribute_group(),
                _ if self.eat_word("target") => self.target(),
                _ if self.eat_word("source_filename") => {
                    self.require(b'=')?;
                    self.text().map(|name| self.module.source_filename = Some(name))
                }
                _ if self.eat_word("module") => {
                    self.require_word("asm")?;
                    self.text().map(|line| self.module.inline_asm.push(line))
                }
                _ => self.expected("a definition or a declaration"),
            },
        }
    }

    fn target(&mut self) -> Parsed<()> {
        let is_triple = self.eat_word("triple");
        if !is_triple && !self.eat_word("datalayout") {
            return self.expected("`triple` or `datalayout`");
        }
        self.require(b'=')?;
        let (offset, text) = (self.token.offset, self.text()?);
        if is_triple {
            self.module.triple = Some(text);
        } else {
            self.module.data_layout = Some(text);
            self.layout = DataLayout::of(&self.module).or_else(|error| fail(offset, error.to_string()))?;
        }
        Ok(())
    }

    fn comdat_definition(&mut self, name: Token<'a>) -> Parsed<()> {
        self.require_word("comdat")?;
        let selection = self.expect(Kind::Word)?.text.into();
        match self.module.comdats.insert(name.name(), selection) {
            None => Ok(()),
            Some(_) => fail(name.offset, format!("${} is defined twice", name.text)),
        }
    }

    /// `^7 = kind: (...)` summarizes the module for a linker, and is derived from it.
    fn skip_summary_entry(&mut self) -> Parsed<()> {
        self.advance();
        self.expect(Kind::Integer)?;
        self.require(b'=')?;
        self.expect(Kind::Label)?;
        if self.eat_kind(Kind::Integer).is_some() { Ok(()) } else { self.raw_arguments().map(drop) }
    }

    /// The order of a value's uses in LLVM's memory has no meaning.
    pub(super) fn skip_use_list_order(&mut self) -> Parsed<()> {
        if self.advance().text == "uselistorder_bb" {
            [Kind::Global, Kind::Punctuation(b','), Kind::Local]
                .into_iter()
                .try_for_each(|kind| self.expect(kind).map(drop))?;
        } else if self.word() == "label" {
            self.label()?;
        } else {
            self.operand()?;
        }
        self.require(b',')?;
        self.require(b'{')?;
        self.list_until(b'}', Self::number::<u32>).map(drop)
    }

    fn new_global_name(&mut self, token: Token<'a>) -> Parsed<Name> {
        let name = if token.text == "\"\"" { Name::numbered(self.pending.next_global) } else { token.name() };
        if let Some(number) = name.number() {
            self.pending.next_global = number.saturating_add(1);
        }
        match self.module.global(&name) {
            None => Ok(name),
            Some(_) => fail(token.offset, format!("@{name} is defined twice")),
        }
    }

    /// The linkage and the keywords after it, and whether a linkage was written.
    fn leading_properties(&mut self) -> Parsed<(GlobalProperties, bool)> {
        let linkage = self.eat_keyword();
        let mut properties = GlobalProperties { linkage: linkage.unwrap_or_default(), ..Default::default() };
        while let word @ ("dso_local" | "dso_preemptable" | "default" | "hidden" | "protected" | "dllimport"
        | "dllexport" | "thread_local") = self.word()
        {
            self.advance();
            let keyword = if self.at(b'(') { format!("{word}({})", self.raw_arguments()?).into() } else { word.into() };
            properties.keywords.push(keyword);
        }
        Ok((properties, linkage.is_some()))
    }

    /// A section, partition, comdat or alignment, if one comes next.
    fn trailing_property(&mut self, name: &Name, properties: &mut GlobalProperties) -> Parsed<bool> {
        let offset = self.token.offset;
        if let Some(section) = self.text_after("section")? {
            properties.section = Some(section);
        } else if let Some(partition) = self.text_after("partition")? {
            properties.partition = Some(partition);
        } else if self.eat_word("align") {
            properties.align = Some(self.number()?);
        } else if self.eat_word("comdat") {
            let named = self.at(b'(').then(|| self.parenthesized(|reader| reader.expect(Kind::Comdat))).transpose()?;
            let comdat = named.map_or_else(|| name.clone(), Token::name);
            self.pending.comdats.push((comdat.clone(), offset));
            properties.comdat = Some(comdat);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn variable_or_alias(&mut self, token: Token<'a>) -> Parsed<()> {
        let name = self.new_global_name(token)?;
        let (mut properties, has_linkage) = self.leading_properties()?;
        properties.unnamed_addr = self.eat_keyword();
        if matches!(self.word(), "alias" | "ifunc") {
            return self.alias(name, properties, token.line);
        }
        properties.address_space = self.address_space()?;
        let externally_initialized = self.eat_word("externally_initialized");
        let constant = self.eat_word("constant");
        if !constant && !self.eat_word("global") {
            return self.expected("`global` or `constant`");
        }
        let ty = self.ty()?;
        let is_declaration = has_linkage && matches!(properties.linkage, Linkage::External | Linkage::ExternWeak);
        let initializer = (!is_declaration).then(|| self.constant(&ty)).transpose()?;
        let (mut clauses, mut metadata) = (Vec::new(), Vec::new());
        while self.eat(b',') {
            if self.token.kind == Kind::MetadataName {
                metadata.push(self.attachment()?);
            } else if !self.trailing_property(&name, &mut properties)? {
                let word = self.expect(Kind::Word)?.text;
                let argument = if word == "code_model" { Some(self.expect(Kind::String)?.text) } else { None };
                clauses.push(argument.map_or(word.into(), |text| format!("{word} {text}").into()));
            }
        }
        let (attrs, groups) = self.attrs_with_groups()?;
        self.await_groups(Holder::Variable(self.module.variables.len()), groups);
        let line = token.line;
        let variable =
            Variable { properties, ty, constant, externally_initialized, initializer, clauses, attrs, metadata, line };
        self.module.variables.insert(name, variable);
        Ok(())
    }

    fn alias(&mut self, name: Name, mut properties: GlobalProperties, line: u32) -> Parsed<()> {
        let ifunc = self.advance().text == "ifunc";
        let ty = self.ty()?;
        self.require(b',')?;
        let target = match self.word() {
            "bitcast" | "getelementptr" | "addrspacecast" | "inttoptr" => {
                let (expr, cast_to) = self.expression()?;
                let space = expr.operands.first().filter(|_| matches!(expr.op, Op::GetElementPtr(_)));
                let space = space.and_then(|base| base.ty().address_space()).unwrap_or(0);
                Constant::new(cast_to.unwrap_or_else(|| self.pointer_to(&ty, space)), ConstantKind::Expr(expr))
            }
            _ => self.typed_constant()?,
        };
        properties.address_space = target.ty().address_space();
        let mut metadata = Vec::new();
        while self.eat(b',') {
            if !self.trailing_property(&name, &mut properties)? {
                metadata.push(self.attachment()?);
            }
        }
        self.module.aliases.insert(name, Alias { properties, ifunc, ty, target, metadata, line });
        Ok(())
    }

    fn function(&mut self) -> Parsed<()> {
        let keyword = self.advance();
        let mut function = Function::new(Name::numbered(0), Type::Void, []);
        function.line = keyword.line;
        self.function_attachments(&mut function)?;
        (function.properties, _) = self.leading_properties()?;
        function.calling_convention = self.calling_convention()?;
        function.result_attrs = self.attrs()?;
        function.result = self.ty()?;
        let token = self.expect(Kind::Global)?;
        function.name = self.new_global_name(token)?;

        let mut params = Vec::new();
        self.require(b'(')?;
        function.variadic = self.parameters(|reader| {
            let (ty, attrs) = (reader.ty()?, reader.attrs()?);
            let token = reader.eat_kind(Kind::Local);
            params.push(Param { name: reader.define_param(token, &ty)?, ty, attrs });
            Ok(())
        })?;
        params.shrink_to_fit();
        function.params = params;

        function.properties.unnamed_addr = self.eat_keyword();
        function.properties.address_space = self.address_space()?;
        let groups;
        (function.attrs, groups) = self.attrs_with_groups()?;
        self.await_groups(Holder::Function(self.module.functions.len()), groups);
        while self.trailing_property(&function.name, &mut function.properties)? {}
        function.gc = self.text_after("gc")?;
        for (word, slot) in [
            ("prefix", &mut function.prefix),
            ("prologue", &mut function.prologue),
            ("personality", &mut function.personality),
        ] {
            *slot = self.eat_word(word).then(|| self.typed_constant()).transpose()?;
        }
        if keyword.text == "define" {
            self.function_attachments(&mut function)?;
            self.function_body(&mut function)?;
        }
        self.body.clear();
        self.module.add_function(function);
        Ok(())
    }

    fn function_attachments(&mut self, function: &mut Function) -> Parsed<()> {
        while self.token.kind == Kind::MetadataName {
            function.metadata.push(self.attachment()?);
        }
        Ok(())
    }
}
