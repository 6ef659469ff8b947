//! Mutants that remove a call standing as a statement.

use std::collections::HashSet;
use std::ops::Range;

use adequacy_model::Operator;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, Ident, Local, Pat, PatIdent};

use super::Call;
use crate::instrument::SiteId;
use crate::instrument::body::{Body, Use};
use crate::instrument::expressions::is_panic;
use crate::source::{bytes, mentions, one_line};

impl Body<'_, '_> {
    pub fn expression_statement(&mut self, expr: &Expr, statement: Range<usize>, last: bool) {
        self.removable(expr, statement, "", last);
    }

    /// Evaluates an expression of type `()` at the end of a block or arm.
    pub fn mutate_final_call(&mut self, expr: &Expr, after_locals: bool) {
        let site = self.removable(expr, bytes(expr), "()", false);
        // Behind a switch they would be dropped before the block's variables, not after.
        if site.is_some() && after_locals && has_temporaries(expr) {
            self.adjust(site, |site| site.forms = 0);
        }
    }

    fn removable(
        &mut self,
        expr: &Expr,
        removed: Range<usize>,
        nothing: &str,
        ends_block: bool,
    ) -> Option<SiteId> {
        if !is_call(expr) {
            self.evaluate(expr, Use::Value);
            return None;
        }
        let call = bytes(expr);
        let site = self.edit(Operator::VoidMethodCalls, removed, |body| {
            // A call that never runs still settles a variable's type, and what a closure captures.
            match body.captures
                || mentions(expr.to_token_stream(), &|word| body.untyped.contains(word))
            {
                true => format!("if false {{ {}; }}", body.text(call.clone())),
                false => nothing.to_owned(),
            }
        });
        let is_macro = matches!(expr, Expr::Macro(_));
        self.adjust(site, |site| site.call = Some(Call { is_macro, ends_block }));
        // In parentheses, a macro that declares something is an error, not a change of scope.
        self.insert(site, call.start, "if !__adequacy::on(§) { (");
        self.evaluate(expr, Use::Value);
        self.insert(site, call.end, "); }");
        site
    }

    pub fn note_untyped(&mut self, local: &Local) {
        let typed = match (&local.pat, local.init.as_ref().map(|init| &*init.expr)) {
            (Pat::Type(typed), _) => !mentions(typed.ty.to_token_stream(), &|word| word == "_"),
            (_, Some(Expr::Call(call))) => one_line(&call.func).starts_with("String ::"),
            (_, init) => matches!(init, Some(Expr::Lit(_))),
        };
        if !typed {
            Bindings(&mut self.untyped).visit_pat(&local.pat);
        }
    }
}

fn is_call(expr: &Expr) -> bool {
    match expr {
        Expr::Call(_) | Expr::MethodCall(_) => true,
        Expr::Macro(call) => !is_panic(&call.mac) && !call.mac.path.is_ident("include"),
        Expr::Try(attempt) => is_call(&attempt.expr),
        Expr::Await(wait) => is_call(&wait.base),
        _ => false,
    }
}

struct Bindings<'a>(&'a mut HashSet<Ident>);

impl<'ast> Visit<'ast> for Bindings<'_> {
    fn visit_pat_ident(&mut self, binding: &'ast PatIdent) {
        self.0.insert(binding.ident.clone());
    }
}

fn has_temporaries(expr: &Expr) -> bool {
    let mut temporaries = Temporaries(false);
    temporaries.visit_expr(expr);
    temporaries.0
}

/// Finds a value that is computed and then only borrowed, and so dropped at the statement's end.
struct Temporaries(bool);

impl<'ast> Visit<'ast> for Temporaries {
    fn visit_expr(&mut self, expr: &'ast Expr) {
        let borrowed = match expr {
            Expr::MethodCall(call) => Some(&*call.receiver),
            Expr::Reference(reference) => Some(&*reference.expr),
            Expr::Field(field) => Some(&*field.base),
            _ => None,
        };
        self.0 |= borrowed.is_some_and(|value| is_call(value) || matches!(value, Expr::Struct(_)));
        visit::visit_expr(self, expr);
    }
}
