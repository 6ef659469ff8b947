//! Mutants of decisions: negated conditions, `&&` for `||`, and deleted arms.

use adequacy_model::Operator;
use syn::spanned::Spanned;
use syn::{Arm, BinOp, Expr, ExprBinary, ExprUnary, Stmt, UnOp};

use super::operators::is_comparison;
use crate::instrument::SiteId;
use crate::instrument::body::{Body, Use};
use crate::instrument::branches::has_let;
use crate::source::{bytes, unparenthesized};

impl Body<'_, '_> {
    /// Starts `count` calls that negate their operand when the site is on.
    pub fn open_flips(&mut self, site: Option<SiteId>, offset: usize, count: usize) {
        self.insert(site, offset, &"__adequacy::flip(".repeat(count));
    }

    pub fn close_flip(&mut self, site: Option<SiteId>, offset: usize) {
        self.insert(site, offset, ", §)");
    }

    /// Evaluates a leaf of a condition. A comparison negates itself, wherever it stands.
    pub fn mutate_condition(&mut self, leaf: &Expr) {
        let (mut core, leaf_bytes) = (leaf, bytes(leaf));
        while let Expr::Unary(ExprUnary { op: UnOp::Not(_), expr, .. }) = core {
            core = unparenthesized(expr);
        }
        let site = match core {
            Expr::Binary(binary) if is_comparison(binary) => None,
            _ => self.edit(Operator::NegateConditionals, leaf_bytes.clone(), |body| {
                let text = body.text(leaf_bytes.clone());
                match leaf {
                    // A variable under `!` is too often a `&bool`, which is no condition alone.
                    Expr::Unary(ExprUnary { op: UnOp::Not(_), expr, .. })
                        if !matches!(**expr, Expr::Path(_)) =>
                    {
                        body.text(bytes(expr)).to_owned()
                    }
                    Expr::Binary(_) | Expr::Cast(_) => format!("!({text})"),
                    _ => format!("!{text}"),
                }
            }),
        };
        self.open_flips(site, leaf_bytes.start, 1);
        self.expression(core, Use::Value);
        self.close_flip(site, leaf_bytes.end);
    }

    /// The caller negates both operands and the result, which turns either into the other.
    pub fn connective_site(&mut self, binary: &ExprBinary, used: Use) -> Option<SiteId> {
        if has_let(&binary.left) || has_let(&binary.right) {
            return None;
        }
        let other = if matches!(binary.op, BinOp::And(_)) { "||" } else { "&&" };
        self.edit(Operator::LogicalConnectives, bytes(binary), |body| {
            body.rebound(binary, other, used)
        })
    }

    /// For a `!` over `&&` or `||`.
    pub fn negation_site(&mut self, not: &ExprUnary) -> Option<SiteId> {
        self.edit(Operator::DeleteNot, bytes(not), |body| body.text(bytes(&not.expr)).to_owned())
    }

    /// For an arm with no guard, in a `match` that has a later `_`.
    pub fn mutate_arm(&mut self, arm: &Arm, arms: &[&Arm]) {
        let (whole, pattern_end) = (arm.span().byte_range(), bytes(&arm.pat).end);
        let site = self.edit(Operator::DeleteArm, whole.clone(), |body| {
            // An arm that is never taken still gives the `match` its type.
            if arms.iter().any(|&other| !std::ptr::eq(other, arm) && !leaves(&other.body)) {
                return String::new();
            }
            let (pattern, rest) = body.text(whole.clone()).split_at(pattern_end - whole.start);
            format!("{pattern} if false{rest}")
        });
        self.insert(site, pattern_end, "if !__adequacy::on(§)");
    }
}

/// Whether an arm's body may have no value, as it jumps or is a macro such as `panic!` or `bail!`.
fn leaves(body: &Expr) -> bool {
    match body {
        Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) | Expr::Macro(_) => true,
        Expr::Block(block) => match block.block.stmts.last() {
            Some(Stmt::Expr(last, _)) => leaves(last),
            last => matches!(last, Some(Stmt::Macro(_))),
        },
        _ => false,
    }
}
