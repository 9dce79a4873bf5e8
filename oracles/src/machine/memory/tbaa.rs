//! Type-based alias metadata, in its struct-path form.

use lockstep_ir::{MdNode, Metadata, Module};

/// No real type hierarchy is deeper, and a cycle must not hang.
const DEEPEST_TYPE: usize = 256;

#[derive(Clone, Copy)]
pub struct Tag<'a> {
    base: &'a MdNode,
    access: &'a MdNode,
    offset: u64,
    pub is_constant: bool,
}

impl PartialEq for Tag<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.base, other.base) && std::ptr::eq(self.access, other.access) && self.offset == other.offset
    }
}

impl<'a> Tag<'a> {
    /// None for the sized form, which no front end emits by default.
    pub fn read(module: &'a Module, metadata: &'a Metadata) -> Option<Self> {
        let node = module.node(metadata)?;
        let flag =
            |position: usize| node.operands.get(position).and_then(Metadata::as_u64).is_some_and(|flag| flag & 1 != 0);
        match node.operands.as_slice() {
            [Metadata::String(_), ..] => Some(Self { base: node, access: node, offset: 0, is_constant: flag(2) }),
            [base, access, offset, ..] => {
                let (base, access) = (module.node(base)?, module.node(access)?);
                let is_sized = base.operands.len() >= 3 && module.node(&base.operands[0]).is_some();
                (!is_sized).then_some(Self { base, access, offset: offset.as_u64()?, is_constant: flag(3) })
            }
            _ => None,
        }
    }

    pub fn may_alias(self, other: Self, module: &'a Module) -> bool {
        let ancestors = |node| {
            std::iter::successors(Some(node), |node: &&'a MdNode| module.node(node.operands.get(1)?)).take(DEEPEST_TYPE)
        };
        let Some(common) = ancestors(self.access).find(|&mine| ancestors(other.access).any(|theirs| mine == theirs))
        else {
            return true;
        };
        self.contains(other, common, module).or_else(|| other.contains(self, common, module)).unwrap_or(false)
    }

    /// If `inner` may be an access to a part of this one's object, whether it is to the same part.
    fn contains(self, inner: Self, common: &MdNode, module: &'a Module) -> Option<bool> {
        if self.access == self.base && self.access == common {
            return Some(true);
        }
        let (mut ty, mut offset) = (self.base, self.offset);
        for _ in 0..DEEPEST_TYPE {
            if ty == inner.base {
                return Some(offset == inner.offset || ty == self.access || inner.base == inner.access);
            }
            let fields = ty
                .operands
                .get(1..)?
                .chunks(2)
                .map(|field| (&field[0], field.get(1).and_then(Metadata::as_u64).unwrap_or(0)));
            let (field, start) = fields.take_while(|&(_, start)| start <= offset).last()?;
            (ty, offset) = (module.node(field)?, offset - start);
        }
        None
    }
}
