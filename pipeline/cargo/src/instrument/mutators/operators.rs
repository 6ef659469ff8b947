//! Mutants of binary and unary operators.
//!
//! Operands are bound by a `match`, so each is evaluated once and its temporaries live as long as
//! they did. The operators themselves stay native, so types are inferred as they were.

use adequacy_model::Operator;
use syn::{BinOp, Expr, ExprBinary, ExprLit, ExprUnary, Lit, UnOp};

use super::Change;
use crate::instrument::body::{Body, Use};
use crate::source::{bytes, one_line, unparenthesized};

const BOUNDARIES: &[(&str, &str)] = &[("<", "<="), ("<=", "<"), (">", ">="), (">=", ">")];
const MATH: &[(&str, &str)] = &[
    ("+", "-"),
    ("-", "+"),
    ("*", "/"),
    ("/", "*"),
    ("%", "*"),
    ("&", "|"),
    ("|", "&"),
    ("^", "&"),
    ("<<", ">>"),
    (">>", "<<"),
];

impl Body<'_, '_> {
    pub fn mutate_binary(&mut self, binary: &ExprBinary, used: Use) {
        let operator = one_line(&binary.op);
        if is_comparison(binary) {
            self.comparison(binary, &operator);
        } else if let Some(operator) = operator.strip_suffix('=') {
            self.compound_assignment(binary, operator);
        } else {
            self.math(binary, &operator, used);
        }
    }

    fn comparison(&mut self, binary: &ExprBinary, operator: &str) {
        let (whole, between) = (bytes(binary), bytes(&binary.op));
        let negation =
            self.edit(Operator::NegateConditionals, whole.clone(), |body| match operator {
                "==" => body.with_operator(binary, "!="),
                "!=" => body.with_operator(binary, "=="),
                // `>=` is not the negation of `<` where values may be unordered.
                _ => format!("!({})", body.text(whole.clone())),
            });
        let other = counterpart(BOUNDARIES, operator);
        let boundary = other.and_then(|other| {
            let replacement = |body: &Self| body.with_operator(binary, other);
            self.edit(Operator::ConditionalsBoundary, whole.clone(), replacement)
        });
        // Operands are borrowed, as by the operator. Scalars are copied where that cannot be.
        self.adjust(boundary, |site| site.forms = 2);
        let (start, end) = (whole.start..whole.start, whole.end..whole.end);
        self.open_flips(negation, whole.start, 1);
        self.piece(boundary, 0, start.clone(), "(match (&(");
        self.piece(boundary, 1, start, "(match (");
        self.expression(&binary.left, Use::Value);
        self.piece(boundary, 0, between.clone(), "), &(");
        self.piece(boundary, 1, between, ",");
        self.operands([&*binary.right]);
        let other = other.unwrap_or_default();
        let borrowed = format!(
            ")) {{ (__left, __right) => if !__adequacy::boundary(__left, __right, §) \
             {{ *__left {operator} *__right }} else {{ *__left {other} *__right }} }})"
        );
        self.piece(boundary, 0, end.clone(), &borrowed);
        self.piece(boundary, 1, end, &choice(operator, other));
        self.close_flip(negation, whole.end);
    }

    fn math(&mut self, binary: &ExprBinary, operator: &str, used: Use) {
        let (whole, other) = (bytes(binary), changed_math(operator, &binary.right));
        let bitwise = is_bitwise_or_lazy(binary);
        let site = other.and_then(|other| {
            self.edit(Operator::Math, whole.clone(), |body| match bitwise {
                true => body.rebound(binary, other, used),
                false => body.with_operator(binary, other),
            })
        });
        let operand = if bitwise { Use::Operand } else { Use::Value };
        self.insert(site, whole.start, "(match (");
        self.expression(&binary.left, operand);
        self.piece(site, 0, bytes(&binary.op), ",");
        self.expression(&binary.right, operand);
        self.code();
        self.insert(site, whole.end, &choice(operator, other.unwrap_or_default()));
    }

    /// A place cannot be bound, so the changed assignment is a copy.
    fn compound_assignment(&mut self, binary: &ExprBinary, operator: &str) {
        let (whole, other) = (bytes(binary), changed_math(operator, &binary.right));
        let increments = matches!(operator, "+" | "-") && number(&binary.right).is_some();
        let family = if increments { Operator::Increments } else { Operator::Math };
        let other = other.map(|other| format!("{other}="));
        let site = other.as_ref().and_then(|other| {
            self.edit(family, whole.clone(), |body| body.with_operator(binary, other))
        });
        let [left, right] = [&binary.left, &binary.right].map(|operand| self.copy(operand));
        let copy = format!("{left} {} {right}", other.unwrap_or_default());
        if copy.contains('\n') {
            self.adjust(site, |site| site.forms = 0);
        }
        self.insert(site, whole.start, "(if !__adequacy::on(§) {");
        self.operands([&*binary.right, &*binary.left]);
        self.insert(site, whole.end, &format!("}} else {{«{copy}»}})"));
    }

