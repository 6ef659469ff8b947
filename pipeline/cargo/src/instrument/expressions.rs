//! Walks an expression: its operands in the order of evaluation, and its jumps and exits.

use std::mem;

use adequacy_engine::Node;
use syn::visit::Visit;
use syn::{BinOp, Expr, ExprBinary, ExprBreak, ExprReturn, Lifetime, Macro};

use super::body::{Body, Target, Use};
use crate::source::{bytes, is_named, unparenthesized};

impl Body<'_, '_> {
    pub fn expression(&mut self, expr: &Expr, used: Use) {
        match expr {
            // These hand their use on to the expressions that give their value.
            Expr::If(branch) => self.if_else(branch, used),
            Expr::Match(branch) => self.match_arms(branch, used),
            Expr::Unsafe(block) => self.block(&block.block, used),
            Expr::Block(block) if block.label.is_none() => self.block(&block.block, used),
            _ if used == Use::Returned && self.exits_at_values => self.exit_with(expr),
            _ if used == Use::Returned => self.mutate_returned(expr),
            _ if let Use::Unit { after_locals } = used => {
                self.mutate_final_call(expr, after_locals)
            }
            _ => self.evaluate(expr, used),
        }
    }

    pub fn evaluate(&mut self, expr: &Expr, used: Use) {
        match expr {
            Expr::If(_) | Expr::Match(_) | Expr::Unsafe(_) => self.expression(expr, used),
            Expr::Paren(paren) => {
                self.expression(&paren.expr, if used == Use::Cast { used } else { Use::Value });
            }
            Expr::Block(block) => {
                let label = block.label.as_ref();
                self.breakable(label, None, |body| body.block(&block.block, Use::Value));
            }
            Expr::Loop(repeat) => self.endless_loop(repeat),
            Expr::While(repeat) => self.while_loop(repeat),
            Expr::ForLoop(repeat) => self.for_loop(repeat),
            Expr::Try(attempt) => self.question_mark(attempt),
            Expr::Break(jump) => self.break_out(jump),
            Expr::Continue(jump) => self.continue_loop(jump.label.as_ref()),
            Expr::Return(jump) => self.return_early(jump),
            Expr::Macro(call) => self.macro_call(&call.mac, true),
            Expr::Const(block) => self.compile_time(&block.block),
            Expr::Closure(_) | Expr::Async(_) => {
                if self.reachable() {
                    self.walker.visit_expr(expr);
                }
                self.code();
            }
            Expr::Binary(binary) if is_lazy(binary) => {
                let [yes, no] = self.condition(expr, used);
                self.frontier = [yes, no].concat();
            }
            Expr::Binary(binary) => self.mutate_binary(binary, used),
            Expr::Unary(unary) => self.mutate_unary(unary, used),
            Expr::Cast(cast) => {
                self.expression(&cast.expr, Use::Cast);
                self.code();
            }
            Expr::Struct(literal) => {
                let fields: Vec<_> = literal.fields.iter().filter(|f| self.compiled(f)).collect();
                self.operands(
                    fields.iter().map(|field| &field.expr).chain(literal.rest.as_deref()),
                );
            }
            Expr::Array(array) => self.operands(&array.elems),
            Expr::Tuple(tuple) => self.operands(&tuple.elems),
            Expr::Call(call) => self.operands([&*call.func].into_iter().chain(&call.args)),
            Expr::MethodCall(call) => {
                self.operands([&*call.receiver].into_iter().chain(&call.args))
            }
            Expr::Assign(assign) => self.operands([&*assign.right, &*assign.left]),
            Expr::Index(index) => self.operands([&*index.expr, &*index.index]),
            Expr::Range(range) => {
                self.operands([&range.start, &range.end].into_iter().flatten().map(|e| &**e))
            }
            Expr::Await(syn::ExprAwait { base: inner, .. })
            | Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr: inner, .. })
            | Expr::Reference(syn::ExprReference { expr: inner, .. })
            | Expr::Repeat(syn::ExprRepeat { expr: inner, .. }) => self.operands([&**inner]),
            _ => self.code(),
        }
    }

    /// Evaluates operands, then what is done with them.
    pub fn operands<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>) {
        for operand in operands {
            if self.compiled(operand) {
                self.expression(operand, Use::Value);
            }
        }
        self.code();
    }

    pub fn macro_call(&mut self, call: &Macro, is_expression: bool) {
        self.walker.visit_macro(call);
        self.code();
        if is_panic(call) {
            let (exit, call) = (self.exit(), bytes(call));
            let [open, close] = if is_expression { ["({", "})"] } else { ["{", "}"] };
            self.probe(call.start, format!("{open} __frame.at({exit});"));
            self.probe(call.end, close);
        }
    }

    fn return_early(&mut self, jump: &ExprReturn) {
        let Some(value) = &jump.expr else {
            self.code();
            let exit = self.exit();
            return self.probe(bytes(jump).end, format!("__frame.at({exit})"));
        };
        if self.exits_at_values {
            self.expression(value, Use::Returned);
            self.exit();
        } else {
            self.exit_after(value, |body| body.expression(value, body.returns.usage()));
        }
    }

    fn exit_after(&mut self, value: &Expr, walk: impl FnOnce(&mut Self)) {
        self.probe(bytes(value).start, "__frame.exit(");
        walk(self);
        self.code();
        let exit = self.exit();
        self.probe(bytes(value).end, format!(", {exit})"));
    }

    /// Nothing may stand around a closure. Making one does not branch, so its exit comes first.
    fn exit_with(&mut self, value: &Expr) {
        if !only_makes_closures(value) {
            return self.exit_after(value, |body| body.mutate_returned(value));
        }
        self.code();
        let exit = self.advance(Node { probed: true, exit: true, ..Node::default() });
        self.probe(bytes(value).start, format!("{{ __frame.at({exit});"));
        self.walker.visit_expr(value);
        self.probe(bytes(value).end, "}");
        self.frontier.clear();
    }

    /// Walks a loop or labelled block, after which control also comes from its `break`s.
    pub fn breakable(
        &mut self,
        label: Option<&syn::Label>,
        head: Option<usize>,
        walk: impl FnOnce(&mut Self),
    ) {
        self.targets.push(Target {
            label: label.map(|label| label.name.clone()),
            head,
            breaks: vec![],
        });
        walk(self);
        self.frontier.extend(self.targets.pop().into_iter().flat_map(|target| target.breaks));
    }

    fn target(&mut self, label: Option<&Lifetime>) -> Option<&mut Target> {
        self.targets.iter_mut().rev().find(|target| match label {
            Some(label) => target.label.as_ref().is_some_and(|own| own.ident == label.ident),
            None => target.head.is_some(),
        })
    }

    fn break_out(&mut self, jump: &ExprBreak) {
        self.operands(jump.expr.as_deref());
        let from = mem::take(&mut self.frontier);
        if let Some(target) = self.target(jump.label.as_ref()) {
            target.breaks.extend(from);
        }
    }

    fn continue_loop(&mut self, label: Option<&Lifetime>) {
        self.code();
        let from = mem::take(&mut self.frontier);
        if let Some(head) = self.target(label).and_then(|target| target.head) {
            self.graph.link(&from, head);
        }
    }

    fn question_mark(&mut self, attempt: &syn::ExprTry) {
        let operand = bytes(&attempt.expr);
        self.probe(operand.start, "__frame.tried(");
        self.expression(&attempt.expr, Use::Value);
        let (first, [yes, _]) = self.fork(Node { probed: true, ..Node::default() });
        self.graph.node_mut(first + 1).exit = true;
        self.probe(operand.end, format!(", {first})"));
        self.frontier = yes;
    }
}

pub(super) fn is_lazy(binary: &ExprBinary) -> bool {
    matches!(binary.op, BinOp::And(_) | BinOp::Or(_))
}

pub(super) fn is_panic(call: &Macro) -> bool {
    is_named(&call.path, &["panic", "unreachable", "todo", "unimplemented"])
}

/// A closure, perhaps inside the likes of `Box::new` and `Some`.
fn only_makes_closures(expr: &Expr) -> bool {
    match unparenthesized(expr) {
        Expr::Closure(_) => true,
        Expr::Call(call) => {
            call.args.len() == 1
                && matches!(*call.func, Expr::Path(_))
                && only_makes_closures(&call.args[0])
        }
        Expr::Tuple(tuple) => {
            !tuple.elems.is_empty() && tuple.elems.iter().all(only_makes_closures)
        }
        _ => false,
    }
}
