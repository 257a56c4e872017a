//! Where a panic says that it happened.

use super::Lowering;
use crate::mir::{MacroSite, Site};
use crate::source::Id;
use crate::types::body::{self as checked, Expansion};

impl Lowering<'_, '_> {
    #[inline]
    pub(super) fn site_of(&mut self, expr: checked::ExprId) -> Site {
        let body = self.source.body;
        match body[expr].span.start {
            _ if self.source.keeps_site => self.site,
            0 => self.site,
            offset if body.origins.is_empty() => Site::offset(offset),
            offset => self.site_in(offset, body.origin(expr)),
        }
    }

    fn site_in(&mut self, offset: u32, origin: Option<Id<Expansion>>) -> Site {
        let Some(origin) = origin else { return Site::offset(offset) };
        let used_at = self.source.macro_uses.get(&origin).copied().unwrap_or_else(|| {
            let Expansion { used_at, within } = self.source.body[origin];
            let site = self.site_in(used_at.start, within);
            self.source.macro_uses.insert(origin, site);
            site
        });
        Site::in_macro(self.builder.program.add_macro_site(MacroSite { offset, used_at }))
    }

    /// A site for code that outlives this call, and so cannot blame its caller.
    pub(super) fn lasting_site(&mut self, expr: checked::ExprId) -> Site {
        match self.site {
            Site::CALLER => Site::offset(self.source.body[expr].span.start),
            site => site,
        }
    }
}
