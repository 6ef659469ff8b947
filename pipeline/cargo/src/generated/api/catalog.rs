//! The operations of a library: what the search knows of each, and the Rust that stands for it.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use adequacy_generate::{Api, Operation, OperationId, Parameter, Passing, Role, Type, TypeId};

use super::index::Index;
use super::scope::Scope;
use super::standard::makers;
use super::types::Ty;

/// Enough to tell an iterator's behaviour, also if it never ends.
pub const COLLECT: &str = ".take(16).collect::<Vec<_>>()";
const MAX_TYPE_DEPTH: usize = 6;

#[derive(Default)]
pub struct Catalog {
    pub api: Api,
    /// These two run parallel to those of `api`.
    pub types: Vec<Ty>,
    pub forms: Vec<Form>,
    /// For a type of variable, the operation that shows its whole value.
    pub inspectors: Vec<(TypeId, OperationId)>,
    /// The lines of each of the API's functions, in the file that is its home.
    pub lines: Vec<RangeInclusive<usize>>,
    /// Those of the vectors that tests make.
    pub lengths: &'static [usize],
    /// A type of literal differs from that of a variable which holds one.
    ids: HashMap<(Ty, bool), TypeId>,
    known: HashSet<(String, Vec<Ty>, Ty)>,
    /// Types that have helpers, and types that have observers.
    furnished: [HashSet<Ty>; 2],
}

pub struct Form {
    /// `$1$` stands for an argument, and `$r$` for the first as a method's receiver.
    template: String,
    pub delivery: Delivery,
    /// Whether its documentation says that it panics.
    pub may_panic: bool,
}

/// What becomes of a result.
pub enum Delivery {
    Nothing,
    /// It is compared with a literal.
    Plain(Ty),
    Owned(TypeId),
    Lent(TypeId),
    Option(Box<Delivery>),
    Result {
        value: Box<Delivery>,
        error: Box<Delivery>,
        shows_error: bool,
    },
}

/// An expression with holes, on its way into the catalog.
#[derive(Clone)]
pub struct Draft {
    pub template: String,
    pub parameters: Vec<Ty>,
    pub result: Ty,
    pub role: Role,
    pub function: Option<usize>,
    pub home: Option<usize>,
    pub may_panic: bool,
    /// Whether a reference that it is given can outlive the call inside another argument.
    pub may_store: bool,
}

impl Draft {
    pub fn new(role: Role, template: impl Into<String>, parameters: Vec<Ty>, result: Ty) -> Self {
        let (template, function, home) = (template.into(), None, None);
        Self {
            template,
            parameters,
            result,
            role,
            function,
            home,
            may_panic: false,
            may_store: false,
        }
    }
}

impl Form {
    /// `argument` spells the one at a position, and is told whether it is a receiver.
    pub fn expression(&self, argument: impl Fn(usize, bool) -> String) -> String {
        let pieces = self.template.split('$').enumerate().map(|(at, piece)| match piece.parse() {
            _ if at % 2 == 0 => piece.to_owned(),
            Ok(position) => argument(position, false),
            Err(_) => argument(0, true),
        });
        pieces.collect()
    }
}

impl Delivery {
    /// Code that takes the value `it` apart. `leaf` writes what becomes of the innermost, given its
    /// shape: a letter for each `Some`, `None`, `Ok` or `Err` around it.
    pub fn matching(&self, shape: &str, leaf: &dyn Fn(&Self, &str) -> String) -> String {
        let within = |inner: &Self, letter| inner.matching(&format!("{shape}{letter}"), leaf);
        match self {
            Self::Option(value) => {
                let [some, none] = [within(value, 'S'), within(&Self::Nothing, 'N')];
                format!("match it {{ Some(it) => {some}, None => {none} }}")
            }
            Self::Result { value, error, .. } => {
                let [ok, err] = [within(value, 'O'), within(error, 'E')];
                format!("match it {{ Ok(it) => {ok}, Err(it) => {err} }}")
            }
            _ => leaf(self, shape),
        }
    }

    fn main_variable(&self) -> Option<TypeId> {
        match self {
            Self::Nothing | Self::Plain(_) => None,
            Self::Owned(of) | Self::Lent(of) => Some(*of),
            Self::Option(value) | Self::Result { value, .. } => value.main_variable(),
        }
    }

