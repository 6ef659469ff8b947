//! Walks one function's body in the order of evaluation, growing its flow graph and its probes.
//!
//! This file has the body's frame and its statements; `expressions` and `branches` have the rest.

use std::collections::HashSet;
use std::mem;
use std::ops::Range;

use adequacy_engine::{FlowGraph, Node, NodeId};
use adequacy_model::UnmeasuredReason;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Block, Expr, ExprAsync, ExprClosure, Local, ReturnType, Signature, Stmt};

use super::branches::inside;
use super::items::Walker;
use super::mutators::Returns;
use super::{Function, FunctionId, Owner, Splice};
use crate::source::{attributes, bytes, mentions, one_line};

pub(super) struct Body<'w, 'a> {
    pub walker: &'w mut Walker<'a>,
    pub id: FunctionId,
    pub graph: FlowGraph,
    /// The nodes from which control comes to this point: none where it cannot.
    pub frontier: Vec<NodeId>,
    /// The loops and labelled blocks around this point, outermost first.
    pub targets: Vec<Target>,
    pub decisions: usize,
    pub returns: Returns,
    /// Each returned value has an exit of its own, with nothing around the whole body. A closure
    /// takes its signature from the return type only if no generic call stands between them.
    pub exits_at_values: bool,
    /// Whether this is a closure or async block, which captures what it mentions.
    pub captures: bool,
    /// Variables whose type may be inferred from their later use.
    pub untyped: HashSet<syn::Ident>,
}

pub(super) struct Target {
    pub label: Option<syn::Lifetime>,
    /// A labelled block has none.
    pub head: Option<NodeId>,
    pub breaks: Vec<NodeId>,
}

/// What becomes of an expression's value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Value,
    /// An operand of `&`, `|`, `^`, `&&` or `||`, where another operator may bind differently.
    Operand,
    /// The operand of `as`, from which a literal takes its type.
    Cast,
    /// It is `()`, at the end of a block.
    Unit {
        /// The block has variables, which are dropped before this expression's temporaries.
        after_locals: bool,
    },
    Returned,
}

pub(super) const UNIT: Use = Use::Unit { after_locals: false };

impl<'w, 'a> Body<'w, 'a> {
    pub fn function(walker: &'w mut Walker<'a>, signature: &Signature, block: &Block) {
        let whole = bytes(signature).start..bytes(block).end;
        let mut returns = Returns::declared(&signature.output, walker.source());
        let owner = walker.scope.names.iter().rev().nth(1);
        if signature.ident == "default"
            && signature.inputs.is_empty()
            && mentions(signature.output.to_token_stream(), &|word| {
                word == "Self" || owner.is_some_and(|owner| word == owner)
            })
        {
            returns = Returns::Unchanged;
        }
        let mut body = Self::new(walker, whole, signature.ident.span().byte_range().start, returns);
        body.captures = false;
        body.exits_at_values = body.returns.usage() == Use::Returned
            && mentions(signature.output.to_token_stream(), &|word| {
                ["Fn", "FnMut", "FnOnce", "AsyncFn"].iter().any(|name| word == name)
            });
        if let Some(constness) = &signature.constness {
            body.walker.survey.functions[body.id].constant = true;
            body.splice(bytes(constness), String::new(), Owner::Probe(body.id));
        }
        let (start, braces) = (inside(block), bytes(block));
        let prologue = |body: &mut Self| body.mutate_body(signature, block, start);
        body.frame(start..braces.end - 1, prologue, |body, used| body.block(block, used));
    }

    pub fn closure(walker: &'w mut Walker<'a>, closure: &ExprClosure) {
        let returns = match &closure.output {
            ReturnType::Default => Returns::Inferred,
            declared => Returns::declared(declared, walker.source()),
        };
        let whole = bytes(closure);
        let mut body = Self::new(walker, whole.clone(), whole.start, returns);
        let code = closure.body.span().byte_range();
        body.probe(code.start, "{");
        body.frame(
            code.clone(),
            |_| {},
            |body, used| body.block_or_expression(&closure.body, used),
        );
        body.probe(code.end, "}");
    }

