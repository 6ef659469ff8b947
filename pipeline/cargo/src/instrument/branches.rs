//! Walks conditions, matches and loops, giving each outcome a node.

use std::mem;

use adequacy_engine::{Node, NodeId};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Block, Expr, ExprForLoop, ExprIf, ExprLoop, ExprMatch, ExprWhile, Pat, UnOp};

use super::Owner;
use super::body::{Body, UNIT, Use};
use super::expressions::is_lazy;
use crate::source::{bytes, unparenthesized};

/// The frontiers where a condition is true and where it is false.
pub(super) type Outcomes = [Vec<NodeId>; 2];

const PROBED: Node = Node {
    probed: true,
    statement: None,
    line: None,
    outcome: false,
    code: false,
    exit: false,
    handler: false,
    copy_of: None,
};

impl Body<'_, '_> {
    /// Adds a test with two outcomes, which are the returned node and the one after it.
    pub fn fork(&mut self, outcome: Node) -> (NodeId, Outcomes) {
        self.code();
        self.decisions += 1;
        let from = mem::take(&mut self.frontier);
        let ids = [(); 2].map(|()| self.graph.add(&from, Node { outcome: true, ..outcome }));
        (ids[0], ids.map(|id| if from.is_empty() { vec![] } else { vec![id] }))
    }