    fn is_plain(&self) -> bool {
        matches!(self, Self::Plain(_)) || matches!(self, Self::Option(value) if value.is_plain())
    }
}

impl Catalog {
    /// Also adds what makes its arguments and what looks at its results.
    pub fn add(&mut self, index: &Index, mut draft: Draft) -> Option<OperationId> {
        for (position, ty) in draft.parameters.iter_mut().enumerate() {
            // No variable holds a reference for the sake of another.
            if let Ty::Reference { mutable: false, to } = &*ty
                && matches!(**to, Ty::Reference { .. })
            {
                draft.template =
                    draft.template.replace(&format!("${position}$"), &format!("&${position}$"));
                *ty = (**to).clone();
            }
            // A reference to the owner coerces.
            if let Ty::Reference { mutable, to } = &*ty
                && let Some(owner) = to.owner().filter(|_| ty.literal().is_none())
            {
                *ty = owner.behind(*mutable);
            }
        }
        let fits = |ty: &Ty| ty.is_nameable() && ty.depth() <= MAX_TYPE_DEPTH;
        draft.parameters.iter().all(fits).then_some(())?;
        let id = self.insert(index, &draft)?;
        for ty in draft.parameters.iter().filter(|ty| ty.literal().is_none()) {
            self.add_helpers(index, if let Ty::Reference { to, .. } = ty { to } else { ty });
        }
        Some(id)
    }

    fn insert(&mut self, index: &Index, draft: &Draft) -> Option<OperationId> {
        let Draft { template, parameters, result, role, function, home, may_panic, may_store } =
            draft;
        self.known.insert((template.clone(), parameters.clone(), result.clone())).then_some(())?;
        let delivery = match role {
            Role::Helper => Delivery::Owned(self.id(result, false)),
            _ => self.delivery(index, result),
        };
        let borrows = result.borrows();
        let parameters = parameters.iter().enumerate().map(|(position, ty)| {
            // An inspector takes the variable, whatever its type.
            let is_literal =
                ty.literal().is_some() && !(*role == Role::Observer && function.is_none());
            let (passing, value) = match ty {
                Ty::Reference { mutable: true, to } => (Passing::Exclusive, &**to),
                Ty::Reference { to, .. } if !is_literal => (Passing::Shared, &**to),
                _ => (Passing::Moved, ty),
            };
            let lent = passing != Passing::Moved && (borrows || *may_store && position > 0);
            Parameter {
                lent,
                borrows: value.borrows(),
                ..Parameter::new(self.id(ty, is_literal), passing)
            }
        });
        let parameters: Vec<_> = parameters.collect();
        let is_getter = matches!(parameters[..], [Parameter { passing: Passing::Shared, .. }])
            && delivery.is_plain()
            && *role != Role::Law
            && !template.starts_with("format!");
        self.api.operations.push(Operation {
            role: if is_getter { Role::Observer } else { *role },
            parameters,
            result: delivery.main_variable(),
            borrows,
            function: *function,
            home: *home,
        });
        self.forms.push(Form { template: template.clone(), delivery, may_panic: *may_panic });
        let id = self.forms.len() - 1;
        if *role == Role::Helper && !matches!(result, Ty::Reference { .. }) {
            self.add_observers(index, result);
        }
        Some(id)
    }

    fn id(&mut self, ty: &Ty, is_literal: bool) -> TypeId {
        *self.ids.entry((ty.clone(), is_literal)).or_insert_with(|| {
            self.api
                .types
                .push(Type { literal: ty.literal().filter(|_| is_literal), supertypes: vec![] });
            self.types.push(ty.clone());
            self.types.len() - 1
        })
    }

    fn delivery(&mut self, index: &Index, ty: &Ty) -> Delivery {
        match (ty, ty.split().as_ref().map(|(path, parts)| (*path, &parts[..]))) {
            (_, Some(("Option", [value]))) => Delivery::Option(self.delivery(index, value).into()),
            (_, Some(("Result", [value, error]))) => Delivery::Result {
                value: self.delivery(index, value).into(),
                error: self.delivery(index, error).into(),
                shows_error: has_debug(index, error),
            },
            _ if ty.is_plain() => Delivery::Plain(ty.clone()),
            _ if *ty == Ty::UNIT || !ty.is_nameable() || ty.depth() > MAX_TYPE_DEPTH => {
                Delivery::Nothing
            }
            _ => {
                self.add_observers(index, ty);
                let of = self.id(ty, false);
                if matches!(ty, Ty::Reference { .. }) {
                    Delivery::Lent(of)
                } else {
                    Delivery::Owned(of)
                }
            }
        }
    }