    pub fn future(walker: &'w mut Walker<'a>, future: &ExprAsync) {
        let (whole, braces) = (bytes(future), bytes(&future.block));
        let mut body = Self::new(walker, whole.clone(), whole.start, Returns::Inferred);
        body.frame(
            inside(&future.block)..braces.end - 1,
            |_| {},
            |body, used| body.block(&future.block, used),
        );
    }

    fn new(
        walker: &'w mut Walker<'a>,
        bytes: Range<usize>,
        named_at: usize,
        returns: Returns,
    ) -> Self {
        let function = Function {
            name: walker.scope.names.join("::"),
            file: walker.scope.file,
            bytes,
            line: walker.source().line(named_at),
            graph: FlowGraph::default(),
            complexity: 1,
            constant: false,
            compile_time: walker.krate.compile_time,
        };
        let id = walker.survey.functions.len();
        walker.survey.functions.push(function);
        let (graph, frontier) = (FlowGraph::default(), vec![FlowGraph::ENTRY]);
        Self {
            walker,
            id,
            graph,
            frontier,
            targets: vec![],
            decisions: 0,
            returns,
            exits_at_values: false,
            captures: true,
            untyped: [].into(),
        }
    }

    /// Wraps `code` so that it has a frame, and reports its end once its value is computed.
    fn frame(
        &mut self,
        code: Range<usize>,
        prologue: impl FnOnce(&mut Self),
        walk: impl FnOnce(&mut Self, Use),
    ) {
        self.probe(code.start, format!("let __frame = __adequacy::enter({});", self.id));
        prologue(self);
        self.probe(code.start, if self.exits_at_values { "{" } else { "__frame.exit({" });
        walk(self, self.returns.usage());
        let exit = self.exit();
        self.probe(
            code.end,
            if self.exits_at_values { "}".into() } else { format!("}}, {exit})") },
        );
        let function = &mut self.walker.survey.functions[self.id];
        function.graph = mem::take(&mut self.graph);
        function.complexity += self.decisions;
    }

    pub fn splice(&mut self, bytes: Range<usize>, mut text: String, owner: Owner) {
        // A module under `no_implicit_prelude` sees other crates only this way.
        if !self.walker.krate.edition_2015 {
            text = text.replace("__adequacy::", "::__adequacy::");
        }
        self.walker.survey.files[self.walker.scope.file].splices.push(Splice {
            bytes,
            text,
            owner,
        });
    }

    pub fn probe(&mut self, offset: usize, text: impl Into<String>) {
        self.splice(offset..offset, text.into(), Owner::Probe(self.id));
    }

    pub fn reachable(&self) -> bool {
        !self.frontier.is_empty()
    }

    /// Adds a node that control goes on from.
    pub fn advance(&mut self, node: Node) -> NodeId {
        let id = self.graph.add(&self.frontier, node);
        self.frontier.truncate(1);
        self.frontier.fill(id);
        id
    }

    /// Adds a node, and the probe for it as a statement at `offset`.
    pub fn mark(&mut self, offset: usize, node: Node) {
        let id = self.advance(Node { probed: true, ..node });
        self.probe(offset, format!("__frame.at({id});"));
    }

    pub fn exit(&mut self) -> NodeId {
        self.graph.add(
            &mem::take(&mut self.frontier),
            Node { probed: true, exit: true, ..Node::default() },
        )
    }

    /// Notes that something is evaluated here.
    pub fn code(&mut self) {
        match self.frontier[..] {
            [] => {}
            [only] => self.graph.node_mut(only).code = true,
            _ => _ = self.advance(Node { code: true, ..Node::default() }),
        }
    }