    pub fn condition(&mut self, expr: &Expr, used: Use) -> Outcomes {
        match expr {
            Expr::Paren(paren) => self.condition(&paren.expr, Use::Value),
            Expr::Binary(binary) if is_lazy(binary) => {
                let goes_on = usize::from(matches!(binary.op, BinOp::Or(_)));
                let site = self.connective_site(binary, used);
                self.open_flips(site, bytes(binary).start, 2);
                let mut left = self.condition(&binary.left, Use::Operand);
                self.close_flip(site, bytes(&binary.left).end);
                self.open_flips(site, bytes(&binary.right).start, 1);
                self.frontier = mem::take(&mut left[goes_on]);
                let mut right = self.condition(&binary.right, Use::Operand);
                (0..2).for_each(|_| self.close_flip(site, bytes(&binary.right).end));
                right[1 - goes_on].append(&mut left[1 - goes_on]);
                right
            }
            // Over a leaf, `!` is part of it: its operand need not be a `bool`.
            Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) && is_compound(&not.expr) => {
                let site = self.negation_site(not);
                self.open_flips(site, bytes(not).start, 1);
                let [yes, no] = self.condition(&not.expr, Use::Value);
                self.close_flip(site, bytes(not).end);
                [no, yes]
            }
            // No probe can stand around a `let`. Probes on the ways out of it tell its outcome.
            Expr::Let(binding) => {
                self.expression(&binding.expr, Use::Value);
                let (first, outcomes) = self.fork(Node::default());
                if used == Use::Operand {
                    self.graph.node_mut(first).probed = true;
                    self.probe(bytes(binding).end, format!("&& __frame.test(true, {first})"));
                }
                outcomes
            }
            leaf => {
                let leaf_bytes = bytes(leaf);
                self.probe(leaf_bytes.start, "__frame.test(");
                self.mutate_condition(leaf);
                let (first, outcomes) = self.fork(PROBED);
                self.probe(leaf_bytes.end, format!(", {first})"));
                outcomes
            }
        }
    }

    /// Goes on from `frontier` at `offset`, with a probe there unless one has just fired.
    fn resume(&mut self, frontier: Vec<NodeId>, offset: usize) {
        self.frontier = frontier;
        if self.frontier.clone().iter().any(|&id| !self.graph.node_mut(id).probed) {
            self.mark(offset, Node::default());
        }
    }

    fn branch_into(&mut self, frontier: Vec<NodeId>, block: &Block, used: Use) {
        self.resume(frontier, inside(block));
        self.block(block, used);
    }

    pub fn if_else(&mut self, branch: &ExprIf, used: Use) {
        let [yes, no] = self.condition(&branch.cond, Use::Value);
        let used = match used {
            _ if branch.else_branch.is_none() => UNIT,
            Use::Unit { .. } => UNIT,
            other => other,
        };
        self.branch_into(yes, &branch.then_branch, used);
        let mut after = mem::take(&mut self.frontier);
        let (open, otherwise) = match &branch.else_branch {
            Some((_, otherwise)) => ("{", bytes(otherwise)),
            None => ("else {", bytes(branch).end..bytes(branch).end),
        };
        self.probe(otherwise.start, open);
        self.resume(no, otherwise.start);
        if let Some((_, otherwise)) = &branch.else_branch {
            self.expression(otherwise, used);
        }
        self.probe(otherwise.end, "}");
        self.frontier.append(&mut after);
    }

    pub fn let_else(&mut self, otherwise: &Expr, statement_end: usize) {
        let (_, [yes, no]) = self.fork(Node::default());
        if let Expr::Block(otherwise) = otherwise {
            self.branch_into(no, &otherwise.block, Use::Value);
        }
        // The block never ends. If the graph thinks so, it has left through a macro or a call.
        if self.reachable() {
            self.exit();
        }
        self.resume(yes, statement_end);
    }

    pub fn match_arms(&mut self, branch: &ExprMatch, used: Use) {
        self.operands([&*branch.expr]);
        let arms: Vec<_> = branch.arms.iter().filter(|arm| self.compiled(arm)).collect();
        if arms.is_empty() {
            self.exit();
        }
        self.decisions += arms.len().saturating_sub(1);
        let used = if let Use::Unit { .. } = used { UNIT } else { used };
        let catch_all = arms.iter().position(|arm| matches!(arm.pat, Pat::Wild(_)));
        let mut undecided = mem::take(&mut self.frontier);
        let mut after = Vec::new();
        for (position, arm) in arms.iter().enumerate() {
            self.frontier = undecided.clone();
            let outcome = Node { outcome: arms.len() > 1, ..PROBED };
            let code = arm.body.span().byte_range();
            if let Pat::Guard(guarded) = &arm.pat {
                let [yes, no] = self.guard(&guarded.guard, outcome);
                self.frontier = [undecided, no].concat();
                self.advance(Node::default());
                undecided = mem::take(&mut self.frontier);
                self.probe(code.start, "{");
                self.resume(yes, code.start);
            } else {
                if catch_all.is_some_and(|catch_all| position < catch_all) {
                    self.mutate_arm(arm, &arms);
                }
                self.probe(code.start, "{");
                self.mark(code.start, outcome);
            }
            self.block_or_expression(&arm.body, used);
            self.probe(code.end, "}");
            after.append(&mut self.frontier);
        }
        self.frontier = after;
    }

    /// An arm is taken when its pattern matches, which is when its guard starts.
    fn guard(&mut self, guard: &Expr, arm: Node) -> Outcomes {
        let (taken, guard_bytes) = (self.advance(arm), bytes(guard));
        let [open, close] = if has_let(guard) { ["", ""] } else { ["(", ")"] };
        self.probe(guard_bytes.start, format!("__frame.guard({taken}) && {open}"));
        let outcomes = self.condition(guard, Use::Value);
        self.probe(guard_bytes.end, close);
        outcomes
    }

    /// Walks a loop from its head, and joins the end of its body to it.
    fn repeat(
        &mut self,
        label: Option<&syn::Label>,
        body: &Block,
        test: impl FnOnce(&mut Self, NodeId) -> Outcomes,
    ) -> Vec<NodeId> {
        let head = self.advance(PROBED);
        let mut done = Vec::new();
        self.breakable(label, Some(head), |this| {
            let [yes, no] = test(this, head);
            this.branch_into(yes, body, UNIT);
            this.graph.link(&mem::take(&mut this.frontier), head);
            done = no;
        });
        done
    }

    pub fn endless_loop(&mut self, repeat: &ExprLoop) {
        self.repeat(repeat.label.as_ref(), &repeat.body, |this, head| {
            this.probe(inside(&repeat.body), format!("__frame.head({head});"));
            [mem::take(&mut this.frontier), Vec::new()]
        });
    }

    /// Becomes `loop { if … else { break } }`, as it does in the compiler.
    pub fn while_loop(&mut self, repeat: &ExprWhile) {
        let done = self.repeat(repeat.label.as_ref(), &repeat.body, |this, head| {
            let text = format!("loop {{ __frame.head({head}); if");
            this.splice(bytes(&repeat.while_token), text, Owner::Probe(this.id));
            this.condition(&repeat.cond, Use::Value)
        });
        let (mut breaks, end) = (mem::take(&mut self.frontier), bytes(&repeat.body).end);
        self.probe(end, "else {");
        self.resume(done, end);
        self.probe(end, "break } }");
        self.frontier.append(&mut breaks);
    }

    pub fn for_loop(&mut self, repeat: &ExprForLoop) {
        let items = bytes(&repeat.expr);
        self.probe(items.start, "__frame.each(");
        self.operands([&*repeat.expr]);
        let mut done = self.repeat(repeat.label.as_ref(), &repeat.body, |this, head| {
            this.probe(items.end, format!(", {head})"));
            this.fork(PROBED).1
        });
        self.frontier.append(&mut done);
    }
}

/// Where a block's first statement may go: after its brace and its inner attributes.
pub(super) fn inside(block: &Block) -> usize {
    let first = block.stmts.first().and_then(|first| first.to_token_stream().into_iter().next());
    first.map_or(block.brace_token.span.close(), |token| token.span()).byte_range().start
}

/// Whether a condition has conditions as its operands.
fn is_compound(expr: &Expr) -> bool {
    match unparenthesized(expr) {
        Expr::Binary(binary) => is_lazy(binary),
        Expr::Unary(not) => matches!(not.op, UnOp::Not(_)) && is_compound(&not.expr),
        _ => false,
    }
}

pub(super) fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Let(_) => true,
        Expr::Binary(chain) => has_let(&chain.right) || has_let(&chain.left),
        _ => false,
    }
}