    fn add_helpers(&mut self, index: &Index, ty: &Ty) {
        if self.furnished[0].insert(ty.clone()) {
            for (template, parameters) in makers(ty, self.lengths) {
                self.add(index, Draft::new(Role::Helper, template, parameters, ty.clone()));
            }
        }
    }

    /// What shows a variable of this type, and what takes the library's values out of it.
    fn add_observers(&mut self, index: &Index, ty: &Ty) {
        if !self.furnished[1].insert(ty.clone()) {
            return;
        }
        let value = if let Ty::Reference { to, .. } = ty { to } else { ty };
        let shown = match value {
            _ if value.is("std::hash::DefaultHasher") => {
                Some(("std::hash::Hasher::finish($0$)", "u64"))
            }
            _ if has_debug(index, value) => Some((r#"format!("{:?}", $r$)"#, "String")),
            _ if value.is("Vec") || matches!(value, Ty::Slice(_)) => Some(("$r$.len()", "usize")),
            _ => None,
        };
        if let Some((template, result)) = shown {
            let parameter = value.clone().behind(false);
            self.insert(
                index,
                &Draft::new(Role::Observer, template, vec![parameter.clone()], Ty::named(result)),
            );
            let (of, taken) = (self.id(ty, false), self.id(&parameter, false));
            let is_it = |&id: &OperationId| {
                self.forms[id].template == template
                    && self.api.operations[id].parameters[0].of == taken
            };
            let inspector = (0..self.forms.len()).rev().find(is_it);
            self.inspectors.extend(inspector.map(|inspector| (of, inspector)));
        }

        let is_own = |ty: &Ty| {
            ty.holds(&|it| {
                it.split().is_some_and(|(path, _)| index.impls_for(path).next().is_some())
            })
        };
        let mut takers = Vec::new();
        match ty {
            Ty::Tuple(parts) => takers
                .extend(parts.iter().enumerate().map(|(at, it)| (format!("$r$.{at}"), it.clone()))),
            Ty::Named(path, parts) if path == "Vec" => takers.push((
                "$r$.into_iter().last()".to_owned(),
                Ty::of("Option", parts.first().cloned()),
            )),
            _ => {}
        }
        takers.retain(|(_, part)| is_own(part));
        let is_iterator = ty.split().is_some_and(|(path, _)| implements(index, path, "Iterator"));
        if let Some(item) =
            Scope::new(index, 0).associated(ty, None, "Item").filter(|_| is_iterator)
        {
            takers.push((format!("$r${COLLECT}"), item.in_vec()));
        }
        for (template, part) in takers {
            self.insert(index, &Draft::new(Role::Action, template, vec![ty.clone()], part));
        }
    }

    /// Lets each variable stand for the references to it.
    pub fn link_references(&mut self) {
        for (ty, id) in self
            .ids
            .iter()
            .filter(|((_, is_literal), _)| !is_literal)
            .map(|(key, id)| (&key.0, *id))
        {
            let mut takers = vec![ty.clone().behind(false), ty.clone().behind(true)];
            if let Ty::Reference { mutable: true, to } = ty {
                takers.push(to.clone().behind(false));
            }
            let takers = takers.into_iter().filter_map(|taker| self.ids.get(&(taker, false)));
            self.api.types[id].supertypes.extend(takers);
        }
    }
}

fn implements(index: &Index, path: &str, wanted: &str) -> bool {
    let mut traits = index.impls_for(path).filter_map(|(_, block)| block.trait_.as_ref());
    traits.any(|it| index.path(it.id).as_deref() == Some(wanted))
}

fn has_debug(index: &Index, ty: &Ty) -> bool {
    !ty.holds(&|part| match part {
        Ty::Named(path, _) if path.contains("::") && !path.starts_with("std::") => {
            !implements(index, path, "std::fmt::Debug")
        }
        _ => matches!(part, Ty::Function(..) | Ty::Unnameable),
    })
}