    pub fn mutate_unary(&mut self, unary: &ExprUnary, used: Use) {
        let (whole, operand) = (bytes(unary), bytes(&unary.expr));
        let literal = number(&unary.expr);
        let operator = match unary.op {
            UnOp::Neg(_) if literal != Some(0.0) => Operator::InvertNegs,
            UnOp::Not(_) => Operator::DeleteNot,
            _ => return self.operands([&*unary.expr]),
        };
        let site = self.site(operator, whole.clone(), |body| {
            Change::ByForm(
                ["", "*"].map(|prefix| format!("{prefix}{}", body.text(operand.clone()))),
            )
        });
        if literal.is_none() {
            // The operator also takes a reference, and gives a value. The second form does too.
            self.adjust(site, |site| site.forms = 2);
            (0..2).for_each(|form| self.piece(site, form, bytes(&unary.op), "(match ("));
            self.operands([&*unary.expr]);
            for (form, unchanged) in [(0, "__value"), (1, "*__value")] {
                let arms = format!("{{ {}__value }} else {{«{unchanged}»}}", one_line(&unary.op));
                let text = format!(",) {{ (__value,) => if !__adequacy::on(§) {arms} }})");
                self.piece(site, form, whole.end..whole.end, &text);
            }
        } else {
            // `-128i8` is a value, and `128i8` bound and then negated is an overflow.
            self.insert(site, whole.start, "(if !__adequacy::on(§) {");
            self.code();
            self.insert(site, whole.end, &format!("}} else {{«{}»}})", self.copy(&unary.expr)));
        }
        // An untyped literal takes its type from a cast around it, but not through a switch.
        if used == Use::Cast && is_untyped_literal(&unary.expr) {
            self.adjust(site, |site| site.forms = 0);
        }
    }

    /// An expression on one line, without its attributes.
    fn copy(&self, expr: &Expr) -> String {
        let tokens = self.text(bytes(expr)).parse::<proc_macro2::TokenStream>();
        tokens.map_or_else(|_| one_line(expr), |tokens| tokens.to_string())
    }

    /// The expression with another operator of the same precedence.
    fn with_operator(&self, binary: &ExprBinary, other: &str) -> String {
        // After a type, `<` would open its arguments.
        self.respelled(binary, other, [other.starts_with('<') && ends_in_cast(&binary.left), false])
    }

    /// The expression with an operator of another precedence, grouped as it was.
    pub fn rebound(&self, binary: &ExprBinary, other: &str, used: Use) -> String {
        let may_regroup =
            |operand: &Expr| matches!(operand, Expr::Binary(b) if is_bitwise_or_lazy(b));
        let text = self.respelled(binary, other, [&*binary.left, &*binary.right].map(may_regroup));
        if used == Use::Operand { format!("({text})") } else { text }
    }

    fn respelled(&self, binary: &ExprBinary, other: &str, parenthesize: [bool; 2]) -> String {
        let (left, between, right) = (bytes(&binary.left), bytes(&binary.op), bytes(&binary.right));
        let operand = |bytes, wrap| match wrap {
            true => format!("({})", self.text(bytes)),
            false => self.text(bytes).to_owned(),
        };
        // Written close up, as in `a*/*b`, two tokens could become another.
        let gap = |bytes| Some(self.text(bytes)).filter(|gap| !gap.is_empty()).unwrap_or(" ");
        let (before, after) = (gap(left.end..between.start), gap(between.end..right.start));
        format!(
            "{}{before}{other}{after}{}",
            operand(left, parenthesize[0]),
            operand(right, parenthesize[1])
        )
    }
}

/// Ends the `match` on both operands.
fn choice(operator: &str, other: &str) -> String {
    format!(
        ") {{ (__left, __right) => if !__adequacy::on(§) {{ __left {operator} __right }} \
         else {{«__left {other} __right»}} }})"
    )
}

fn counterpart(pairs: &[(&str, &'static str)], operator: &str) -> Option<&'static str> {
    pairs.iter().find(|(from, _)| *from == operator).map(|(_, to)| *to)
}

/// None where the change is trivially no change, as in `x + 0`.
fn changed_math(operator: &str, right: &Expr) -> Option<&'static str> {
    match (operator, number(right)) {
        ("+" | "-" | "<<" | ">>", Some(0.0)) | ("*" | "/", Some(1.0)) => None,
        _ => counterpart(MATH, operator),
    }
}

pub(super) fn number(expr: &Expr) -> Option<f64> {
    match unparenthesized(expr) {
        Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) => int.base10_parse().ok(),
        Expr::Lit(ExprLit { lit: Lit::Float(float), .. }) => float.base10_parse().ok(),
        _ => None,
    }
}

fn is_untyped_literal(expr: &Expr) -> bool {
    match unparenthesized(expr) {
        Expr::Lit(literal) => literal.lit.suffix().is_empty(),
        Expr::Unary(unary) => is_untyped_literal(&unary.expr),
        _ => false,
    }
}

fn ends_in_cast(expr: &Expr) -> bool {
    match expr {
        Expr::Cast(_) => true,
        Expr::Binary(binary) => ends_in_cast(&binary.right),
        _ => false,
    }
}

pub(super) fn is_comparison(binary: &ExprBinary) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(binary.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

fn is_bitwise_or_lazy(binary: &ExprBinary) -> bool {
    use BinOp::{And, BitAnd, BitOr, BitXor, Or};
    matches!(binary.op, BitAnd(_) | BitOr(_) | BitXor(_) | And(_) | Or(_))
}