    fn start_statement(&mut self, statement: &impl ToTokens) {
        let offset = statement.span().byte_range().start;
        let line = Some(self.walker.source().line(offset));
        // Under `cfg(not(test))`, unit tests must lack the probe as they lack the statement.
        let gates = attributes(statement).into_iter().filter(|gate| gate.path().is_ident("cfg"));
        let gates: String = gates.map(|gate| one_line(&gate)).collect();
        // A probe with nothing after it serves for the statement too.
        if gates.is_empty()
            && let [only] = self.frontier[..]
            && let node @ Node { probed: true, statement: None, code: false, .. } =
                self.graph.node_mut(only)
        {
            node.statement = line;
        } else {
            self.probe(offset, gates);
            self.mark(offset, Node { statement: line, ..Node::default() });
        }
    }

    /// Whether this build compiles the statement, arm, field or element as production code.
    pub fn compiled(&mut self, syntax: &impl ToTokens) -> bool {
        let mut compiled = false;
        self.walker.gated(&attributes(syntax), &|| syntax.span().byte_range(), |walker| {
            compiled = walker.counts();
        });
        compiled
    }

    pub fn block(&mut self, block: &Block, used: Use) {
        let (items, mut statements): (Vec<_>, Vec<_>) =
            block.stmts.iter().partition(|statement| matches!(statement, Stmt::Item(_)));
        items.into_iter().for_each(|item| self.walker.visit_stmt(item));
        statements.retain(|statement| {
            !matches!(statement, Stmt::Expr(Expr::Verbatim(empty), _) if empty.is_empty())
                && self.compiled(statement)
        });
        let has_locals = statements.iter().any(|statement| matches!(statement, Stmt::Local(_)));
        let used = match used {
            Use::Unit { after_locals } => Use::Unit { after_locals: after_locals || has_locals },
            Use::Operand => Use::Value,
            other => other,
        };
        for (position, statement) in statements.iter().enumerate() {
            if self.reachable() {
                let last = position + 1 == statements.len();
                self.start_statement(statement);
                self.statement(statement, last.then_some(used));
            }
        }
    }

    /// The body of an arm or closure, around which the caller has put braces.
    pub fn block_or_expression(&mut self, expr: &Expr, used: Use) {
        if !matches!(expr, Expr::Block(_)) {
            self.start_statement(expr);
        }
        self.expression(expr, used);
    }

    /// The last statement of a block has the block's use.
    fn statement(&mut self, statement: &Stmt, last: Option<Use>) {
        let as_expression;
        let (expr, semicolon) = match statement {
            Stmt::Local(local) => return self.local(local),
            Stmt::Item(_) => return,
            Stmt::Expr(expr, semicolon) => (expr, semicolon),
            // In braces, a macro may well expand to items or several statements.
            Stmt::Macro(call) if call.semi_token.is_none() && last != Some(Use::Returned) => {
                return self.macro_call(&call.mac, false);
            }
            Stmt::Macro(call) => {
                as_expression =
                    Expr::Macro(syn::ExprMacro { attrs: vec![], mac: call.mac.clone() });
                (&as_expression, &call.semi_token)
            }
        };
        match (semicolon, last) {
            (Some(_), _) => {
                self.expression_statement(expr, statement.span().byte_range(), last.is_some())
            }
            (None, Some(used)) => self.expression(expr, used),
            (None, None) => self.expression(expr, UNIT),
        }
    }

    fn local(&mut self, local: &Local) {
        self.note_untyped(local);
        if let Some(init) = &local.init {
            self.expression(&init.expr, Use::Value);
            if let Some((_, otherwise)) = &init.diverge {
                return self.let_else(otherwise, bytes(&local.semi_token).end);
            }
        }
        self.code();
    }

    /// Code in a function that the compiler evaluates.
    pub fn compile_time(&mut self, block: &Block) {
        self.walker.gap(bytes(block), 0, UnmeasuredReason::CompileTime);
        self.walker.visit_block(block);
        self.code();
    }
}
